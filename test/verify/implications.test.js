import sortBy from 'lodash/sortBy.js';
import { verify } from '../../src/index.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { handle } from '../../src/kubernetes/objects/handle.ts';
import { CURRENT_SERVER } from '../../src/kubernetes/server.ts';
import { current, INT_OR_STRING, widget } from '../support/crds.js';
import { diceFor } from '../support/dice.js';
import { assert, suite } from '../support/suite.js';

// A wrong proof shows where one rule nearly follows from another. Evaluating both on many values finds such pairs.
const test = suite('no rule is proven that a value refutes');

const whole = { type: 'integer' };
const word = { type: 'string', maxLength: 4 };
const item = { type: 'object', properties: { n: whole } };

/** Each has a schema for `.spec.x`, values for it, and rules on `.spec`. Every rule is also tried negated. */
const DOMAINS = {
  numbers: [
    { ...whole, nullable: true },
    [null, -1, 0, 1, 2, 3],
    `has(self.x) | self.x > 0 | self.x >= 0 | 1 < self.x | 1 <= self.x | self.x == 1 | self.x in [1, 2] | self.x < self.y
    self.x <= self.y | self.x == self.y | self.x > 0 || self.y > 0 | self.x > 0 && self.y > 0 | !has(self.x) || self.x > 1
    self.x > 0 ? self.y > 0 : true | self.?x.orValue(1) > 0 | self.?x.hasValue() | (self.x > 0) == (self.y > 0) | has(self.y)`,
  ],
  strings: [
    word,
    ['', 'a', 'b', 'ab', 'ba', 'aab', 'A'],
    `has(self.x) | self.x == 'a' | self.x.size() > 1 | size(self.x) == 1 | self.x.startsWith('a') | self.x.endsWith('a')
    self.x.contains('a') | self.x.matches('^a+$') | self.x.matches('b') | self.x in ['a', 'b'] | self.x < 'b'
    self.x.lowerAscii().startsWith('a') | 'ab'.startsWith(self.x) | self.x + 'b' == 'ab' | self.x != ''`,
  ],
  'integers or strings': [
    INT_OR_STRING,
    [0, 1, 'a', '1'],
    `has(self.x) | self.x == 1 | self.x == 'a' | type(self.x) == int | type(self.x) == string | self.x.startsWith('a')
    self.x > 0 | self.x.size() == 1`,
  ],
  lists: [
    { type: 'array', maxItems: 3, items: item },
    [
      [],
      [{}],
      [{ n: 0 }],
      [{ n: 1 }],
      [{ n: 1 }, {}],
      [{ n: 0 }, { n: 1 }],
      [{ n: 1 }, { n: 0 }],
      [{ n: 1 }, { n: 1 }],
    ],
    `has(self.x) | self.x.size() > 0 | self.x.size() > 1 | self.x[0].n > 0 | has(self.x[0].n) | has(self.x[1].n)
    has(self.x[0].n) || !has(self.x[0].n) | self.x[?0].hasValue() | self.x.all(i, i.n > 0) | self.x.exists(i, i.n > 0)
    self.x.exists_one(i, i.n > 0) | self.x.all(i, has(i.n)) | self.x.filter(i, i.n > 0).size() > 0
    self.x.map(i, i.n).size() > 0 | self.x.map(i, has(i.n), i.n).size() > 0 | self.x.map(i, i.n > 0, 1).size() >= 0
    self.x.all(i, self.x.exists_one(j, i.n == j.n))`,
  ],
  maps: [
    { type: 'object', maxProperties: 3, additionalProperties: { ...whole, nullable: true } },
    [{}, { a: 0 }, { a: 1 }, { a: null }, { b: 1 }, { a: 1, b: 0 }, { a: 1, b: 1 }],
    `has(self.x) | has(self.x.a) | 'a' in self.x | self.x.a > 0 | self.x['a'] == 1 | self.x.size() > 1 | self.x.size() > 0
    self.x.all(k, k == 'a') | self.x.exists(k, k == 'a') | self.x.all(k, self.x[k] > 0) | self.x[?'a'].hasValue()`,
  ],
};

const NEAREST = 3;

for (const [name, [x, values, written]] of Object.entries(DOMAINS)) {
  test(name, () => {
    const objects = [undefined]
      .concat(values)
      .flatMap((value) =>
        [undefined, 0, 1, 2].map((y) => JSON.parse(JSON.stringify(widget({ spec: { x: value, y } })))),
      );
    const sources = written.split(/ \| |\n +/).flatMap((rule) => [rule, `!(${rule})`]);
    const rules = sources.map((rule) => {
      const spec = { type: 'object', properties: { x, y: whole }, 'x-kubernetes-validations': [{ rule }] };
      const json = current({ type: 'object', properties: { spec } });
      const { crd, problems } = validateCrd(json);
      assert.equal(problems, [], rule);
      const takes = (body) =>
        !handle(CURRENT_SERVER, crd, undefined, { verb: 'create', version: 'v1', body }).violations;
      return { rule, json, taken: new Set(objects.filter(takes)) };
    });

    const dice = diceFor(1);
    const refuted = (before, after) => [...before.taken].filter((object) => !after.taken.has(object)).length;
    const nearest = (pairs) =>
      sortBy(
        pairs.filter((pair) => refuted(...pair) > 0),
        (pair) => refuted(...pair) + dice.below(100) / 100,
      ).slice(0, NEAREST);
    const pairs = rules.flatMap((rule) => nearest(rules.map((other) => [rule, other])));
    const passed = pairs.filter(
      ([before, after]) => verify(before.json, after.json, { breaking: true }).status !== 'blocked',
    );
    assert.ok(pairs.length > rules.length);
    assert.equal(
      passed.map(([before, after]) => `${before.rule} => ${after.rule}`),
      [],
    );
  });
}

test.run();
