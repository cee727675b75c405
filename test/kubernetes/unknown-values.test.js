import { impactPaths, validate, verify } from '../../src/index.ts';
import { codes, current, toYaml, widget, withSpec } from '../support/crds.js';
import { scratch } from '../support/files.js';
import { binWith, inDirectory } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';

const test = suite('a value that is filled in later');

const INTEGER = { type: 'integer', maximum: 5 };
const NAME = { type: 'string', pattern: '^[a-z.]+$' };
const having = (properties, ...rules) => ({
  type: 'object',
  properties,
  ...(rules.length > 0 && { 'x-kubernetes-validations': rules.map((rule) => ({ rule })) }),
});
const listOf = (items, rule) => having({ a: { type: 'array', maxItems: 9, items } }, rule);
const CIPHERTEXT = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:int]';
const SOPS = { sops: { mac: CIPHERTEXT } };

/** The schema of the spec, the spec, the fields at fault, how many values are unknown, and more for the root. */
for (const [name, [schema, spec, faults, unknown, root]] of Object.entries({
  'a variable may be of any type': [INTEGER, '${SIZE}', [], 1],
  'a string with a variable in it is unknown': [NAME, 'app.${DOMAIN}', [], 1],
  'a default is the value': [INTEGER, '${SIZE:=9}', ['.spec'], 0],
  'a default that fits passes': [having({ a: INTEGER, b: NAME }), { a: '${A:-3}', b: 'app.${B:=x}' }, [], 0],
  'a number as the default of a string depends on its quotes': [NAME, '${PORT:=80}', [], 1],
  'an escaped variable is text': [NAME, '$${A}', ['.spec'], 0],
  'so is the variable of a container': [NAME, '$(A)', ['.spec'], 0],
  'and any in an export': [NAME, '${A}', ['.spec'], 0, { metadata: { name: 'a', uid: 'a' } }],
  'and any that Flux is told to leave': [
    NAME,
    '${A}',
    ['.spec'],
    0,
    { metadata: { name: 'a', labels: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } } },
  ],
  'a name and a label may be unknown': [INTEGER, 1, [], 2, { metadata: { name: 'a-${ENV}', labels: { a: '${B}' } } }],
  'ciphertext is unknown': [INTEGER, CIPHERTEXT, [], 1, SOPS],
  'without SOPS it is text': [INTEGER, CIPHERTEXT, ['.spec'], 0],
  'the fields beside it are checked': [
    having({ a: INTEGER, b: INTEGER }),
    { a: '${A}', b: 9, c: '${C}' },
    ['.spec.b', '.spec.c'],
    2,
  ],
  'a rule that reads it is skipped': [having({ a: INTEGER }, 'self.a == 1'), { a: '${A}' }, [], 1],
  'a rule that reads another field runs': [
    having({ a: INTEGER, b: INTEGER }, 'self.b == 1'),
    { a: '${A}', b: 2 },
    ['.spec'],
    1,
  ],
  'has() does not read it': [having({ a: INTEGER }, '!has(self.a)'), { a: '${A}' }, ['.spec'], 1],
  'nor does size()': [listOf(INTEGER, 'size(self.a) > 2'), { a: [1, '${A}'] }, ['.spec'], 1],
  'an item that fails decides all()': [listOf(INTEGER, 'self.a.all(x, x > 1)'), { a: ['${A}', 1] }, ['.spec'], 1],
  'an unknown item may be the one that exists': [
    listOf(INTEGER, 'self.a.exists(x, x == 2) && 2 in self.a && self.a[0] == 2'),
    { a: ['${A}', 1] },
    [],
    1,
  ],
  'a oneOf that reads it is skipped': [
    { ...having({ a: NAME }), oneOf: [{ properties: { a: { enum: ['x'] } } }, { properties: { a: { enum: ['z'] } } }] },
    { a: '${A}' },
    [],
    1,
  ],
  'a oneOf that only asks for fields runs': [
    { ...having({ a: NAME, b: NAME }), oneOf: [{ required: ['a'] }, { required: ['b'] }] },
    { a: '${A}', b: 'b' },
    ['.spec'],
    1,
  ],
})) {
  test(name, () => {
    const { findings, unknownValues } = validate(widget({ spec, ...root }), {
      crds: current({ type: 'object', properties: { spec: schema } }),
    });
    assert.equal([findings.map(({ field }) => field).toSorted(), unknownValues], [faults, unknown]);
  });
}

const [WIDE, NARROW] = [{ type: 'integer' }, INTEGER].map((size) => current(withSpec(having({ size }))));
const UNKNOWN = widget({ spec: { size: '${SIZE}' } });

test('a sample with one is not invalid', () => {
  assert.equal(codes(verify(WIDE, WIDE, { samples: [UNKNOWN] })), []);
});

test('impact is undecided where a new check would read it', async () => {
  const cwd = scratch({ wide: toYaml(WIDE), narrow: toYaml(NARROW), objects: toYaml(UNKNOWN) });
  const fatesUnder = async (next) =>
    (await inDirectory(cwd, binWith(), () => impactPaths(['wide', next], { objects: ['objects'] }))).objects;
  assert.equal([(await fatesUnder('wide')).unaffected, (await fatesUnder('narrow')).undecided], [1, 1]);
});

test('braces in a pattern or a default of a CRD are meant', () => {
  assert.is(validate(current(withSpec({ type: 'string', maxLength: 3, default: '{{ .Name }}' }))).status, 'blocked');
  assert.is(validate(current(withSpec({ type: 'string', maxLength: 3, default: '${NAME}' }))).status, 'verified');
});

test.run();
