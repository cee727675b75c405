import { validate, verify } from '../../src/index.ts';
import { codes, current, toYaml, widget } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('values as the API server reads them');

const ruled = (rule, more) => ({ 'x-kubernetes-validations': [{ rule, ...more }] });
const withField = (a, more) =>
  current({ type: 'object', properties: { spec: { type: 'object', properties: { a }, ...more } } });
/** JavaScript cannot hold these numbers, so they are quoted until the YAML is made. */
const yamlOf = (...values) => toYaml(...values).replaceAll(/"(\d{16,})"/g, '$1');
const errorsOf = (crd, a) => codes(validate(yamlOf(crd, widget({ spec: { a } }))), 'error');

const [EVEN, ODD, LARGEST, TOO_LARGE] = [
  '9007199254740992',
  '9007199254740993',
  '9223372036854775807',
  '9223372036854775808',
];
const whole = (more) => ({ type: 'integer', ...more });
const formatted = (format, rule) => ({ type: 'string', format, maxLength: 30, ...ruled(rule) });

for (const [name, [schema, accepted, rejected]] of Object.entries({
  'an enum past 2^53': [whole({ enum: [ODD] }), ODD, EVEN],
  'a rule past 2^53': [whole(ruled(`self == ${EVEN}`)), EVEN, ODD],
  'a bound past 2^53': [whole({ maximum: EVEN }), EVEN, ODD],
  'a factor past 2^53': [whole({ multipleOf: 2 }), EVEN, ODD],
  'the largest integer': [whole(ruled(`self <= ${LARGEST}`)), LARGEST, TOO_LARGE],
  'a duration in weeks': [formatted('duration', "self <= duration('720h')"), '2w', '9 weeks'],
  'base64 with a plus': [formatted('byte', 'size(self) == 3'), 'YWJj', '+/+/'],
  'a date-time in lower case': [
    formatted('date-time', 'self.getHours() == 0'),
    '2020-01-01T00:00:00Z',
    '2020-01-01t00:00:00z',
  ],
})) {
  test(name, () =>
    assert.equal(
      [accepted, rejected].map((a) => errorsOf(withField(schema), a)),
      [[], ['invalid-object']],
    ),
  );
}

for (const keyword of ['enum', 'default']) {
  test(`${keyword}: two integers past 2^53 that JavaScript rounds alike`, () => {
    const [odd, even] = [ODD, EVEN].map((value) =>
      yamlOf(withField(whole({ [keyword]: keyword === 'enum' ? [value] : value }))),
    );
    assert.equal(
      [even, odd].map((after) => verify(odd, after, { breaking: true }).status),
      ['blocked', 'verified'],
    );
  });
}

for (const [name, [crd, code]] of Object.entries({
  'a typo in the arguments of format()': [
    withField(whole(), ruled('true', { messageExpression: "'%d'.format([self.b])" })),
    'invalid-crd',
  ],
  'a messageExpression that is not modelled': [
    withField(whole(), ruled('true', { messageExpression: "[?self.?a].size() > 0 ? 'a' : 'b'" })),
    'not-provable',
  ],
  'a rule that cannot be evaluated on a default': [
    withField({ ...formatted('date-time', "self.getHours('Europe/Berlin') == 1"), default: '2020-01-01T00:00:00Z' }),
    'not-provable',
  ],
  'a field name that is not escaped': [
    withField(whole(), { properties: { a__b: whole() }, ...ruled('has(self.a__b)') }),
    'invalid-crd',
  ],
})) {
  test(`${code}: ${name}`, () => assert.equal(codes(validate(crd), 'error'), [code]));
}

test.run();
