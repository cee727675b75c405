import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { migrate, migrateCrd } from '../../src/index.ts';
import { betaCrd, randomness } from '../support/arbitraries.js';
import { fromYaml } from '../support/crds.js';
import { scratch } from '../support/files.js';
import { withLiberties } from '../support/liberties.js';
import { ALLOW_LOSSES } from '../support/outcomes.js';
import { restyle, withEverything } from '../support/restyle.js';
import { assert, suite } from '../support/suite.js';
import { tools } from './client.js';

const test = suite('reading, against kubectl');
const SEED = Number(process.env.SEED ?? 1);
const FILES = Number(process.env.FILES ?? 300);

/** What kubectl reads in each text, or undefined where it rejects it. Each object carries its number as a label. */
function readByKubectl(texts) {
  const directory = scratch(Object.fromEntries(texts.map((text, index) => [`${index}.yaml`, text ?? ''])));
  const args = ['patch', '--local', '--type=merge', '-p', '{}', '-o', 'json', '-f', directory];
  const { stdout } = spawnSync(join(tools, 'new/bin/kubectl'), args, { encoding: 'utf8', maxBuffer: 2 ** 30 });
  const objects = stdout.split(/(?<=^\}\n)/m).map((json) => JSON.parse(json));
  const byLabel = new Map(objects.map((object) => [object.metadata?.labels?.file, object]));
  return texts.map((_, index) => byLabel.get(`file-${index}`));
}

function restyled(crd, index) {
  const random = randomness(SEED * FILES + index);
  const labelled = { ...crd, metadata: { ...crd.metadata, labels: { file: `file-${index}` } } };
  const { plain, margin, eol } = restyle(labelled, random);
  const withNames = plain.replace(/^( +)plural: .*$/m, '$&\n$1shortNames: [w]');
  return withLiberties(withNames, random)
    .replaceAll(/^(?=.)/gm, margin)
    .replaceAll('\n', eol);
}

function attempt(read) {
  try {
    return read();
  } catch (error) {
    return error.message;
  }
}

test('what kubectl reads has the same value for us, and still has it after a migration', () => {
  const texts = fc.sample(betaCrd.map(withEverything), { seed: SEED, numRuns: FILES }).map(restyled);
  const values = readByKubectl(texts);
  const results = texts.map((text, index) => values[index] && migrate(text, { allow: ALLOW_LOSSES }));
  const valuesAfter = readByKubectl(results.map((result) => result?.text));

  const faults = texts.flatMap((text, index) => {
    if (!values[index]) return [];
    const ours = attempt(() => fromYaml(text)[0]);
    if (!isDeepStrictEqual(ours, values[index])) return `read as ${JSON.stringify(ours).slice(0, 200)}:\n${text}`;
    const expected = migrateCrd(ours, { allow: ALLOW_LOSSES });
    if (results[index].status !== expected.status) return `${results[index].findings[0]?.message}:\n${text}`;
    const isRight = expected.status !== 'migrated' || isDeepStrictEqual(valuesAfter[index], expected.crd);
    return isRight ? [] : `another value after the migration:\n${text}`;
  });
  const read = values.filter(Boolean).length;
  const migrated = results.filter((result) => result?.status === 'migrated').length;
  console.log(`${FILES} files: kubectl reads ${read}, of which ${migrated} migrate; ${faults.length} faults`);
  assert.is(
    faults.length,
    0,
    faults
      .toSorted((a, b) => a.length - b.length)
      .slice(0, 3)
      .join('\n'),
  );
  assert.ok(migrated > FILES / 4);
});

test.run();
