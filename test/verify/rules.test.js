import { verify } from '../../src/index.ts';
import { codes, current, widget, withSpec } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('changed rules and patterns');

const STRING = { type: 'string', maxLength: 20 };
const INTEGER = { type: 'integer' };
const item = {
  type: 'object',
  required: ['kind'],
  properties: { kind: { ...STRING, enum: ['A', 'B'] }, name: STRING },
};
const FIELDS = { a: INTEGER, b: INTEGER, name: STRING, items: { type: 'array', maxItems: 8, items: item } };

function crdWith(rules, more = {}) {
  const validations = rules.map((rule) => (typeof rule === 'string' ? { rule } : rule));
  const spec = {
    type: 'object',
    required: ['a'],
    properties: { ...FIELDS, ...more },
    'x-kubernetes-validations': validations,
  };
  return current({ type: 'object', properties: { spec } });
}

const gate = (before, after, more) => verify(crdWith(before), crdWith(after, more), { breaking: true });

const SAME = [
  ["self.name == 'a'", { rule: ' (self.name=="a") ', message: 'Another message' }],
  ['self.items.all(x, has(x.name))', 'self.items.all(item, has(item.name))'],
  ['size(self.name) < 5', 'self.name.size() <= 4'],
  ['!has(self.b) || self.b > 0', 'has(self.b) ? self.b > 0 : true'],
  ["!has(self.name) || self.name == 'a'", "self.?name.orValue('a') == 'a'"],
  ['self == oldSelf', 'oldSelf == self'],
  ['self.a < self.b', 'self.b > self.a'],
  ['!(has(self.b) && has(self.name))', '!has(self.name) || !has(self.b)'],
];
for (const [before, after] of SAME) {
  test(`no difference: ${before}`, () => assert.equal(verify(crdWith([before]), crdWith([after])).findings, []));
}

const NEW_KIND = {
  items: {
    ...FIELDS.items,
    items: { ...item, properties: { ...item.properties, kind: { ...STRING, enum: ['A', 'B', 'C'] }, c: STRING } },
  },
};
const HARMLESS = [
  [['self.a > 0'], []],
  [['self.a > 0 && self.b > 0'], ['self.b > 0']],
  [['self.a > 0 && self.b > 0'], ['self.b > 0', 'self.a > 0']],
  [['self.a > 0'], ["self.name.contains('x') || self.a > 0"]],
  [['self.a < 5'], ['self.a < 10']],
  [['self.a < self.b'], ['self.a <= self.b']],
  [['self.a == oldSelf.a'], ['self.a >= oldSelf.a']],
  [
    ['[has(self.b), has(self.name)].exists_one(x, x)'],
    ['[has(self.b), has(self.name), has(self.c)].exists_one(x, x)'],
    { c: INTEGER },
  ],
  [
    ['[has(self.b), has(self.name)].filter(x, x == true).size() <= 1'],
    ['[has(self.b), has(self.name), has(self.c)].filter(x, x == true).size() <= 1'],
    { c: INTEGER },
  ],
  [
    ['(has(self.b) ? 1 : 0) + (has(self.name) ? 1 : 0) == 1'],
    ['(has(self.b) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.c) ? 1 : 0) == 1'],
    { c: INTEGER },
  ],
  [['self.a == oldSelf.a'], ['oldSelf.a == 0 || self.a == oldSelf.a']],
  [["self.items.all(x, x.kind == 'A')"], ["self.items.all(x, x.kind == 'A' || has(x.name))"]],
  [[], ['!has(self.name) || size(self.name) <= 20']],
  [[], ['!has(self.c) || self.c > self.a'], { c: INTEGER }],
  [[], ['!has(oldSelf.c) || has(self.c)'], { c: INTEGER }],
  [[], ['self.c == 1 || has(self.b)'], { c: { ...INTEGER, default: 1 } }],
  [[], ["!has(self.items) || self.items.all(x, (x.kind == 'C') == has(x.c))"], NEW_KIND],
  [[], ["!has(self.items) || self.items.filter(x, x.kind == 'C').size() <= 1"], NEW_KIND],
];
for (const [before, after, more] of HARMLESS) {
  test(`passes: ${before} to ${after}`, () => {
    assert.equal(
      gate(before, after, more).findings.filter(({ severity }) => severity !== 'note'),
      [],
    );
  });
}

const BREAKING = [
  [[], ['self.a != 4711'], { a: 4711 }],
  [[], ['self.b > 0 || self.b <= 0'], { a: undefined, b: undefined }],
  [['self.a < 10'], ['self.a < 9'], { a: 9 }],
  [['self.a <= self.b'], ['self.b > self.a'], {}],
  [
    ['[has(self.b), has(self.name)].exists_one(x, x)'],
    ['[has(self.b), has(self.name), has(self.items)].exists_one(x, x)'],
    {},
  ],
  [[], ["!has(self.name) || !self.name.endsWith('-system')"], { name: /-system$/ }],
  [
    [],
    ['!has(self.items) || self.items.all(x, self.items.exists_one(y, x.kind == y.kind))'],
    { items: /^\[.*},{.*\]$/ },
  ],
  [[], ['self.c > 0'], {}, { c: INTEGER }],
  [[], ['!has(self.c) || has(self.b)'], {}, { c: { ...INTEGER, default: 1 } }],
];
for (const [before, after, expected, more] of BREAKING) {
  test(`breaks, with a counterexample: ${after}`, () => {
    const { witness, impact } = gate(before, after, more).findings.find(({ code }) => code === 'value-refused');
    assert.is(impact, 'breaking');
    assert.equal(
      codes(verify(crdWith(before), crdWith(after, more), { samples: [witness] })).includes('sample-refused'),
      true,
    );
    for (const [key, value] of Object.entries(expected)) {
      const found = witness.spec[key];
      if (value instanceof RegExp) assert.match(typeof found === 'string' ? found : JSON.stringify(found), value);
      else if (value !== undefined) assert.is(found, value);
    }
  });
}

test('a transition rule gets a stored object and its update', () => {
  const [{ code, stored, witness }] = gate([], ['self.a >= oldSelf.a']).findings;
  assert.is(code, 'value-refused');
  assert.ok(witness.spec.a < stored.spec.a);
});

test('a rule on the length of the name gets a long name', () => {
  const rules = { 'x-kubernetes-validations': [{ rule: 'self.metadata.name.size() <= 63' }] };
  const [{ witness }] = verify(current({ type: 'object' }), current({ type: 'object', ...rules })).findings;
  assert.is(witness.metadata.name.length, 64);
});

test('what is left is not provable, and shows both rules', () => {
  const [finding, ...others] = gate(['self.a * 2 < 10'], ['self.a + self.a < 10']).findings;
  assert.equal([finding.code, finding.impact, others], ['not-provable', 'unknown', []]);
  assert.match(finding.message, /self\.a \+ self\.a < 10.*self\.a \* 2 < 10/);
});

test('a function that is not modelled is never guessed, and is no matter while its rule stays', () => {
  const rule = "'%e'.format([double(self.a)]) != '1'";
  assert.equal([...new Set(codes(gate([], [rule]), 'error'))], ['not-provable']);
  assert.equal(gate([rule], [rule]).findings, []);
});

test('a counterexample for another change meets the rules around it', () => {
  const rules = ['!has(self.name) || (has(self.b) && self.b == self.a + 1)'];
  const [{ witness }] = gate(rules, rules, { name: { ...STRING, maxLength: 2 } }).findings;
  assert.is(witness.spec.b, witness.spec.a + 1);
});

test('a sample is judged by the rules', () => {
  const samples = [widget({ spec: { a: 3 } })];
  assert.equal(codes(verify(crdWith(['self.a > 5']), crdWith(['self.a > 5']), { samples })), ['sample-invalid']);
});

const ofPatterns = (...patterns) =>
  verify(...patterns.map((pattern) => current(withSpec({ type: 'string', pattern }))), { breaking: true }).findings;

test('where one pattern includes another, that is proven', () => {
  assert.equal(ofPatterns('^[a-z]+$', '^[a-z][a-z]*$'), []);
  assert.equal(ofPatterns('^(?i:ab)\\b', '^[aA][bB](\\W|$)'), []);
  assert.equal(codes({ findings: ofPatterns('^[a-z]{1,63}$', '^[a-z][-a-z0-9]*$') }, 'error'), []);
});

test('where it does not, the shortest string that shows it is found', () => {
  const findings = ofPatterns('^[a-z]*$', '^([^q]|q[^z]|qz[^j])*q?z?$');
  assert.is(findings.find(({ code }) => code === 'value-refused').witness.spec, 'qzj');
});

test.run();
