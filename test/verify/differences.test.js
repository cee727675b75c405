import { verify } from '../../src/index.ts';
import { beta, codes, current, INT_OR_STRING, toYaml, widget, withSpec, XP } from '../support/crds.js';
import { differs, modelled } from '../support/outcomes.js';
import { assert, suite } from '../support/suite.js';

const test = suite('comparing schemas');

const text = { type: 'string' };
const whole = { type: 'integer' };
const open = { type: 'object', ...XP };
const any = { ...XP, nullable: true };
const compare = (before, after, options) => {
  const sides = [beta(withSpec(before)), current(withSpec(after))];
  return { sides, ...verify(...sides, options) };
};

for (const [before, after] of [
  [
    { ...whole, minimum: 1 },
    { ...whole, minimum: 0, exclusiveMinimum: true },
  ],
  [
    { ...text, enum: ['a', 'b'] },
    { ...text, enum: ['b', 'a'], maxLength: 5, description: 'New.' },
  ],
  [
    { type: 'object', required: ['a', 'b'] },
    { ...open, allOf: [{ required: ['b'] }], required: ['a'] },
  ],
  [{ oneOf: [text, whole] }, { ...INT_OR_STRING, nullable: true }],
  [
    { ...whole, format: 'int32' },
    { ...whole, format: 'int64' },
  ],
  [
    { type: 'object', additionalProperties: false },
    { type: 'object', ...XP, maxProperties: 0 },
  ],
  [
    { type: 'array', items: { maxlength: 2, ...text } },
    { type: 'array', items: { ...text, maxLength: 2 } },
  ],
  [{ allOf: [{ type: 'object', properties: { a: text } }] }, { ...open, nullable: true, properties: { a: text } }],
  [{ allOf: [whole, { pattern: '^a' }] }, { ...whole, nullable: true }],
]) {
  test(`the same in other words: ${JSON.stringify(before)}`, () => {
    assert.equal(compare(before, after, { exact: true }).findings, []);
  });
}

for (const [before, after, code, field = '.spec'] of [
  [{ type: 'object' }, { type: 'object' }, 'field-pruned'],
  [{ type: 'object', properties: { a: text } }, { type: 'object' }, 'field-pruned', '.spec.a'],
  [{ type: 'object', additionalProperties: true }, { ...open, additionalProperties: true }, 'field-pruned', '.spec.*'],
  [{ type: 'array' }, { type: 'array', items: { type: 'object' } }, 'value-refused', '.spec[*]'],
  [{}, XP, 'null-dropped'],
  [{}, { ...text, nullable: true }, 'value-refused'],
  [
    { ...text, pattern: '^[a-z]{3}-\\d+$', maxLength: 20 },
    { ...text, pattern: '^[a-z]{3}-\\d+$', maxLength: 19 },
    'value-refused',
  ],
  [{ ...text, pattern: '^(ab|cd)$' }, { ...text, pattern: '^ab$' }, 'value-refused'],
  [{ ...text, format: 'date-time' }, text, 'value-accepted'],
  [{ type: 'number' }, whole, 'value-refused'],
  [
    { type: 'object', required: ['a'], properties: { a: text } },
    { ...open, properties: { a: text } },
    'value-accepted',
  ],
  [
    { type: 'object', oneOf: [{ required: ['a'] }, { required: ['b'] }] },
    { ...open, anyOf: [{ required: ['a'] }, { required: ['b'] }] },
    'value-accepted',
  ],
  [{ type: 'array', items: text }, { type: 'array', items: text, 'x-kubernetes-list-type': 'set' }, 'value-refused'],
  [open, { ...open, 'x-kubernetes-embedded-resource': true }, 'value-refused'],
  [text, { ...text, default: 'a' }, 'default-changed'],
  [
    { type: 'object', required: ['id'], properties: { id: { ...text, format: 'uuid' }, n: whole } },
    { ...open, required: ['id'], properties: { id: { ...text, format: 'uuid' }, n: { ...whole, maximum: 5 } } },
    'value-refused',
    '.spec.n',
  ],
]) {
  test(`${code} at ${field}, with a counterexample: ${JSON.stringify(after)}`, () => {
    const { status, findings, sides } = compare(before, after);
    const { witness, outcome } = findings.find((finding) => finding.code === code && finding.field === field);
    assert.is(status, 'blocked');
    assert.ok(differs(witness, ...sides.map((crd) => modelled(crd)(witness))));
    assert.is.not(outcome.before, outcome.after);
  });
}

for (const [before, after, code] of [
  [{ properties: { a: text } }, { ...open, nullable: true, properties: { a: text } }, 'object-type-added'],
  [text, INT_OR_STRING, 'quantity-widened'],
  [{ type: 'bool' }, { type: 'boolean' }, 'dead-rule-changed'],
  [{ ...text, pattern: '(?!a)' }, text, 'dead-rule-changed'],
]) {
  test(`${code} is deliberate, and an error only under exact`, () => {
    assert.equal(codes(compare(before, after), 'warning'), [code]);
    assert.equal(codes(compare(before, after), 'error'), []);
    assert.equal(codes(compare(before, after, { exact: true }), 'error'), [code]);
  });
}

test('a deliberate change does not cover another difference in the same place', () => {
  assert.equal(codes(compare(text, { ...INT_OR_STRING, pattern: '^\\d+$' }), 'error'), ['value-refused']);
  assert.equal(codes(compare({ properties: { a: text } }, { ...open, properties: { a: text } }), 'error'), [
    'null-dropped',
  ]);
});

test('what cannot be shown is not taken for equal', () => {
  assert.equal(codes(compare({ ...text, format: 'isbn13' }, { ...text, pattern: '[0-9]' })), [
    'not-provable',
    'value-accepted',
  ]);
});

test('a finding without a counterexample says so', () => {
  const unreachable = (a) => ({
    ...open,
    required: ['id'],
    properties: { id: { ...text, pattern: '^a$', minLength: 2 }, a },
  });
  const [finding] = compare(unreachable(text), unreachable({ ...text, maxLength: 1 })).findings;
  assert.match(finding.message, 'no counterexample');
  assert.is(finding.witness, undefined);
});

test("the storage version's schema prunes for the others", () => {
  const version = (name, spec) => ({
    name,
    served: true,
    storage: name === 'v2',
    schema: { openAPIV3Schema: withSpec(spec) },
  });
  const run = (stored) =>
    verify(
      beta(undefined, { versions: [version('v1', open), version('v2', stored)] }),
      current(any, {}, { versions: [version('v1', open), version('v2', stored)] }),
    );
  const [finding] = run(text).findings;
  assert.equal([finding.code, finding.version], ['field-pruned', 'v1']);
  assert.match(finding.message, 'storage version');
  assert.equal(codes(run({ type: 'object', additionalProperties: false })).includes('field-pruned'), true);
});

test('a version that is not served is compared too', () => {
  const [was, is] = [open, { type: 'object' }].map((spec) => current(withSpec(spec), { served: false }));
  assert.match(verify(was, is).findings[0].message, /is dropped .*v1 is not served/);
});

test('two v1 CRDs, as text, with lines in the second', () => {
  const [before, after] = [{}, { a: text }].map((properties) =>
    toYaml(current(withSpec({ type: 'object', properties }))),
  );
  const [finding] = verify(before, after).findings;
  assert.equal([finding.code, after.split('\n')[finding.line - 1].trim()], ['field-kept', 'a:']);
  assert.is(verify(before, after, { allow: ['field-kept'] }).status, 'verified');
});

test('with prune, only undeclared fields beside declared ones may go', () => {
  const declared = { type: 'object', properties: { a: text } };
  assert.equal(codes(compare(declared, declared, { prune: true })), ['pruning-enabled']);
  assert.equal(codes(compare({ type: 'object' }, { type: 'object' }, { prune: true })), ['field-pruned']);
});

test('a rule on root metadata is reported with a counterexample', () => {
  const metadata = { type: 'object', properties: { labels: { type: 'object', required: ['team'] } } };
  const { status, findings } = verify(beta({ properties: { metadata } }), current(open));
  assert.equal(
    [status, findings[0].code, findings[0].witness.metadata.labels.team],
    ['verified', 'metadata-rule-dropped', undefined],
  );
});

test('samples name each object and field, from lists and OLM examples', () => {
  const bundle = {
    kind: 'ClusterServiceVersion',
    metadata: { annotations: { 'alm-examples': JSON.stringify([widget({ spec: { n: 9 } }, { name: 'big' })]) } },
  };
  const list = {
    kind: 'List',
    items: [widget({ spec: { extra: 1 } }, { name: 'rich' }), widget({ spec: { n: 'x' } }, { name: 'broken' })],
  };
  const { findings } = compare(
    { type: 'object', properties: { n: whole } },
    { type: 'object', properties: { n: { ...whole, maximum: 5 } } },
    { samples: [bundle, list] },
  );
  assert.equal(
    findings.filter(({ code }) => code.startsWith('sample')).map(({ severity, message }) => `${severity} ${message}`),
    [
      'error Widget big is refused: .spec.n must be at most 5',
      'error Widget rich loses .spec.extra',
      'note Widget broken was rejected before as well: .spec.n must be of type integer',
    ],
  );
});

const words = (...members) => ({ ...text, pattern: `^(${members.join('|')})$` });
const joined = (junctor) => ({ ...text, [junctor]: [{ pattern: '^a' }, { pattern: 'z$' }] });
const long = { ...text, pattern: '^a{0,50}$' };

for (const [name, before, after, expected] of [
  ['an enum for a pattern', words('a', 'b', 'c', 'd', 'e'), { ...text, enum: ['a', 'b', 'c', 'd'] }, ['value-refused']],
  ['an enum for a pattern that it covers', words('a', 'b'), { ...text, enum: ['a', 'b'] }, []],
  ['the same patterns under another junctor', joined('anyOf'), joined('oneOf'), ['value-refused']],
  ['the same patterns, joined alike', joined('allOf'), { ...text, pattern: '^a', allOf: [{ pattern: 'z$' }] }, []],
  [
    'a changed pattern beside a new null',
    long,
    { ...text, pattern: '^a{0,49}$', nullable: true },
    ['value-refused', 'null-accepted'],
  ],
  [
    'a changed pattern beside a widening',
    long,
    { ...text, pattern: '^(b|a{0,49})$' },
    ['value-refused', 'value-accepted'],
  ],
  ['a looser length beside a pattern', { ...long, maxLength: 5 }, { ...long, maxLength: 9 }, ['value-accepted']],
  ['a pattern that is gone', long, text, ['value-accepted']],
]) {
  test(`strings are compared exactly: ${name}`, () => {
    const inList = (items) => ({ type: 'array', items });
    assert.equal(codes(compare(inList(before), inList(after))), expected);
  });
}

test('a root of another type took no object, and now takes all', () => {
  assert.equal(codes(verify(beta({ type: 'string' }), current(open), { exact: true })), ['value-accepted']);
});

test.run();
