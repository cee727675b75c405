import { dirname, join, normalize } from 'node:path';
import { contents } from './support/files.js';
import { assert, suite } from './support/suite.js';

const test = suite('imports go one way');

const BASE = ['transforms/core', 'src/errors', 'src/index-by', 'src/json', 'src/limits', 'src/positions'];
const FINDINGS = [...BASE, 'src/findings'];
const SOURCE = [...FINDINGS, 'src/yaml', 'src/kubernetes', 'src/files', 'src/verify', 'src/migrate'];
const PHASES = ['transforms/shape', 'transforms/structural', 'transforms/pruning'];

/** Every part, with all that it may import. A part is a folder without its subfolders, or one file. */
const MAY_IMPORT = {
  'transforms/core': [],
  'transforms/shape': ['transforms/core'],
  'transforms/structural': ['transforms/core'],
  'transforms/pruning': ['transforms/core'],
  'transforms/index': ['transforms/core', ...PHASES],
  'src/errors': [],
  'src/index-by': [],
  'src/positions': [],
  'src/json': ['transforms/core'],
  'src/limits': ['src/errors', 'src/json'],
  'src/findings': BASE,
  'src/yaml': BASE,
  'src/kubernetes': BASE,
  'src/files': FINDINGS,
  'src/verify': [...FINDINGS, 'src/kubernetes'],
  'src/migrate': [...FINDINGS, 'transforms/index', 'src/kubernetes', 'src/verify'],
  'src/sources/manifest': SOURCE,
  'src/sources/helm': [...SOURCE, 'src/sources/manifest'],
  'src/sources/embedded': [...SOURCE, 'src/sources/helm'],
  'src/sources/release': [...SOURCE, 'src/sources/manifest', 'src/sources/embedded'],
  'src/sources/leftovers': [...SOURCE, 'src/sources/embedded'],
  'src/sources': [
    ...SOURCE,
    ...['manifest', 'helm', 'embedded', 'release', 'leftovers'].map((name) => `src/sources/${name}`),
  ],
  'src/sources/kustomize': [
    ...SOURCE,
    'transforms/index',
    'src/sources',
    'src/sources/manifest',
    'src/sources/leftovers',
  ],
  'src/run': [
    ...SOURCE,
    'transforms/index',
    'src/sources',
    'src/sources/manifest',
    'src/sources/helm',
    'src/sources/leftovers',
    'src/sources/kustomize',
  ],
  'src/index': ['src/findings', 'src/run'],
  'src/cli/bundle': ['transforms/index', 'src/index', 'src/run', 'src/cli'],
  'src/cli': [...FINDINGS, 'src/yaml', 'src/files', 'src/run'],
};
/** The subfolders of these count as their parent. */
const UNDIVIDED = ['src/kubernetes', 'src/verify', 'src/run'];

function partOf(file) {
  const candidates = [file.replace(/\.ts$/, ''), dirname(file)];
  return candidates.find((part) => part in MAY_IMPORT) ?? UNDIVIDED.find((part) => file.startsWith(`${part}/`));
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

test('the verifier takes only types and plain-data helpers from the transforms', () => {
  const judges = imports.filter(([file]) => ['src/verify', 'src/kubernetes'].includes(partOf(file)));
  const shared = judges.map(([, target]) => target).filter((target) => target.startsWith('transforms/'));
  assert.equal(
    [...new Set(shared)].toSorted(),
    ['apply', 'contract', 'field-map', 'field-names', 'go-patterns', 'remembered', 'spelling'].map(
      (name) => `transforms/core/${name}.ts`,
    ),
  );
});

test('comparing knows nothing of findings', () => {
  const comparing = imports.filter(([file]) => /^src\/verify\/(compare|witnesses)\//.test(file));
  assert.equal(
    comparing.filter(([, target]) => /^src\/(findings|verify\/policy)\//.test(target)),
    [],
  );
});

test.run();
