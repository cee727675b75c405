import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { migrate, verify } from '../../src/index.ts';
import { runMigration } from '../../src/commands/migrate/migrate-paths.ts';
import { runVerification, verifyPaths } from '../../src/commands/verify/verify-paths.ts';
import { betaCrd } from '../support/arbitraries.js';
import { toYaml, widget } from '../support/crds.js';
import { committed, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('a file, a pipe, a directory, a revision and the library agree');

const runs = (numRuns) => ({ seed: Number(process.env.SEED ?? 1), numRuns });
const inConfigMap = (crd) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'a' },
  data: { crd: toYaml(crd) },
});

/** Ways in which a CRD stands in a text. */
const form = fc.constantFrom(
  (crd) => toYaml(crd),
  (crd) => `\uFEFF${toYaml(crd).replaceAll('\n', '\r\n')}`,
  (crd) => JSON.stringify(crd, null, 2).replaceAll('/', '\\/'),
  (crd) => toYaml({ apiVersion: 'v1', kind: 'List', items: [crd] }),
  (crd) => toYaml(crd).replace('\nkind: ', '\nkind: &kind '),
  (crd) => toYaml(crd, widget({ spec: { a: 1 }, other: true })),
  (crd) => toYaml(crd, inConfigMap(crd)),
  (crd) => toYaml(crd, { apiVersion: 'extensions/v1beta1', kind: 'Ingress', metadata: { name: 'a' } }),
  (crd) => `{{- if .Values.crds }}\n${toYaml(crd)}{{- end }}\n`,
  (crd) => `${toYaml(crd)}broken: [\n`,
);
const fileName = fc.constantFrom('crd.yaml', 'crd.YAML', 'crd.yaml.tmpl', 'crd.json.in');
const mode = fc.constantFrom({}, { exact: true }, { prune: true });

const pipeOf = (text) => Readable.from([Buffer.from(text)]);
const findingsOf = ({ files }) => files.flatMap(({ findings }) => findings);

test('on a migration', () => {
  const agree = async (crd, write, name, options) => {
    const text = write(crd);
    const directory = scratch({ [name]: text });
    const expected = migrate(text, options);
    const printed = await runMigration([join(directory, name)], options, { prints: true });
    const piped = await runMigration(['-'], options, { prints: true, stdin: pipeOf(text) });
    for (const result of [printed, piped, await runMigration([directory], options, {})]) {
      assert.equal(findingsOf(result), expected.findings);
      assert.is(result.files[0].status, expected.status);
    }
    assert.equal([printed.files[0].text, piped.files[0].text], [expected.text, expected.text]);
  };
  return fc.assert(fc.asyncProperty(betaCrd, form, fileName, mode, agree), runs(80));
});

/** What could not be read on the first side is placed by its line, or in the message where that line is another file's. */
const comparable = (findings) =>
  findings
    .map((each) => (['unreadable', 'not-compared'].includes(each.code) ? each.code : JSON.stringify(each)))
    .toSorted();

test('on a comparison', () => {
  const agree = async (first, second, write, name, options) => {
    const [before, after] = [
      write(first),
      write(JSON.parse(migrate(JSON.stringify(second)).text ?? JSON.stringify(second))),
    ];
    fc.pre(before !== after);
    const [old, current] = [scratch({ [name]: before }), committed(scratch({ [name]: before }))];
    writeFileSync(join(current, name), after);
    const results = [
      await verifyPaths([join(old, name), join(current, name)], options),
      await runVerification([join(old, name), '-'], options, pipeOf(after)),
      await verifyPaths([old, current], options),
      await verifyPaths([current], { ...options, against: 'HEAD' }),
    ];
    const expected = comparable(verify(before, after, options).findings);
    for (const result of results) assert.equal(comparable(findingsOf(result)), expected);
  };
  return fc.assert(fc.asyncProperty(betaCrd, betaCrd, form, fileName, mode, agree), runs(40));
});

test.run();
