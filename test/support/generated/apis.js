import { current, INT_OR_STRING, XP } from '../crds.js';
import { condition, PATTERNS, ruleFor, RULES } from './rules.js';
import { FORMATTED, KEEPS, NAMES, valueFor } from './values.js';

// v1 CRDs and changes to them. None of it shares code with the verifier.

const EMBEDDED = 'x-kubernetes-embedded-resource';
const LIST_TYPE = 'x-kubernetes-list-type';
const SCALE = { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' };

function scalar(
  dice,
  type = dice.pick('string', 'string', 'string', 'integer', 'integer', 'boolean', 'number', 'other'),
) {
  const { pick, chance, below } = dice;
  const schema = type === 'other' ? { ...pick(INT_OR_STRING, INT_OR_STRING, XP) } : { type };
  if (type === 'string') {
    if (chance(20)) schema.format = pick(...Object.keys(FORMATTED));
    else if (chance(25)) schema.enum = ['a', 'b', ...(chance(50) ? ['ab'] : [])];
    else if (chance(30)) schema.pattern = pick(...PATTERNS);
    schema.maxLength = schema.format ? 40 : pick(3, 8, 40);
  }
  if ((type === 'integer' || type === 'number') && chance(40))
    Object.assign(schema, pick({ minimum: below(2) }, { maximum: 2 + below(3) }));
  if (chance(8)) schema.nullable = true;
  if (chance(12)) schema.default = valueFor(dice, schema);
  return schema;
}

function listSchema(dice, depth) {
  const list = { type: 'array', maxItems: 4 };
  if (dice.chance(20)) return { ...list, [LIST_TYPE]: 'set', items: { type: 'integer' } };
  if (dice.chance(60)) return { ...list, items: anySchema(dice, depth) };
  const items = objectSchema(dice, 0);
  items.properties.a = { type: 'integer' };
  return { ...list, [LIST_TYPE]: 'map', 'x-kubernetes-list-map-keys': ['a'], items: { ...items, required: ['a'] } };
}

function anySchema(dice, depth) {
  const kind =
    depth === 0 ? 'scalar' : dice.pick('scalar', 'scalar', 'scalar', 'object', 'object', 'list', 'list', 'map');
  if (kind === 'list') return listSchema(dice, depth - 1);
  if (kind === 'map') return { type: 'object', maxProperties: 4, additionalProperties: anySchema(dice, depth - 1) };
  if (kind === 'scalar') return scalar(dice);
  const schema = objectSchema(dice, depth - 1);
  if (dice.chance(12)) schema[EMBEDDED] = true;
  else if (schema.required.length === 0 && dice.chance(20)) schema.default = {};
  return schema;
}

function junctor(dice, { properties }) {
  const names = Object.keys(properties);
  const branch = (name) =>
    dice.chance(75)
      ? { required: [name] }
      : { required: [name], properties: { [name]: dice.pick({ minimum: 1 }, { maxLength: 1 }) } };
  return dice.chance(20)
    ? { not: { required: names.slice(0, 2) } }
    : { [dice.pick('oneOf', 'anyOf')]: names.map(branch) };
}

function objectSchema(dice, depth) {
  const names = NAMES.slice(0, 1 + dice.below(3));
  const properties = Object.fromEntries(names.map((name) => [name, anySchema(dice, depth)]));
  const schema = { type: 'object', properties, required: names.filter(() => dice.chance(15)) };
  if (dice.chance(12)) Object.assign(schema, XP);
  if (dice.chance(10)) Object.assign(schema, dice.pick({ maxProperties: 2 }, { minProperties: 1 }));
  if (dice.chance(10)) Object.assign(schema, junctor(dice, schema));
  if (dice.chance(4)) schema['x-kubernetes-map-type'] = 'atomic';
  return schema;
}

/** Each schema at or below this one, and whether an update can find its old value. */
function nodesOf(schema, hasOld = true) {
  const fields = [...Object.values(schema.properties ?? {}), schema.additionalProperties].filter(Boolean);
  const items = schema.items ? nodesOf(schema.items, hasOld && schema[LIST_TYPE] === 'map') : [];
  return [{ schema, hasOld }, ...fields.flatMap((field) => nodesOf(field, hasOld)), ...items];
}

const addRule = (schema, rule) => (schema[RULES] = [...(schema[RULES] ?? []), rule]);
const editRule = (edit) => (dice, schema) => {
  const entry = dice.pick(...(schema[RULES] ?? []));
  if (entry) entry.rule = edit(entry.rule, condition(dice, schema), dice);
};
const onObject = (edit) => (dice, schema, hasOld) => schema.properties && edit(dice, schema, hasOld);
const onString = (edit) => (dice, schema) => schema.type === 'string' && Object.assign(schema, edit(dice));
const onNumber = (edit) => (dice, schema) => /integer|number/.test(schema.type) && Object.assign(schema, edit(dice));

const addField = onObject((dice, schema) => {
  const name = dice.pick('d', 'e');
  if (schema.properties[name]) return;
  const field = dice.chance(70) ? scalar(dice) : anySchema(dice, 1);
  schema.properties[name] = dice.chance(25) ? { ...field, default: valueFor(dice, field) } : field;
  if (dice.chance(10)) schema.required = [...(schema.required ?? []), name];
  if (dice.chance(40)) addRule(schema, { rule: condition(dice, { properties: { [name]: field } }) });
  if (dice.chance(60)) (schema.oneOf ?? schema.anyOf)?.push({ required: [name] });
});

/** Half of the time it leaves the rule where it was too. */
const moveRule = onObject((dice, schema) => {
  const name = dice.pick(...Object.keys(schema.properties));
  const field = schema.properties[name];
  const entry = dice.chance(50) ? field?.[RULES]?.pop() : field?.[RULES]?.[0];
  if (!entry || entry.optionalOldSelf) return;
  const guard = entry.rule.includes('oldSelf') && dice.chance(70) ? `!has(oldSelf.${name}) || ` : '';
  addRule(schema, { rule: `!has(self.${name}) || ${guard}(${entry.rule.replaceAll(/self|oldSelf/g, `$&.${name}`)})` });
});

const EDITS = [
  addField,
  addField,
  addField,
  moveRule,
  moveRule,
  (dice, schema, hasOld) => schema.type && addRule(schema, ruleFor(dice, schema, hasOld)),
  (_dice, schema) => schema[RULES]?.pop(),
  editRule((old, other) => `(${old}) || ${other}`),
  editRule((old, other) => `${other} && (${old})`),
  editRule((old) => old.replace(/ (&&|\|\|) [^()?:]*$/, '')),
  editRule((old) => old.replace(/^([^()?:]*) (&&|\|\|) ([^()?:]*)$/, '$3 $2 $1')),
  editRule((old, _other, dice) => old.replace(/ \d/, ` ${dice.below(5)}`)),
  editRule((old, _other, dice) => old.replace(/&&|\|\|/, dice.pick('&&', '||'))),
  editRule((old, _other, dice) => old.replace(/\.(all|exists|exists_one)\(/, `.${dice.pick('all', 'exists')}(`)),
  editRule((old, _other, dice) =>
    old.replace(/matches\('[^']*'\)/, `matches('${dice.pick(...PATTERNS).replaceAll('$', '$$$$')}')`),
  ),
  onObject((dice, schema) => delete schema.properties[dice.pick(...NAMES)]),
  onObject((dice, schema) => (schema.required = Object.keys(schema.properties).filter(() => dice.chance(20)))),
  onObject((dice, schema) => Object.assign(schema, junctor(dice, schema))),
  onObject((dice, schema) => Object.assign(schema, dice.pick(XP, XP, XP, { [EMBEDDED]: true }, { maxProperties: 3 }))),
  (dice, schema) =>
    delete schema[dice.pick(...Object.keys(schema).filter((key) => !/^(type|properties|items)$/.test(key)))],
  (dice, schema) => delete schema[dice.pick('format', 'nullable', KEEPS, EMBEDDED)],
  onString((dice) => ({ pattern: dice.pick(...PATTERNS) })),
  onString((dice) => dice.pick({ maxLength: dice.pick(2, 3, 8, 9, 50) }, { minLength: 1 })),
  onString((dice) => dice.pick({ format: dice.pick(...Object.keys(FORMATTED)) }, { enum: ['a', 'ab'] }, INT_OR_STRING)),
  onString(() => ({ format: undefined, anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] })),
  onNumber((dice) => ({ [dice.pick('minimum', 'maximum')]: dice.below(10) / 2 })),
  onNumber((dice) => dice.pick({ type: 'number' }, { multipleOf: dice.pick(0.5, 1, 2) }, { enum: [0, 1, 2, 3] })),
  onNumber((dice) => dice.pick({ minimum: 0, exclusiveMinimum: true }, { maximum: 4, exclusiveMaximum: true })),
  (dice, schema) => schema.enum?.push(dice.pick('abc', 'A')),
  (dice, schema) =>
    schema.items &&
    Object.assign(schema, dice.pick({ maxItems: dice.pick(2, 5) }, { minItems: 1 }, { [LIST_TYPE]: 'set' })),
  (_dice, schema) => (schema.nullable = true),
  (_dice, schema) => (schema.nullable = true),
  (dice, schema) => (schema.default = valueFor(dice, schema)),
];

/** Makes an edit that changes something. With the same seed, another version gets the same. */
function editOnce(diceFor, root, seed) {
  const was = JSON.stringify(root);
  const dice = diceFor(seed);
  for (let tries = 0; tries < 40 && JSON.stringify(root) === was; tries++) {
    const { schema, hasOld } = dice.pick(...nodesOf(root).slice(dice.chance(10) ? 0 : 1));
    dice.pick(...EDITS)(dice, schema, hasOld);
  }
}

const rootOf = (version) => version.schema.openAPIV3Schema;

/** A CRD that the API server may well reject. */
export function apiFor(diceFor, seed) {
  const dice = diceFor(seed);
  const root = { type: 'object', properties: { spec: objectSchema(dice, 2), status: objectSchema(dice, 1) } };
  const subresources = { ...(dice.chance(50) && { status: {} }), ...(dice.chance(20) && { scale: { ...SCALE } }) };
  if (subresources.scale)
    for (const part of Object.values(root.properties)) part.properties.a = scalar(dice, 'integer');
  if (dice.chance(15)) root.properties.status.default = valueFor(dice, root.properties.status);
  for (const { schema, hasOld } of nodesOf(root)) {
    if (schema.type && dice.chance(schema === root ? 8 : 22)) addRule(schema, ruleFor(dice, schema, hasOld));
  }

  const versions = dice.times(1, 3, (index) => ({
    name: `v${index + 1}`,
    served: index === 0 || dice.chance(90),
    storage: false,
    subresources,
    schema: { openAPIV3Schema: root },
  }));
  const crd = JSON.parse(JSON.stringify(current(root, {}, { versions })));
  for (const version of crd.spec.versions.slice(1))
    dice.times(0, 3, () => editOnce(diceFor, rootOf(version), dice.below(999_999)));
  dice.pick(...crd.spec.versions).storage = true;
  return JSON.parse(JSON.stringify(crd));
}

/** The CRD after a change or two: to one schema, to all, or to its versions and subresources. */
export function changed(diceFor, before, seed) {
  const dice = diceFor(seed + 1);
  const after = structuredClone(before);
  const { versions } = after.spec;
  const editAll = (some, same = dice.below(999_999)) =>
    some.forEach((version) => editOnce(diceFor, rootOf(version), same));
  const store = (chosen) => versions.forEach((version) => (version.storage = version === chosen));
  const addVersion = () => {
    const added = {
      ...structuredClone(dice.pick(...versions)),
      name: `v${versions.length + 1}`,
      served: true,
      storage: false,
    };
    versions.push(added);
    dice.times(0, 2, () => editAll([added]));
    if (dice.chance(40)) store(added);
  };
  const ofDefinition = [
    addVersion,
    addVersion,
    () => store(dice.pick(...versions)),
    () => (dice.pick(...versions).served = true),
    () =>
      (dice.pick(...versions).subresources.scale = {
        ...SCALE,
        ...(dice.chance(50) && { labelSelectorPath: '.spec.b' }),
      }),
  ];
  dice.times(1, 2, () =>
    dice.chance(20) ? dice.pick(...ofDefinition)() : editAll(dice.chance(50) ? versions : [dice.pick(...versions)]),
  );
  return JSON.parse(JSON.stringify(after));
}
