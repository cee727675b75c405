// npm run bench [-- DIRECTORY]: Go yq is taken from $YQ or the PATH, and $RUNS sets the number of paired runs.
// $ONLY is a pattern for the labels of the measurements to make.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BIN, scratch } from '../support/files.js';
import { DIMENSIONS } from './dimensions.js';
import { generateCrds, generateObjects } from './generate.js';

const [directory] = process.argv.slice(2);
const runs = Number(process.env.RUNS ?? 5);
const only = new RegExp(process.env.ONLY ?? '');
const yq = process.env.YQ ?? 'yq';
const texts = directory
  ? readdirSync(directory, { recursive: true })
      .filter((name) => /\.ya?ml$/.test(name))
      .map((name) => readFileSync(join(directory, name), 'utf8'))
  : generateCrds(800);

const probe = resolve('test/bench/usage.cjs');
const LIBRARY = `import { migratePaths } from '${pathToFileURL(resolve('dist/src/index.js')).href}';
  await migratePaths(['.'], { write: true });`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const asFiles = (all) => Object.fromEntries(all.map((text, index) => [`${index}/crd.yaml`, text]));

function timed(program, args, cwd) {
  const start = performance.now();
  const { status, error, output } = spawnSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const seconds = (performance.now() - start) / 1000;
  if (error || status === null || status > 1)
    throw new Error(`${args.join(' ')}: ${error?.message ?? `exit ${status}`}`);
  return { seconds, ...JSON.parse(String(output[3]) || '{}') };
}

function inCopy(files, program, args) {
  const cwd = scratch(files);
  const result = timed(program, args, cwd);
  rmSync(cwd, { recursive: true });
  return result;
}

const node = (files, args) => inCopy(files, process.execPath, ['--require', probe, ...args]);
const command = (all) => node(asFiles(all), [BIN, '--write', '.']);
const library = (all) => node(asFiles(all), ['--input-type=module', '-e', LIBRARY]);
const peer = (all) =>
  inCopy(asFiles(all), yq, ['.apiVersion = "apiextensions.k8s.io/v1"', ...Object.keys(asFiles(all))]);

/** Runs two measurements in turn, so that the machine's load hits both alike. */
function compare(label, first, second, { count = runs, time = 'seconds' } = {}) {
  if (!only.test(label)) return;
  const pairs = Array.from({ length: count }, () => [first(), second()]);
  const show = (side) => {
    const seconds = median(pairs.map((pair) => pair[side][time]));
    const megabytes = median(pairs.map((pair) => pair[side].megabytes));
    return `${seconds.toFixed(3)} s${megabytes ? ` (${Math.round(megabytes)} MB)` : ''}`;
  };
  const ratio = median(pairs.map(([a, b]) => a[time] / b[time]));
  console.log(`${label}: ${show(0)} against ${show(1)}, ratio ${ratio.toFixed(2)}`);
}

const megabytes = (texts.join('').length / 1e6).toFixed(1);
console.log(`${texts.length} files, ${megabytes} MB; medians of ${runs} paired runs, with peak memory`);
if (!/mikefarah/.test(spawnSync(yq, ['--version']).stdout ?? '')) throw new Error('Go yq was not found: set YQ.');
compare(
  'the command, against yq',
  () => command(texts),
  () => peer(texts),
);
compare(
  'migratePaths, against yq',
  () => library(texts),
  () => peer(texts),
);
for (const perFile of [1, 100, 20_000]) {
  const { crd, objects } = generateObjects(20_000, perFile);
  compare(
    `validate on 20,000 objects in files of ${perFile}, against yq`,
    () => node({ ...objects, 'crd.yaml': crd }, [BIN, 'validate', '.']),
    () => inCopy(objects, yq, ['.', ...Object.keys(objects)]),
  );
}
const impact = (count) => () => {
  const [{ crd, objects }, next] = [generateObjects(count, 500), generateObjects(0, 1, 50)];
  return node({ ...objects, live: crd, next: next.crd }, [BIN, 'impact', 'live', 'next', '--objects', 'objects']);
};
compare('impact on 100,000 objects of which half are harmed, against 10,000', impact(100_000), impact(10_000), {
  count: 1,
});
compare(
  'one small file, against node -e 0',
  () => timed(process.execPath, [BIN, 'examples/crontab/crd.yaml']),
  () => timed(process.execPath, ['-e', '0']),
  { count: 5 * runs },
);
// Each copy differs, or it would be done once.
const tenfold = () => Array.from({ length: 10 }, (_, copy) => texts.map((text) => `# ${copy}\n${text}`)).flat();
compare(
  'ten times the files',
  () => command(tenfold()),
  () => command(texts),
  { count: 1 },
);
for (const [name, [size, makeFiles, args]] of Object.entries(DIMENSIONS)) {
  const run = (count) => () => node(makeFiles(count), ['--max-old-space-size=512', BIN, ...args]);
  compare(`CPU for ${10 * size} ${name}, against ${size}`, run(10 * size), run(size), { count: 1, time: 'cpuSeconds' });
}

// With $BASELINE, the command of another build, and a repository in $REPOSITORY whose working tree has a change.
// $PAIR is a directory with before/ and after/.
const { BASELINE, REPOSITORY, PAIR } = process.env;
const checks = [
  ['the changed working tree', REPOSITORY, ['--against', 'HEAD']],
  ['two directories', PAIR, ['before', 'after']],
];
for (const [name, cwd, args] of checks.filter(([, path]) => BASELINE && path)) {
  // The shell's `times` counts the builds too.
  const withChildren = (bin) => () => {
    const words = [process.execPath, '--require', probe, bin, 'verify', '--breaking', ...args];
    const { stdout, output } = spawnSync('bash', ['-c', '"$@" >/dev/null; times', '-', ...words], {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
    });
    const seconds = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
      (sum, [, minutes, rest]) => sum + 60 * minutes + Number(rest),
      0,
    );
    return { ...JSON.parse(output[3]), seconds };
  };
  compare(`CPU of verify --breaking on ${name}, against the baseline`, withChildren(BIN), withChildren(BASELINE));
}
