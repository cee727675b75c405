import type { Json } from '../json.js';
import { mapValues, subschemas, withBranches, type Schema } from '../kubernetes/schema.js';
import { compareRules } from './compare-rules.js';
import { stringCandidates } from './scalar-candidates.js';
import { nowAccepted, type Comparison, type Site } from './site.js';

const NAMES = ['name', 'generateName'];
/** The rest of ObjectMeta is the server's to write, and a schema for it only repeats the server's own checks. */
const USER_FIELDS = ['namespace', 'labels', 'annotations', 'finalizers'];
const RULES = [
  'enum',
  'pattern',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
  'required',
  'not',
] as const;

/** Root metadata is never pruned, and v1 has rules only for its names. */
export function compareMetadata(site: Site, comparison: Comparison): void {
  const [before, after] = site.schemas;
  const below = (name: string): Site => {
    const schemas = [before?.properties?.get(name), after?.properties?.get(name)] as const;
    return {
      path: ['metadata', name],
      field: `.metadata.${name}`,
      schemas,
      at: schemas[1]?.at ?? [...site.at, 'properties', name],
    };
  };
  for (const name of NAMES) compareRules(below(name), comparison, true);

  const lost = (place: Site, what: string, values: Json[]): void =>
    comparison.report(
      'metadata-rule-dropped',
      place,
      `${what} is no longer enforced, since v1 has no form for it; an admission policy can take over`,
      { values, shows: nowAccepted },
    );
  const required = before?.required?.filter((name) => USER_FIELDS.includes(name)) ?? [];
  if (required.length > 0 && !after?.required) {
    const bare = { ...comparison.witnesses.head, metadata: { name: 'witness' } };
    const message = `objects no longer need .metadata.${required.join(' and ')}, since v1 has no form for that rule; an admission policy can take over`;
    comparison.report('metadata-rule-dropped', site, message, { path: [], values: [bare], shows: nowAccepted });
  }
  if (
    before &&
    withBranches(before).slice(1).some(hasRules) &&
    !after?.allOf &&
    !after?.anyOf &&
    !after?.oneOf &&
    !after?.not
  )
    lost(site, 'the junctor on .metadata', [{}]);
  for (const name of USER_FIELDS) {
    const place = below(name);
    const [was, is] = place.schemas;
    if (was && hasRules(was) && !is) lost(place, `the rule on ${place.field}`, offenders(name, was));
  }
}

function hasRules(schema: Schema): boolean {
  return withBranches(schema).some(
    (part) => RULES.some((rule) => part[rule] !== undefined) || subschemas(part).some(hasRules),
  );
}

function offenders(name: string, schema: Schema): Json[] {
  if (name === 'namespace') return ['default', 'kube-public'];
  if (name === 'finalizers') return [['example.com/a']];
  const keys = [...(schema.properties?.keys() ?? []), 'other'];
  const words = (key: string): string[] =>
    stringCandidates([schema.properties?.get(key) ?? mapValues(schema) ?? schema]).filter((word) =>
      /^\w{1,63}$/.test(word),
    );
  return keys.flatMap((key) =>
    words(key)
      .slice(0, 8)
      .map((word) => ({ [key]: word })),
  );
}
