import { dirname, join, normalize } from 'node:path';
import { contents } from './support/files.js';
import { assert, suite } from './support/suite.js';

const test = suite('imports go one way');

const under = (directory, names) => names.split(' ').map((name) => `${directory}/${name}`);

const BASE = [
  ...under('transforms', 'plain core'),
  ...under('src', 'errors index-by json large-integers limits positions'),
];
const REPORT = [...BASE, 'src/report'];
const PHASES = under('transforms', 'shape structural pruning');
const TRANSFORMS = under('transforms', 'engine helpers index');
const MODEL = [
  'src/kubernetes',
  ...under('src/kubernetes', 'server go schema cel/values cel/functions cel objects crd'),
];
const VERIFY = under(
  'src/verify',
  'pair budget assumptions samples changes fields proofs/values proofs/logic proofs/cel proofs counterexamples diff',
);
const SOURCE = [...REPORT, ...MODEL, 'src/verify/index', 'transforms/engine', ...under('src', 'yaml files migrate')];
const HELM = ['src/sources/helm', ...under('src/sources/helm', 'chart read write')];
const KUSTOMIZE = ['src/sources/kustomize', ...under('src/sources/kustomize', 'model rewrite')];
const SOURCES = ['src/sources', ...under('src/sources', 'manifest template embedded release leftovers'), ...HELM];
const LOAD = [...under('src/load', 'trees builds helm-upgrade'), 'src/load', 'src/load/changes'];
const COMMANDS = under('src/commands', 'verify migrate/workers migrate validate impact');

/** Parts of which each may import those before it, and `others`. */
const stacked = (others, ...parts) =>
  Object.fromEntries(parts.map((part, index) => [part, [...others, ...parts.slice(0, index)]]));

/** Every part, with all that it may import. A part is a directory without its subdirectories, or one file. */
const MAY_IMPORT = {
  ...stacked([], ...under('transforms', 'plain core helpers engine')),
  ...Object.fromEntries(PHASES.map((phase) => [phase, under('transforms', 'plain core helpers engine')])),
  'transforms/index': [...under('transforms', 'plain core helpers engine'), ...PHASES],
  ...stacked(['transforms/plain'], ...under('src', 'errors index-by positions json large-integers limits')),
  'src/report': [...BASE, 'transforms/engine'],
  'src/report/formats': [...REPORT, 'src/files', 'src/yaml'],
  'src/yaml': [...BASE, 'transforms/engine'],
  ...stacked(
    ['transforms/plain', ...under('src', 'errors json large-integers limits')],
    ...under('src/kubernetes', 'server go schema'),
    'src/kubernetes',
    ...under('src/kubernetes', 'cel/values cel/functions cel objects crd'),
  ),
  'src/files': REPORT,
  // Comparing knows nothing of findings.
  ...stacked([...BASE, ...MODEL], ...VERIFY),
  ...stacked([...REPORT, ...MODEL, ...VERIFY], 'src/verify/policy', 'src/verify', 'src/verify/index'),
  'src/migrate': [...REPORT, ...TRANSFORMS, 'transforms/pruning', ...MODEL, 'src/verify/index'],
  ...stacked(SOURCE, ...under('src/sources', 'manifest template helm/chart helm/read helm/write helm')),
  ...stacked(
    [...SOURCE, ...under('src/sources', 'manifest template')],
    ...under('src/sources', 'embedded release leftovers'),
  ),
  'src/sources': [...SOURCE, ...SOURCES.slice(1)],
  ...stacked(
    [...SOURCE, ...TRANSFORMS, ...SOURCES],
    ...under('src/sources', 'kustomize/model kustomize/rewrite kustomize'),
  ),
  ...stacked([...SOURCE, ...SOURCES, ...KUSTOMIZE], ...LOAD),
  ...stacked(
    [...SOURCE, ...TRANSFORMS, ...SOURCES, ...KUSTOMIZE, ...LOAD],
    ...under('src', 'commands commands/objects'),
    ...COMMANDS,
  ),
  'src/index': [...under('transforms', 'plain core'), 'src/report', 'src/commands', ...COMMANDS],
  'src/cli': [...REPORT, ...under('src', 'report/formats yaml files load/trees commands'), ...COMMANDS],
  'src/cli/bundle': ['src/commands/migrate/workers', 'src/cli'],
};

function partOf(file) {
  return [file.replace(/\.ts$/, ''), dirname(file)].find((part) => part in MAY_IMPORT);
}

const importsOf = new Map(
  ['src', 'transforms'].flatMap((top) =>
    Object.entries(contents(top)).map(([name, text]) => [
      join(top, name),
      Array.from(text.matchAll(/(?:from |import\()'(\.[^']*)\.js'/g), ([, target]) =>
        normalize(join(top, dirname(name), `${target}.ts`)),
      ),
    ]),
  ),
);
const imports = [...importsOf].flatMap(([file, targets]) => targets.map((target) => [file, target]));

/** The first way that leads from a node back to itself. */
function findCycle(graph) {
  const cleared = new Set();
  const visit = (node, way) => {
    if (way.includes(node)) return [...way.slice(way.indexOf(node)), node];
    if (cleared.has(node)) return undefined;
    for (const next of graph.get(node) ?? []) {
      const cycle = visit(next, [...way, node]);
      if (cycle) return cycle;
    }
    cleared.add(node);
    return undefined;
  };
  return [...graph.keys()].map((node) => visit(node, [])).find(Boolean);
}

test('every file belongs to a listed part', () => {
  assert.equal(
    [...importsOf.keys()].filter((file) => !partOf(file)),
    [],
  );
});

test('each part imports only what it may', () => {
  const isAllowed = ([file, target]) => [partOf(file), ...MAY_IMPORT[partOf(file)]].includes(partOf(target));
  assert.ok(imports.length > 100);
  assert.equal(
    imports.filter((each) => !isAllowed(each)),
    [],
  );
});

test('there is no cycle among the parts or the files, not even of types', () => {
  assert.equal(findCycle(new Map(Object.entries({ a: ['b'], b: ['c'], c: ['b'] }))), ['b', 'c', 'b']);
  assert.is(findCycle(new Map(Object.entries(MAY_IMPORT)))?.join(' > '), undefined);
  assert.is(findCycle(importsOf)?.join(' > '), undefined);
});

test('no transform imports another', () => {
  assert.equal(
    imports.filter((pair) => pair.every((file) => PHASES.includes(partOf(file)))),
    [],
  );
});

test.run();
