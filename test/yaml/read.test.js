import { migrate } from '../../src/index.ts';
import { writeScalar } from '../../src/yaml/scalars.ts';
import { beta, fromYaml, toYaml } from '../support/crds.js';
import { SCALARS } from '../support/scalars.js';
import { assert, suite } from '../support/suite.js';

const test = suite('reading as kubectl does');

test('plain and tagged scalars', () => {
  for (const [text, value] of SCALARS) assert.equal(fromYaml(`a: ${text}\n`), [{ a: value }], text);
});

test('keys are resolved, then written as strings', () => {
  assert.equal(fromYaml('y: 1\n0x10: 2\n"<<": 3\n'), [{ true: 1, 16: 2, '<<': 3 }]);
});

test('the last duplicate wins, and << overrides what stands before it', () => {
  const [{ first, second }] = fromYaml(
    'base: &b {a: 1, b: 1}\nfirst: {a: 2, <<: *b, b: 2}\nsecond: {<<: [{a: 3}, *b], c: 1, c: 2}\n',
  );
  assert.equal(first, { a: 1, b: 2 });
  assert.equal(second, { a: 3, b: 1, c: 2 });
});

test('__proto__ is an ordinary key', () => {
  const [value] = fromYaml('__proto__: {polluted: true}\n');
  assert.is(JSON.stringify(value), '{"__proto__":{"polluted":true}}');
  assert.is(value.polluted, undefined);
});

test('a block scalar at the end of a file gets its line end', () => {
  assert.equal(fromYaml('a: |\n  text'), [{ a: 'text\n' }]);
});

test('markers, empty documents, directives and marks between files', () => {
  assert.equal(fromYaml('\uFEFF%YAML 1.1\n--- # one\na: 1\n...\n---\n---\n# none\n---\n\uFEFFb: 2'), [
    { a: 1 },
    { b: 2 },
  ]);
});

test('what kubectl takes against the specification', () => {
  for (const [text, value] of [
    ["k:\n  a: 'one\n  two\n\nthree'\n  b: 1\n", { k: { a: 'one two\nthree', b: 1 } }],
    ['k:\n  a: "one \\\n  two"\n', { k: { a: 'one two' } }],
    ['k:\n  a: [\n  x\n  z, # [\n{b: c}\n]\n', { k: { a: ['x z', { b: 'c' }] } }],
    ['a: "x"# c\nb: |-# c\n  "text\n# c\nc: [x]#c\n', { a: 'x', b: '"text', c: ['x'] }],
    [String.raw`a: "it\'s \\'"`, { a: "it's \\'" }],
    ['a: [-, +, -]\n', { a: ['-', '+', '-'] }],
    ['a: [http:, https:]\n', { a: ['http:', 'https:'] }],
    ['k:\n  a:\t{b:\tc,\td: e}\n', { k: { a: { b: 'c', d: 'e' } } }],
  ]) {
    assert.equal(fromYaml(text), [value], text);
    assert.equal(fromYaml(text.replaceAll('\n', '\r\n')), [value], text);
  }
});

test('line breaks are those of YAML 1.1, except in JSON', () => {
  for (const [text, value] of [
    ['a: |\n  x\u2028  y\u0085  z\n', { a: 'x\u2028y\nz\n' }],
    ["a: 'x \u2029  y\u0085z'\n", { a: 'x\u2029y z' }],
    ['a: "x\\\n\n  y"\n', { a: 'x\ny' }],
    ['a: x # comment\u2028b: z\n', { a: 'x', b: 'z' }],
    ['{"a": "x \u2028 y"}', { a: 'x \u2028 y' }],
  ])
    assert.equal(fromYaml(text), [value], text);
});

test('a block that kubectl wrote with U+2028 in it keeps its indentation when it moves', () => {
  const head = toYaml(beta({})).replace(/ {2}validation:[^]*/, '');
  const input = `${head}  validation:\n    openAPIV3Schema:\n      description: |\n        one\u2028        two\n`;
  assert.match(migrate(input).text, `description: |\n          one\u2028          two\n`);
});

test('JSON values follow each other with any white space between', () => {
  assert.equal(fromYaml('{"a": "}{"}{"b": 1} {"c": 1}\n\n  {\n"d": 1}'), [{ a: '}{' }, { b: 1 }, { c: 1 }, { d: 1 }]);
});

test('text that continues left of its key reads the same after its block has moved', () => {
  const head = toYaml(beta({})).replace(/ {2}validation:[^]*/, '');
  const input = `${head}  validation:\n    openAPIV3Schema:\n      description: 'one\n      two\n  three\nfour'\n`;
  const [crd] = fromYaml(migrate(input).text);
  assert.is(crd.spec.versions[0].schema.openAPIV3Schema.description, 'one two three four');
});

for (const [text, line, cause] of [
  ['a: "one\nb: 1\nc: "two"\n', 1, /quote that opens here/],
  ['a: 1\n"b\nc": 2\n', 2, /quote that opens here/],
  ['a: 1\nb: [1, 2\nc: 3\n', 3, /flow|indent/i],
  ['a:\n\tb: 1\n', 2, /tab/],
  ['a: 1\n---\nb: *missing\n', 3, /no complete anchor/],
  ['a: &a [*a]\n', 1, /no complete anchor/],
  ['a: 1\nb: "x\\/y"\n', 2, /the escape/],
  ['a: "\\ud83d\\ude00"\n', 1, /surrogate/],
  ['a:\n  b: [http://x/y?z]\n', 2, /in brackets/],
  ['a: {b: [c, :d]}\n', 1, /in brackets/],
  ['a: &b.c 1\n', 1, /in an anchor/],
  ['a: 1\nb: .inf\n', 2, /no JSON form/],
  ['a: 1\n[b]: 2\n', 2, /key must be/],
  ['a: 1\n--- {b: 2}\n', 2, /only a comment/],
  ['a: 1\rb: 2\r', 1, /carriage return/],
  ['```yaml\na: 1\n```\n', 1, /Markdown fence/],
  ['a: 1\nb:\u00A02\nc: 3\n', 3, /no-break space/],
  ['a: >\n  x\u2028  y\n', 2, /line separator/],
  ['a: {<<: 1}\n', 1, /<< takes/],
  ['a: "{{ .x }}"\nb: [\n', 2, /end|flow/i],
]) {
  test(`${JSON.stringify(text)} is rejected with its line and cause`, () => {
    const { status, findings } = migrate(text);
    assert.equal([status, findings[0].code, findings[0].line], ['blocked', 'unreadable', line]);
    assert.match(findings[0].message, cause);
  });
}

test('any text that is written stays that text', () => {
  const texts = [
    ...SCALARS.map(([text]) => text),
    'a: b',
    '- a',
    '#a',
    'a #b',
    '*a',
    '&a',
    '!a',
    '<<',
    "it's",
    '"',
    ' a ',
    'a\nb: c',
    'a,b]',
    '\u001B[0m',
    '\u2028',
    '---',
    'é',
  ];
  for (const text of texts) {
    for (const quote of ['', '"', "'"]) {
      const written = `a: ${writeScalar(text, quote, false)}\nb: [${writeScalar(text, quote, true)}]\n${writeScalar(`k${text}`, quote, false)}: 1\n`;
      assert.equal(fromYaml(written), [{ a: text, b: [text], [`k${text}`]: 1 }], written);
    }
  }
});

test.run();
