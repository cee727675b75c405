import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import pLimit from 'p-limit';
import { diceFor } from '../support/dice.js';

// Puts one fault at a time into the source, at places drawn at random, and prints those that no test notices. AREA says
// where, and MUTANTS and SEED how many and which. Arguments such as `src/a.ts:12` choose lines instead.

/** The source of each area, and the tests that run on it. */
const AREAS = {
  verifier: [
    ['src/kubernetes', 'src/verify'],
    ['test/kubernetes', 'test/commands/validate', 'test/commands/impact', 'test/verify'],
  ],
  commands: [
    ['src/load', 'src/commands'],
    ['test/load', 'test/commands', 'test/index.test.js', 'test/verify/breaking.test.js', 'test/files/files.test.js'],
  ],
};
const [DIRECTORIES, TEST_PATHS] = AREAS[process.env.AREA ?? 'verifier'];
const TESTS = TEST_PATHS.flatMap((path) =>
  path.endsWith('.js') ? path : readdirSync(path, { recursive: true }).map((name) => join(path, name)),
)
  .filter((path) => path.endsWith('.test.js'))
  .map((path) => `./${path}`);
const SCRATCH = 'node_modules/.cache/mutants';
const TIMEOUT = 400_000;

const FAULTS = [
  [/ && /g, ' || '],
  [/ \|\| /g, ' && '],
  [/ === /g, ' !== '],
  [/ !== /g, ' === '],
  [/ < /g, ' <= '],
  [/ <= /g, ' < '],
  [/ > /g, ' >= '],
  [/ >= /g, ' > '],
  [/ [+-] 1\b/g, ''],
  [/\btrue\b(?=[,;)]| })/g, 'false'],
  [/\bfalse\b(?=[,;)]| })/g, 'true'],
  [/\.some\(/g, '.every('],
  [/\.every\(/g, '.some('],
  [/(?<=[ (])!(?=[\w(])/g, ''],
  [/\bif \(/g, 'if (false && '],
  [/(?<![\w.])and\(/g, 'or('],
];

/** With comments, strings, patterns and declarations of types blanked, and every offset as it was. */
function codeOf(text) {
  const other =
    /\/\/.*|\/\*[^]*?\*\/|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`|(?<=[(=,:] ?)\/(?:\\.|\[[^\]\n]*\]|[^/\n])+\/|\w\?: true;/g;
  return text.replaceAll(other, (found) => found.replaceAll(/./g, '_'));
}

const files = DIRECTORIES.flatMap((directory) =>
  readdirSync(directory, { recursive: true }).map((name) => join(directory, name)),
);
const all = files
  .filter((file) => file.endsWith('.ts'))
  .toSorted()
  .flatMap((file) => {
    const text = readFileSync(file, 'utf8');
    const code = codeOf(text);
    return FAULTS.flatMap(([pattern, replacement]) =>
      Array.from(code.matchAll(pattern), ({ 0: found, index }) => {
        const contents = text.slice(0, index) + replacement + text.slice(index + found.length);
        const line = text.slice(0, index).split('\n').length;
        return { file, contents, place: `${file}:${line}`, shown: contents.split('\n')[line - 1].trim() };
      }),
    );
  });

/** Whether every test passes. It stops at the first that does not. */
async function survives({ file, contents }, number) {
  const outfile = join(SCRATCH, `${number}.mjs`);
  const mutate = ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) => (path === resolve(file) ? { contents, loader: 'ts' } : undefined));
  const bundle = (entry, path) =>
    build({
      stdin: { contents: entry, resolveDir: '.' },
      bundle: true,
      packages: 'external',
      platform: 'node',
      format: 'esm',
      logLevel: 'silent',
      outfile: path,
      plugins: [{ name: 'mutate', setup: mutate }],
    });
  const command = join(SCRATCH, `${number}-command.mjs`);
  await bundle(TESTS.map((test) => `import '${test}';`).join(''), outfile);
  await bundle("import { runCommand } from './src/cli/main.ts'; runCommand();", command);
  const env = { ...process.env, CRD_MIGRATE_BIN: command };
  const child = spawn(process.execPath, [outfile], { env, timeout: TIMEOUT, stdio: ['ignore', 'pipe', 'ignore'] });
  child.stdout.on('data', (output) => String(output).includes('✘') && child.kill('SIGKILL'));
  return (await new Promise((done) => child.on('close', done))) === 0;
}

const dice = diceFor(Number(process.env.SEED ?? 1));
const places = process.argv.slice(2);
const left = [...all];
const drawn = () =>
  Array.from({ length: Number(process.env.MUTANTS ?? 200) }, () => left.splice(dice.below(left.length), 1)[0]);
const mutants = places.length > 0 ? all.filter(({ place }) => places.includes(place)) : drawn();

mkdirSync(SCRATCH, { recursive: true });
if (!(await survives({ file: '' }, 'none'))) throw new Error('the tests fail without a fault');
const limit = pLimit(2);
const alive = await Promise.all(
  mutants.map((mutant, number) =>
    limit(async () => {
      const isAlive = await survives(mutant, number).catch(() => false);
      if (isAlive) console.log(`${mutant.place} ${mutant.shown}`);
      return isAlive;
    }),
  ),
);
rmSync(SCRATCH, { recursive: true });
console.log(
  `${alive.filter(Boolean).length} of ${mutants.length} mutants are alive, of ${all.length} that can be made`,
);
