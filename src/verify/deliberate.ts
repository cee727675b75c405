import { isValidPattern } from '../kubernetes/patterns.js';
import { altered, mapValues, subschemas, TYPES, withBranches, type Schema } from '../kubernetes/schema.js';
import { numberCandidates } from './scalar-candidates.js';
import { named, nowAccepted, nowRefused, type Comparison, type Site } from './site.js';

function gainsObjectType(before: Schema, after: Schema): boolean {
  return (
    !before.type &&
    !before.intOrString &&
    before.properties !== undefined &&
    after.type === 'object' &&
    !after.intOrString
  );
}

function becomesQuantity(before: Schema, after: Schema): boolean {
  return before.type === 'string' && !before.intOrString && after.intOrString === true;
}

/** No server since 1.18 takes such a list, so there is no behaviour to keep. */
function losesUnusableKeys({ listMapKeys, items }: Schema, after: Schema): boolean {
  const isOptional = (key: string): boolean =>
    !items?.required?.includes(key) && items?.properties?.get(key)?.default === undefined;
  return listMapKeys !== undefined && !after.listType && listMapKeys.some(isOptional);
}

/** `before` with the object types and quantities of `after`, so that what still differs is unexplained. */
export function withDeliberateChanges(before: Schema, after: Schema | undefined): Schema {
  if (!after) return before;
  let result = before;
  const change = (fields: Partial<Schema>): void => void (result = altered(result, fields));
  if (gainsObjectType(before, after)) change({ type: 'object', nullable: true });
  if (becomesQuantity(before, after)) change({ type: undefined, intOrString: true });
  if (losesUnusableKeys(before, after)) change({ listType: undefined, listMapKeys: undefined });

  const items = before.items && withDeliberateChanges(before.items, after.items);
  if (items !== before.items) change({ items });
  const values = mapValues(before);
  const changedValues = values && withDeliberateChanges(values, mapValues(after));
  if (changedValues !== values) change({ additionalProperties: changedValues });
  let properties: Map<string, Schema> | undefined;
  for (const [name, property] of before.properties ?? []) {
    const changed = withDeliberateChanges(property, after.properties?.get(name));
    if (changed !== property) (properties ??= new Map(before.properties)).set(name, changed);
  }
  if (properties) change({ properties });
  return result;
}

/** `original` is the first CRD's schema as written. */
export function reportDeliberateChanges(site: Site, original: Schema | undefined, comparison: Comparison): void {
  const after = site.schemas[1];
  if (!original || !after || site.path.length === 0) return;
  const details = comparison.exact ? ({ severity: 'error' } as const) : {};
  const isOnlyAnObject = (): boolean => withBranches(original).some((branch) => branch.type === 'object');
  if (gainsObjectType(original, after) && !isOnlyAnObject()) {
    const message = `${named(site)} now refuses scalars and lists: it has properties, and got type: object`;
    comparison.report('object-type-added', site, message, { values: ['a', 1, true, []], shows: nowRefused }, details);
  }
  if (losesUnusableKeys(original, after)) {
    comparison.report(
      'list-keys-dropped',
      site,
      `${named(site)} is now a plain list: it was keyed by an optional field, which servers refuse since 1.18`,
    );
  }
  if (becomesQuantity(original, after)) {
    const message = `${named(site)} now takes 2 as well as "2": as a quantity it became int-or-string`;
    comparison.report(
      'quantity-widened',
      site,
      message,
      { values: [2, ...numberCandidates([after])], shows: nowAccepted },
      details,
    );
  }
}

/** A rule of this schema or of its junctors that refused every value. */
export function deadRuleIn(schema: Schema, deep = false): string | undefined {
  for (const part of withBranches(schema)) {
    if (part.type && !TYPES.includes(part.type)) return `type "${part.type}"`;
    if (part.pattern && !isValidPattern(part.pattern)) return `the pattern ${part.pattern}, which RE2 cannot compile,`;
    const below =
      deep || part !== schema
        ? subschemas(part)
            .map((inner) => deadRuleIn(inner, true))
            .find(Boolean)
        : undefined;
    if (below) return below;
  }
  return undefined;
}
