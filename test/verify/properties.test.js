import fc from 'fast-check';
import { migrateCrd, verify } from '../../src/index.ts';
import { schemaNodes } from '../../transforms/index.ts';
import { betaCrd, objectsFor, randomness } from '../support/arbitraries.js';
import { ALLOW_LOSSES, differs, modelled, reportsLoss } from '../support/outcomes.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the verifier against random objects');
const settings = {
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.SCHEMAS ?? 150),
  endOnFailure: true,
  includeErrorInReport: true,
};

const DAMAGE = [
  { type: 'string' },
  { minimum: 2 },
  { maxLength: 1 },
  { maxItems: 1 },
  { required: ['b'] },
  { enum: ['a', 1] },
  { not: { minProperties: 2 } },
];

function showsDifference(before, after, seed) {
  const [was, is] = [modelled(before), modelled(after)];
  return after.spec.versions
    .flatMap(({ name }) => objectsFor(before, name, 40, seed))
    .find((object) => differs(object, was(object), is(object)));
}

test('whatever one change to a correct result does to an object is reported', () => {
  let caught = 0;
  const property = fc.property(betaCrd, fc.nat(), (before, seed) => {
    const result = migrateCrd(before, { exact: true, allow: ALLOW_LOSSES });
    fc.pre(result.status === 'migrated' && !reportsLoss(result));
    assert.is(showsDifference(before, result.crd, seed), undefined);

    const random = randomness(seed);
    const pick = (list) => list[random(list.length)];
    const { schema } = pick(schemaNodes(result.crd));
    if (random(2) === 0) delete schema[pick(Object.keys(schema))];
    else Object.assign(schema, pick(DAMAGE));
    const object = showsDifference(before, result.crd, seed);
    const { status, findings } = verify(before, result.crd, { exact: true });
    caught += Number(Boolean(object));
    assert.ok(
      !object || status === 'blocked' || reportsLoss({ findings }),
      JSON.stringify([result.crd.spec.versions, object]),
    );
  });
  fc.assert(property, settings);
  assert.ok(caught > 10, 'too few changes had an effect to show anything');
});

test('with prune, no sample that passed is rejected or loses data', () => {
  const property = fc.property(betaCrd, fc.nat(), (before, seed) => {
    fc.pre(before.spec.validation && !reportsLoss(migrateCrd(before, { allow: ALLOW_LOSSES })));
    const samples = objectsFor(before, 'v1', 10, seed);
    const { findings } = migrateCrd(before, { prune: true, samples });
    assert.is(
      JSON.stringify(findings.filter(({ code, severity }) => severity === 'error' && code !== 'invalid-crd')),
      '[]',
    );
  });
  fc.assert(property, settings);
});

test.run();
