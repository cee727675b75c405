import { isSameJson, type Json } from '../../json.js';
import { keyOf } from '../../kubernetes/cel/expression.js';
import { rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { isLater, laterChecksOf } from '../../kubernetes/schema/later-formats.js';
import { RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { exactly, Schema, type Keyword } from '../../kubernetes/schema/schema.js';
import { KEYWORDS, type Check } from '../../kubernetes/schema/validate-value.js';

/** The steps of a request. A keyword affects `rules` if it changes what a CEL rule sees of the value. */
export type Stage = 'pruning' | 'defaulting' | 'validation' | 'rules' | 'apply';

interface Effects {
  stages: readonly [Stage, ...Stage[]];
  /** The other keywords that its check reads. */
  qualifiers?: readonly Keyword[];
  /** Whether its check reads fields or items, so that whatever changes those reopens it. */
  looksInside?: true;
  /** The only fields that it reads, where it has such. */
  reads?: (schema: Schema, check: Check) => readonly string[] | undefined;
  /** Whether an update is rejected for it even where it leaves the value as it was. */
  isNeverRatcheted?: true;
}

const OF_THE_VALUE: Effects = { stages: ['validation'] };
const OF_ITS_PARTS: Effects = { stages: ['validation'], looksInside: true };

/** What a difference in each keyword can affect. */
export const EFFECTS: Record<Keyword, Effects> = {
  type: { stages: ['validation', 'rules', 'apply'], qualifiers: ['nullable', 'format', 'intOrString'] },
  intOrString: { stages: ['validation', 'rules', 'apply'], qualifiers: ['nullable'] },
  format: { stages: ['validation', 'rules'], qualifiers: ['type', 'intOrString'] },
  nullable: { stages: ['pruning', 'defaulting', 'validation'] },
  default: { stages: ['defaulting'] },
  enum: OF_ITS_PARTS,
  minimum: { stages: ['validation'], qualifiers: ['exclusiveMinimum'] },
  maximum: { stages: ['validation'], qualifiers: ['exclusiveMaximum'] },
  exclusiveMinimum: OF_THE_VALUE,
  exclusiveMaximum: OF_THE_VALUE,
  multipleOf: OF_THE_VALUE,
  minLength: OF_THE_VALUE,
  maxLength: OF_THE_VALUE,
  pattern: OF_THE_VALUE,
  minItems: OF_THE_VALUE,
  maxItems: OF_THE_VALUE,
  items: { stages: ['pruning'] },
  minProperties: OF_ITS_PARTS,
  maxProperties: OF_ITS_PARTS,
  required: { ...OF_ITS_PARTS, reads: (_schema, { name = '' }) => [name] },
  properties: { stages: ['pruning', 'apply'] },
  additionalProperties: { stages: ['pruning', 'validation', 'apply'], qualifiers: ['properties'], looksInside: true },
  allOf: OF_ITS_PARTS,
  anyOf: OF_ITS_PARTS,
  oneOf: OF_ITS_PARTS,
  not: OF_ITS_PARTS,
  preserveUnknown: { stages: ['pruning'] },
  embeddedResource: {
    stages: ['pruning', 'validation', 'rules', 'apply'],
    looksInside: true,
    reads: () => RESOURCE_FIELDS,
    isNeverRatcheted: true,
  },
  listType: {
    stages: ['validation', 'rules', 'apply'],
    qualifiers: ['listMapKeys'],
    looksInside: true,
    reads: ({ listMapKeys }) => listMapKeys,
    isNeverRatcheted: true,
  },
  listMapKeys: { stages: ['validation', 'rules', 'apply'] },
  mapType: { stages: ['apply'] },
  celRules: OF_THE_VALUE,
};

export function differsIn(stage: Stage, a: Schema, b: Schema): boolean {
  return KEYWORDS.some((keyword) => EFFECTS[keyword].stages.includes(stage) && !isSame(a[keyword], b[keyword]));
}

const compared = new WeakMap<Schema, Map<Schema, boolean>>();

/** In every keyword, all the way down. */
export function isSameSchema(a: Schema | undefined, b: Schema | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  const compare = (): boolean => KEYWORDS.every((keyword) => isSameKeyword(a, b, keyword));
  if (!a.properties) return compare();
  const answers = compared.get(a) ?? new Map<Schema, boolean>();
  const answer = answers.get(b) ?? compare();
  compared.set(a, answers.set(b, answer));
  return answer;
}

export function isSameKeyword(a: Schema, b: Schema, keyword: Keyword): boolean {
  if (keyword !== 'enum' && keyword !== 'default') return isSame(a[keyword], b[keyword]);
  return isSame(exactly(a, keyword), exactly(b, keyword));
}

function isSame(a: Schema[Keyword] | Json, b: Schema[Keyword] | Json): boolean {
  if (a === b) return true;
  if (a instanceof Schema || b instanceof Schema)
    return a instanceof Schema && b instanceof Schema && isSameSchema(a, b);
  if (a instanceof Map && b instanceof Map)
    return a.size === b.size && [...a].every(([name, inner]) => isSameSchema(inner, b.get(name)));
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  return isSameJson(a as Json, b as Json);
}

const requiredBySchema = new WeakMap<Schema, ReadonlySet<string>>();

export function isRequired(schema: Schema | undefined, name: string): boolean {
  if (!schema?.required) return false;
  const names = requiredBySchema.get(schema) ?? new Set(schema.required);
  requiredBySchema.set(schema, names);
  return names.has(name);
}

/** Whether `other` makes the exact check that `schema` makes. */
export function hasSameCheck(other: Schema | undefined, schema: Schema, check: Check): boolean {
  const { keyword, name } = check;
  if (isLater(check)) return laterChecksOf(other).some(({ message }) => message === check.message);
  if (name !== undefined) return isRequired(other, name);
  const { qualifiers = [] } = EFFECTS[keyword];
  return other !== undefined && [keyword, ...qualifiers].every((each) => isSameKeyword(other, schema, each));
}

export function hasSameRule(schema: Schema | undefined, rule: Rule): boolean {
  return rulesOf(schema).some((other) => identityOfRule(other) === identityOfRule(rule));
}

/** Equal for two rules that are the same but for their spelling and their messages. */
export function identityOfRule({ compiled, source, hasOptionalOldSelf }: Rule): string {
  return compiled.expression ? keyOf(compiled.expression) : `${hasOptionalOldSelf} ${source.trim()}`;
}
