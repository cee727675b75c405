import { current } from './crds.js';

const word = { type: 'string', maxLength: 9 };
const listOf = (items) => ({ type: 'array', maxItems: 5, items });

export function withFields(more, rules, version) {
  const properties = { s: word, n: { type: 'integer' }, namespace: word, words: listOf(word), ...more };
  const spec = { type: 'object', properties, ...(rules && { 'x-kubernetes-validations': [rules] }) };
  return current({ type: 'object', properties: { spec } }, version);
}

const ruled = (rule, more) => withFields({}, { rule, ...more });

/** CRDs that use one feature each, with the first minor release on which they work. */
export const FEATURES = [
  [21, withFields()],
  [25, ruled("self.__namespace__.find('a+') != '' && isURL(self.s) && self.words.isSorted()")],
  [27, ruled('true', { messageExpression: 'self.s' })],
  [28, ruled('true', { reason: 'FieldValueForbidden' })],
  [28, ruled('true', { fieldPath: '.s' })],
  [29, ruled('self.?n.hasValue()')],
  [29, ruled('self.words[?0].hasValue()')],
  [29, ruled('optional.of(1).hasValue()')],
  [29, ruled('quantity(self.s).isInteger()')],
  [30, ruled("strings.quote(self.s) != ''")],
  [29, ruled('self.n < 1.5')],
  [29, ruled("matches(self.s, 'a')")],
  [
    29,
    withFields(
      { modes: { ...listOf({ type: 'string', enum: ['a'] }), maxItems: 500 } },
      { rule: "self.modes.all(m, m.matches('^a+$'))" },
    ),
  ],
  [30, ruled('!oldSelf.hasValue()', { optionalOldSelf: true })],
  [30, ruled("sets.intersects(self.words, ['a'])")],
  [31, withFields({}, undefined, { selectableFields: [{ jsonPath: '.spec.s' }] })],
  [31, ruled('isCIDR(self.s)')],
  [31, ruled('true', { messageExpression: "isIP(self.s) ? 'a' : 'b'" })],
  [32, ruled('!format.uuid().validate(self.s).hasValue()')],
  [32, ruled('has(self.namespace)')],
  [33, ruled("self.words.all(i, w, w != '')")],
  [33, ruled('self.words.first().hasValue()')],
  [34, ruled('semver(self.s).major() > 0')],
  [35, withFields({ name: { type: 'string', format: 'k8s-short-name' } })],
];
