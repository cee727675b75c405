import { FORMATTED, WORDS } from './values.js';

export const RULES = 'x-kubernetes-validations';
export const PATTERNS = [
  '^[a-z]+$',
  '^[a-z]*$',
  '^[a-c]+$',
  '^[-a-z]+$',
  '^a',
  'b',
  '^(a|ab)$',
  '(?i)^[a-z]*$',
  '^.{0,3}$',
];

const operator = (dice) => dice.pick('<', '<=', '>', '>=', '==', '!=');
const compared = (dice, term) => `${term} ${operator(dice)} ${dice.below(4)}`;

/** A condition on `self`, which has that schema. */
export function condition(dice, schema, self = 'self', depth = 0) {
  const { pick, below } = dice;
  if (schema['x-kubernetes-int-or-string']) return pick(`type(${self}) == int`, `${self} != 'a'`, `${self} < 3`);
  if (schema.properties) return onObject(dice, schema, self, depth);
  if (schema.items) return onList(dice, schema, self, depth);
  if (schema.additionalProperties) {
    const value = condition(dice, schema.additionalProperties, `${self}[k${depth}]`, depth + 1);
    return pick(
      compared(dice, `size(${self})`),
      `!('a' in ${self})`,
      `${self}.all(k${depth}, ${value})`,
      `${self}.all(k${depth}, k${depth} != 'c')`,
    );
  }
  if (schema.type === 'boolean') return pick(self, `!${self}`);
  if (schema.type === 'integer')
    return compared(dice, pick(self, self, self, `${self} + 1`, `6 / ${self}`, `${self} % 2`));
  if (schema.type === 'number') return `${self} ${pick('<', '>=')} ${below(4)}.5`;
  return schema.type === 'string' ? onString(dice, schema, self) : 'true';
}

function onObject(dice, { properties }, self, depth) {
  const names = Object.keys(properties).filter((name) => properties[name].type !== undefined && name !== 'metadata');
  if (names.length === 0) return 'true';
  const [name, other] = [dice.pick(...names), dice.pick(...names)];
  const inner = condition(dice, properties[name], `${self}.${name}`, depth);
  const has = `has(${self}.${name})`;
  const each = names.map((one) => `has(${self}.${one})`);
  const areIntegers = properties[name].type === 'integer' && properties[other].type === 'integer';
  return dice.pick(
    has,
    `!${has}`,
    inner,
    `(!${has} || ${inner})`,
    `(!${has} || ${inner})`,
    `(${has} ? ${inner} : true)`,
    `${self}.?${name}.hasValue()`,
    `[${each}].filter(set, set).size() <= ${1 + dice.below(2)}`,
    areIntegers
      ? `${self}.?${name}.orValue(0) ${operator(dice)} ${self}.?${other}.orValue(2)`
      : `${has} == has(${self}.${other})`,
  );
}

function onList(dice, { items }, self, depth) {
  const each = `i${depth}, ${condition(dice, items, `i${depth}`, depth + 1)}`;
  const key = items.properties?.a ? '.a' : '';
  return dice.pick(
    `${self}.all(${each})`,
    `${self}.all(${each})`,
    `!${self}.exists(${each})`,
    `${self}.exists(${each})`,
    `!${self}.exists_one(${each})`,
    `${self}.all(x, ${self}.exists_one(y, x${key} == y${key}))`,
    `(size(${self}) == 0 || ${condition(dice, items, `${self}[0]`, depth + 1)})`,
    compared(dice, `${self}.filter(${each}).size()`),
    compared(dice, `size(${self})`),
  );
}

function onString(dice, { format }, self) {
  const { pick } = dice;
  if (format === 'duration') return `${self} ${operator(dice)} duration('${pick(...FORMATTED.duration)}')`;
  if (format === 'date-time') return `${self} ${operator(dice)} timestamp('${pick(...FORMATTED[format].slice(0, 3))}')`;
  const word = `'${pick(...WORDS)}'`;
  if (format === 'byte') return compared(dice, `size(${self})`);
  return pick(
    `${self} ${operator(dice)} ${word}`,
    `${self} != ${word}`,
    `${self} in ['a', ${word}]`,
    `!${self}.${pick('startsWith', 'endsWith', 'contains')}(${word})`,
    `${self}.matches('${pick(...PATTERNS)}')`,
    `${self}.lowerAscii() == ${self}`,
    `(!isQuantity(${self}) || quantity(${self}).isLessThan(quantity('${pick('10', '20')}')))`,
    compared(dice, `${self}.size()`),
  );
}

export function ruleFor(dice, schema, mayBeTransition) {
  const some = (self) => condition(dice, schema, self);
  const plain = [
    () => some(),
    () => `${some()} || ${some()}`,
    () => `${some()} || ${some()}`,
    () => `${some()} && ${some()}`,
  ];
  if (!mayBeTransition || dice.chance(65)) return { rule: dice.pick(...plain)() };
  if (dice.chance(20))
    return { rule: `oldSelf.hasValue() ? ${some('oldSelf.value()')} || ${some()} : ${some()}`, optionalOldSelf: true };
  return { rule: dice.pick('self == oldSelf', 'self == oldSelf', `${some('oldSelf')} || ${some()}`) };
}
