import { isSameJson } from '../../json.js';
import { hasJunctors, JUNCTOR_LISTS, type Schema } from '../../kubernetes/schema/schema.js';

// These settle most fields without a search, so a keyword that they leave out is never compared on those fields.

/** Whether the rules for the value itself are written alike. */
export function hasSameValueRules(a: Schema, b: Schema): boolean {
  return (
    a.type === b.type &&
    a.intOrString === b.intOrString &&
    a.format === b.format &&
    a.pattern === b.pattern &&
    a.minimum === b.minimum &&
    a.maximum === b.maximum &&
    a.exclusiveMinimum === b.exclusiveMinimum &&
    a.exclusiveMaximum === b.exclusiveMaximum &&
    a.multipleOf === b.multipleOf &&
    a.minLength === b.minLength &&
    a.maxLength === b.maxLength &&
    a.minItems === b.minItems &&
    a.maxItems === b.maxItems &&
    a.minProperties === b.minProperties &&
    a.maxProperties === b.maxProperties &&
    a.embeddedResource === b.embeddedResource &&
    a.listType === b.listType &&
    (a.nullable === b.nullable || !(a.type ?? a.intOrString)) &&
    (a.additionalProperties === false) === (b.additionalProperties === false) &&
    isSameJson(a.enum, b.enum) &&
    isSameJson(a.required, b.required) &&
    isSameJson(a.listMapKeys, b.listMapKeys) &&
    ((!hasJunctors(a) && !hasJunctors(b)) ||
      [...JUNCTOR_LISTS, 'not'].every((keyword) => isSameJson(a.written[keyword], b.written[keyword])))
  );
}

/** Most fields are scalars that both CRDs declare alike: nothing in them is pruned, and null is refused or dropped. */
export function isSameScalar(a: Schema | undefined, b: Schema | undefined): boolean {
  if (!a || !b || (a.type !== 'string' && a.type !== 'integer' && a.type !== 'boolean')) return false;
  return !a.nullable && a.default === b.default && a.celRules === b.celRules && hasSameValueRules(a, b);
}
