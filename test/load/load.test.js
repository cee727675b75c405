import { join } from 'node:path';
import { Readable } from 'node:stream';
import { runImpact } from '../../src/commands/impact/impact-paths.ts';
import { runMigration } from '../../src/commands/migrate/migrate-paths.ts';
import { runValidation } from '../../src/commands/validate/validate-paths.ts';
import { runVerification } from '../../src/commands/verify/verify-paths.ts';
import { UsageError } from '../../src/errors.ts';
import { beta, current, toYaml } from '../support/crds.js';
import { diceFor } from '../support/dice.js';
import { committed, scratch } from '../support/files.js';
import { change } from '../support/installs.js';
import { binWith, errorsIn, HELM, inDirectory } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';

// It never generates a Go or shell string, a subchart, a remote base, or a cut that leaves whole documents.
const test = suite('every command finds the same CRDs and custom resources in each form');

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.PROJECTS ?? 1);
const bin = binWith({ helm: HELM });

const list = (items) => ({ apiVersion: 'v1', items, kind: 'List' });
const typedList = ({ apiVersion, kind, ...item }) => ({ apiVersion, kind: `${kind}List`, items: [item] });
const inFile =
  (write, name = 'a.yaml') =>
  (objects) => ({ [name]: write(objects) });
const asDocuments = (objects) => toYaml(...objects);

/** Each gives the files of a directory. The first holds the objects. */
const FORMS = {
  file: inFile(asDocuments),
  'file from Windows': inFile((objects) => `\uFEFF${asDocuments(objects).replaceAll('\n', '\r\n')}`),
  list: inFile((objects) => toYaml(list(objects))),
  'list in a list': inFile((objects) => toYaml(list([list(objects)]))),
  'typed lists': inFile((objects) => asDocuments(objects.map(typedList))),
  JSON: inFile((objects) => JSON.stringify(list(objects)), 'a.json'),
  'JSON lines': inFile((objects) => objects.map((object) => `${JSON.stringify(object)}\n`).join(''), 'a.json'),
  'standard input': inFile(asDocuments),
  revision: inFile(asDocuments),
  chart: (objects) => ({
    'templates/a.yaml': `{{- if .Values.on }}\n${asDocuments(objects)}{{- end }}\n`,
    'Chart.yaml': 'name: c\n',
    'values.yaml': '"on": true\n',
  }),
  overlay: (objects) => ({
    'base/a.yaml': asDocuments(objects),
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    'prod/kustomization.yaml': 'resources: [../base]\ncommonAnnotations: {a: b}\n',
  }),
  template: inFile((objects) => toYaml({ apiVersion: 'template.openshift.io/v1', kind: 'Template', objects })),
  string: inFile((objects) =>
    toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { a: asDocuments(objects) } }),
  ),
};

function apiOf({ below }) {
  const groups = Array.from({ length: 1 + below(3) }, (_, index) => `g${index}x${below(99)}.example.com`);
  const root = (maximum) => ({
    type: 'object',
    properties: { spec: { type: 'object', properties: { size: { type: 'integer', maximum } } } },
  });
  return {
    old: groups.map((group) => beta(root(9), { group })),
    wide: groups.map((group) => current(root(9), {}, { group })),
    narrow: groups.map((group) => current(root(5), {}, { group })),
    objects: groups.flatMap((group, index) =>
      Array.from({ length: 1 + below(2) }, (_, number) => ({
        apiVersion: `${group}/v1`,
        kind: 'Widget',
        metadata: { name: `o${index}-${number}` },
        spec: { size: 7 },
      })),
    ),
  };
}

/** Every way to give an input to a command. `put` writes it in the form that is tried, and `plain` in a file. */
const COMMANDS = {
  migrate: ({ old }, { put }) => runMigration([put(old)], { build: false }, put),
  '--samples': ({ wide, narrow, objects }, { put, plain }) =>
    runVerification([plain(wide), plain(narrow)], { samplePaths: [put(objects, 'file')] }),
  verify: ({ wide, narrow }, { put, against }) =>
    against
      ? runVerification(...against(wide, narrow))
      : runVerification([put(wide, 'file'), put(narrow)], { breaking: true }, put.stdin),
  validate: ({ narrow, objects }, { put }) => runValidation([put([...narrow, ...objects])], {}, put.stdin),
  '--crds': ({ narrow, objects }, { put, plain }) =>
    runValidation([plain(objects)], { crds: [put(narrow)] }, put.stdin),
  impact: ({ wide, narrow, objects }, { put, plain }) =>
    runImpact([put(wide, 'file'), put(narrow)], { objects: [plain(objects)] }, put.stdin),
  '--objects': ({ wide, narrow, objects }, { put, plain }) =>
    runImpact([plain(wide), plain(narrow)], { objects: [put(objects)] }, put.stdin),
};

/** `damage` changes the text that holds the objects. */
function run(command, form, api, damage = (text) => text) {
  const cwd = scratch();
  let count = 0;
  const filesOf = (objects) =>
    Object.fromEntries(
      Object.entries(FORMS[form](objects)).map(([name, text], index) => [name, index === 0 ? damage(text) : text]),
    );
  const write = (files) => (change(join(cwd, `d${++count}`), files), `d${count}`);
  const put = (objects, place) => {
    if (form !== 'standard input') return write(filesOf(objects));
    if (place === 'file') return join(write(filesOf(objects)), 'a.yaml');
    put.stdin = Readable.from([Buffer.from(filesOf(objects)['a.yaml'])]);
    return '-';
  };
  const against = (before, after) => {
    change(committed(change(cwd, filesOf(before))), FORMS[form](after));
    return [[], { against: 'HEAD', breaking: true }];
  };
  const plain = (objects) => join(write({ 'a.yaml': asDocuments(objects) }), 'a.yaml');
  return inDirectory(cwd, bin, () => COMMANDS[command](api, { put, plain, against: form === 'revision' && against }));
}

const namesIn = (report, nameOf) =>
  [
    ...new Set(
      report.files.flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'error').flatMap(nameOf)),
    ),
  ].toSorted();

for (const [index, form] of Object.keys(FORMS).entries()) {
  test(form, async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const api = apiOf(diceFor(SEED + 100 * round + index));
      const [crds, objects] = [api.wide, api.objects].map((some) =>
        some.map(({ metadata }) => metadata.name).toSorted(),
      );
      for (const command of Object.keys(COMMANDS)) {
        const report = await run(command, form, api);
        if (command === 'migrate')
          assert.is(
            report.files.reduce((sum, file) => sum + (file.crds ?? 0), 0),
            crds.length,
          );
        else
          assert.equal(
            namesIn(report, ({ crd }) => crd),
            crds,
            command,
          );
        if (command !== 'migrate' && command !== 'verify')
          assert.equal(
            namesIn(report, ({ object }) => object?.name ?? []),
            objects,
            command,
          );
      }
    }
  });
}

/** How many CRDs and custom resources a report says that it checked. */
function countOf({ files, samples, compared, validated, objects }) {
  if (objects) return Object.values(objects).reduce((a, b) => a + b);
  if (validated) return validated.crds + validated.objects;
  return samples ?? compared ?? files.reduce((sum, file) => sum + (file.crds ?? 0), 0);
}

const DAMAGES = {
  // In the head of the last object, once that shows its API group. Further on, what is left is a whole object.
  'cut off':
    ({ below }) =>
    (text) => {
      const { index, 0: head } = [...text.matchAll(/apiVersion\W+[\w.]+\//g)].at(-1);
      const cut = text.slice(0, index + head.length + below(text.indexOf('metadata', index) - index - head.length + 8));
      // That is a whole list with no items.
      return cut.replace(/items:\s*$/, 'items');
    },
  'not UTF-8': () => (text) => Buffer.concat([Buffer.from(text), Buffer.from([0xff])]),
  'no YAML': () => (text) => text.replace(/(\n[^\n]*\n)?$/, '\n"[\n$1'),
};

for (const [index, form] of Object.keys(FORMS).entries()) {
  test(`${form}: no command succeeds on less than it was given`, async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const dice = diceFor(SEED + 100 * round + index);
      const generated = apiOf(dice);
      const api = {
        ...generated,
        narrow: generated.wide.map((crd) => ({ ...crd, metadata: { ...crd.metadata, labels: { a: 'b' } } })),
      };
      for (const command of Object.keys(COMMANDS)) {
        const whole = await run(command, form, api);
        assert.equal(errorsIn(whole), [], command);
        for (const [name, damageBy] of Object.entries(DAMAGES)) {
          const report = await run(command, form, api, damageBy(dice)).catch((error) =>
            assert.instance(error, UsageError),
          );
          if (report && errorsIn(report).length === 0)
            assert.is(countOf(report), countOf(whole), `${command}, ${name}, round ${round}`);
        }
      }
    }
  });
}

test.run();
