// npm run bench [-- FOLDER]: Go yq is taken from $YQ or the PATH, and $RUNS sets the number of paired runs.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { BIN, scratch } from '../support/files.js';
import { generateCrds } from './generate.js';

const [folder] = process.argv.slice(2);
const runs = Number(process.env.RUNS ?? 5);
const yq = process.env.YQ ?? 'yq';
const texts = folder
  ? readdirSync(folder, { recursive: true })
      .filter((name) => /\.ya?ml$/.test(name))
      .map((name) => readFileSync(join(folder, name), 'utf8'))
  : generateCrds(800);
const memoryProbe = join(
  scratch({
    'probe.cjs': "process.on('exit', () => require('fs').writeSync(3, `${process.resourceUsage().maxRSS} `));",
  }),
  'probe.cjs',
);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const asFiles = (all) => Object.fromEntries(all.map((text, index) => [`${index}/crd.yaml`, text]));

function timed(program, args, cwd) {
  const start = performance.now();
  const { status, error, output } = spawnSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit', 'pipe'] });
  if (error || status > 1) throw new Error(`${program} failed: ${error?.message ?? `exit ${status}`}`);
  return {
    seconds: (performance.now() - start) / 1000,
    megabytes: Math.max(...String(output[3]).split(' ').map(Number)) / 1024,
  };
}

function inCopy(all, measure) {
  const cwd = scratch(asFiles(all));
  const result = measure(cwd);
  rmSync(cwd, { recursive: true });
  return result;
}

const migrate = (all) =>
  inCopy(all, (cwd) => timed(process.execPath, ['--require', memoryProbe, BIN, '--write', '.'], cwd));
const peer = (all) =>
  inCopy(all, (cwd) => timed(yq, ['.apiVersion = "apiextensions.k8s.io/v1"', ...Object.keys(asFiles(all))], cwd));

/** Runs two measurements in turn, so that the machine's load hits both alike. */
function compare(label, first, second, count = runs) {
  const pairs = Array.from({ length: count }, () => [first(), second()]);
  const [a, b] = [0, 1].map((side) => ({
    seconds: median(pairs.map((pair) => pair[side].seconds)),
    megabytes: Math.max(...pairs.map((pair) => pair[side].megabytes)),
  }));
  const show = ({ seconds, megabytes }) =>
    `${seconds.toFixed(3)} s${megabytes ? ` (${Math.round(megabytes)} MB)` : ''}`;
  const ratio = median(pairs.map(([x, y]) => x.seconds / y.seconds));
  console.log(`${label}: ${show(a)} against ${show(b)}, ratio ${ratio.toFixed(2)}`);
}

/** The largest CRD with a schema, with the fields of its root standing `times` times. */
function largest(times) {
  const documents = texts.flatMap((text) => text.split(/^---.*$/m)).toSorted((a, b) => b.length - a.length);
  const crd = parse(
    documents.find((text) => text.includes('\n  validation:')),
    { uniqueKeys: false },
  );
  const { properties } = crd.spec.validation.openAPIV3Schema;
  const own = Object.entries(properties);
  for (let copy = 1; copy < times; copy++) for (const [name, schema] of own) properties[name + copy] = schema;
  return stringify(crd, { aliasDuplicateObjects: false });
}

console.log(
  `${texts.length} files, ${(texts.join('').length / 1e6).toFixed(1)} MB; medians of ${runs} paired runs, and peak memory`,
);
if (/mikefarah/.test(spawnSync(yq, ['--version']).stdout ?? ''))
  compare(
    'migrate, verify and write, against yq',
    () => migrate(texts),
    () => peer(texts),
  );
else console.log('Go yq was not found, so there is no ratio against it: set YQ.');
compare(
  'one small file, against node -e 0',
  () => timed(process.execPath, [BIN, 'examples/crontab/crd.yaml']),
  () => timed(process.execPath, ['-e', '0']),
  5 * runs,
);
// Each copy differs, or it would be done once.
const tenfold = Array.from({ length: 10 }, (_, copy) => texts.map((text) => `# ${copy}\n${text}`)).flat();
compare(
  'ten times the files',
  () => migrate(tenfold),
  () => migrate(texts),
  Math.min(runs, 3),
);
const [large, huge] = [largest(1), largest(10)];
compare(
  `a CRD ten times the largest (${(huge.length / 1e6).toFixed(1)} MB)`,
  () => migrate([huge]),
  () => migrate([large]),
);
