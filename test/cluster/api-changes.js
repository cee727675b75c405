import { current, INT_OR_STRING, XP } from '../support/crds.js';

// A v1 CRD, a change to it, and objects to try on both. None of it shares code with the verifier's own search.

const RULES = 'x-kubernetes-validations';
const NAMES = ['a', 'b', 'c', 'd'];
const WORDS = ['', 'a', 'b', 'ab', 'abc', 'A', 'a-b', '12', 'x/y', 'abcdefg'];
const PATTERNS = ['^[a-z]+$', '^[a-z]*$', '^[a-c]+$', '^[-a-z]+$', '^a', 'b', '^(a|ab)$', '(?i)^[a-z]*$', '^.{0,3}$'];

function scalar({ pick, chance, below }) {
  const type = pick('string', 'string', 'integer', 'integer', 'boolean', 'number', undefined);
  if (!type) return { ...INT_OR_STRING };
  const schema = { type };
  if (type === 'string') {
    schema.maxLength = pick(3, 8);
    if (chance(25)) schema.enum = ['a', 'b', ...(chance(50) ? ['ab'] : [])];
    else if (chance(30)) schema.pattern = pick(...PATTERNS);
  }
  if (type === 'integer' && chance(50)) schema[pick('minimum', 'maximum')] = below(4);
  if (chance(8)) schema.nullable = true;
  return schema;
}

function anySchema(dice, depth) {
  const kind = depth === 0 ? 'scalar' : dice.pick('scalar', 'scalar', 'scalar', 'object', 'list', 'map');
  if (kind === 'object') return objectSchema(dice, depth - 1);
  if (kind === 'list') return { type: 'array', maxItems: 4, items: anySchema(dice, depth - 1) };
  return kind === 'map' ? { type: 'object', maxProperties: 4, additionalProperties: scalar(dice) } : scalar(dice);
}

function objectSchema(dice, depth) {
  const names = NAMES.slice(0, 1 + dice.below(3));
  const properties = Object.fromEntries(names.map((name) => [name, anySchema(dice, depth)]));
  const schema = { type: 'object', properties, required: names.filter(() => dice.chance(25)) };
  if (dice.chance(10)) Object.assign(schema, XP);
  if (dice.chance(8)) schema.maxProperties = 2;
  if (dice.chance(8)) schema[dice.pick('oneOf', 'anyOf')] = names.map((name) => ({ required: [name] }));
  return schema;
}

function atom(dice, schema, self, depth) {
  const { pick, below } = dice;
  const compared = (term) => `${term} ${pick('<', '<=', '>', '>=', '==', '!=')} ${below(4)}`;
  if (schema.properties) {
    const name = pick(...Object.keys(schema.properties));
    const inner = atom(dice, schema.properties[name], `${self}.${name}`, depth);
    const has = `has(${self}.${name})`;
    return pick(
      has,
      `!${has}`,
      inner,
      `(!${has} || ${inner})`,
      `(${has} ? ${inner} : true)`,
      `${self}.?${name}.hasValue()`,
    );
  }
  if (schema.items) {
    const each = `i${depth}, ${atom(dice, schema.items, `i${depth}`, depth + 1)}`;
    return pick(
      `${self}.all(${each})`,
      `${self}.all(${each})`,
      `!${self}.exists(${each})`,
      `${self}.exists(${each})`,
      compared(`${self}.filter(${each}).size()`),
      compared(`size(${self})`),
    );
  }
  if (schema.type === 'object') return pick(compared(`size(${self})`), `!('a' in ${self})`);
  if (schema.type === 'boolean') return pick(self, `!${self}`);
  if (schema.type === 'integer') return compared(self);
  if (schema.type === 'number') return `${self} ${pick('<', '>=')} ${below(4)}.5`;
  if (schema.type !== 'string') return pick(`type(${self}) == int`, `${self} != 'a'`, `${self} < 3`);
  const word = `'${pick(...WORDS)}'`;
  return pick(
    `${self} == ${word}`,
    `${self} != ${word}`,
    `${self} in ['a', ${word}]`,
    `!${self}.startsWith(${word})`,
    `${self}.matches('${pick(...PATTERNS)}')`,
    compared(`${self}.size()`),
  );
}

function rule(dice, schema) {
  const some = (self = 'self') => atom(dice, schema, self, 0);
  const forms = [some, () => `${some()} || ${some()}`, () => `${some()} && ${some()}`];
  const transitions = [() => 'self == oldSelf', () => `${some('oldSelf')} || ${some()}`];
  return { rule: dice.pick(...forms, ...forms, ...transitions)() };
}

function nodesOf(schema) {
  const below = [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties];
  return [schema, ...below.filter(Boolean).flatMap(nodesOf)];
}

function editRule(dice, schema, edit) {
  const entry = dice.pick(...(schema[RULES] ?? [undefined]));
  if (entry) entry.rule = edit(entry.rule, atom(dice, schema, 'self', 0));
}

const CHANGES = [
  (dice, schema) => (schema[RULES] = [...(schema[RULES] ?? []), rule(dice, schema)]),
  (_dice, schema) => schema[RULES]?.pop(),
  (dice, schema) => editRule(dice, schema, (old, other) => `(${old}) || ${other}`),
  (dice, schema) => editRule(dice, schema, (old, other) => `${other} && (${old})`),
  (dice, schema) => editRule(dice, schema, (old) => old.replace(/ (&&|\|\|) [^()]*$/, '')),
  (dice, schema) => editRule(dice, schema, (old) => old.replaceAll("'", '"').replaceAll('i0', 'item')),
  (dice, schema) => editRule(dice, schema, (old) => old.replace(/ \d/, ` ${dice.below(5)}`)),
  (dice, schema) => editRule(dice, schema, (old) => old.replace(/&&|\|\|/, dice.pick('&&', '||'))),
  (dice, schema) => {
    if (!schema.properties) return;
    const field = scalar(dice);
    schema.properties.e = dice.chance(30) ? { ...field, default: valueFor(dice, field) } : field;
    if (dice.chance(20)) schema.required.push('e');
    const added = atom(dice, { properties: { e: field } }, 'self', 0);
    if (dice.chance(70)) schema[RULES] = [...(schema[RULES] ?? []), { rule: added }];
  },
  (dice, schema) => delete schema.properties?.[dice.pick(...NAMES)],
  (dice, schema) => schema.required && (schema.required = Object.keys(schema.properties).filter(() => dice.chance(20))),
  (dice, schema) =>
    delete schema[dice.pick('enum', 'pattern', 'minimum', 'maximum', 'nullable', 'oneOf', 'anyOf', ...Object.keys(XP))],
  (dice, schema) => schema.type === 'string' && (schema.pattern = dice.pick(...PATTERNS)),
  (dice, schema) => schema.type === 'string' && (schema.maxLength = dice.pick(2, 3, 8, 9)),
  (dice, schema) => schema.enum?.push(dice.pick('abc', 'A')),
  (dice, schema) => schema.type === 'integer' && (schema[dice.pick('minimum', 'maximum')] = dice.below(5)),
  (_dice, schema) => schema.type === 'integer' && (schema.type = 'number'),
  (dice, schema) => schema.items && (schema.maxItems = dice.pick(2, 5)),
  (_dice, schema) => (schema.nullable = true),
  (dice, schema) => !schema.properties && (schema.default = valueFor(dice, schema)),
];

/** Either CRD may be one that a server refuses. */
export function changedApi(dice) {
  const spec = objectSchema(dice, 2);
  for (const node of nodesOf(spec)) if (dice.chance(35)) node[RULES] = [rule(dice, node)];
  const changed = structuredClone(spec);
  const wanted = 1 + dice.below(2);
  for (let made = 0, tries = 0; made < wanted && tries < 40; tries++) {
    const was = JSON.stringify(changed);
    const nodes = nodesOf(changed).filter(({ properties }) => !properties || Object.keys(properties).length > 0);
    if (nodes.length > 0) dice.pick(...CHANGES)(dice, dice.pick(...nodes));
    made += Number(JSON.stringify(changed) !== was);
  }
  const [before, after] = [spec, changed].map((each) => current({ type: 'object', properties: { spec: each } }));
  return { before, after, spec };
}

/** Mostly one that the schema takes. It has no field that the schema would prune. */
export function valueFor(dice, schema) {
  const { pick, chance, below, times } = dice;
  if (schema.nullable && chance(15)) return null;
  if (schema.enum) return pick(...schema.enum);
  if (schema.items) return times(0, 4, () => valueFor(dice, schema.items));
  if (schema.additionalProperties)
    return Object.fromEntries(times(0, 4, (index) => [NAMES[index], valueFor(dice, schema.additionalProperties)]));
  if (schema.properties) {
    const names = Object.keys(schema.properties).filter((name) => schema.required.includes(name) || chance(55));
    const unknown = Object.keys(XP)[0] in schema && chance(30) ? [['e', pick(1, 'a', { x: 1 })]] : [];
    return Object.fromEntries([...names.map((name) => [name, valueFor(dice, schema.properties[name])]), ...unknown]);
  }
  if (schema.type === 'boolean') return chance(50);
  if (schema.type === 'number') return below(12) / 2 - 1;
  return schema.type === 'string' || (!schema.type && chance(50)) ? pick(...WORDS) : below(7) - 1;
}
