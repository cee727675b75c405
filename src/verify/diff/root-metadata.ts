import type { Json } from '../../json.js';
import {
  branches,
  hasJunctors,
  mapValues,
  subschemas,
  withBranches,
  type Schema,
} from '../../kubernetes/schema/schema.js';
import { nowAccepted } from '../counterexamples/outcomes.js';
import { stringCandidates } from '../counterexamples/scalar-candidates.js';
import { compareChecks } from './checks.js';
import { changeIn, type Comparator } from './comparison.js';

const NAMES = ['name', 'generateName'];
/** The rest of ObjectMeta is the API server's to write, and a schema for it only repeats the API server's own checks. */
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
export const compareRootMetadata: Comparator = (metadata, comparison) => {
  const changes = NAMES.flatMap((name) => compareChecks(metadata.below(name), comparison));

  const [before, after] = metadata.schemas;
  const names = before?.required?.filter((name) => USER_FIELDS.includes(name)) ?? [];
  if (names.length > 0 && !after?.required) {
    const bare = { ...comparison.counterexamples.objects.identity(), metadata: { name: 'witness' } };
    const search = { path: [], values: () => [bare], shows: nowAccepted };
    changes.push(changeIn(metadata, comparison, { kind: 'metadata-required-lost', names }, search));
  }

  const hadJunctor = before !== undefined && branches(before).some(hasRules);
  if (hadJunctor && !(after && hasJunctors(after))) {
    changes.push(
      changeIn(metadata, comparison, { kind: 'metadata-junctor-lost' }, { values: () => [{}], shows: nowAccepted }),
    );
  }

  for (const name of USER_FIELDS) {
    const field = metadata.below(name);
    const [was, is] = field.schemas;
    if (!was || is || !hasRules(was)) continue;
    const search = { values: () => likelyRefused(name, was), shows: nowAccepted };
    const subject = { path: field.path, name: field.name, at: [...metadata.at, 'properties', name] };
    changes.push(changeIn(subject, comparison, { kind: 'metadata-rule-lost' }, search));
  }
  return changes;
};

function hasRules(schema: Schema): boolean {
  return withBranches(schema).some(
    (part) => RULES.some((rule) => part[rule] !== undefined) || subschemas(part).some(hasRules),
  );
}

/** Values that the API server's own checks of metadata pass, and that the old rule may have rejected. */
function likelyRefused(name: string, schema: Schema): Json[] {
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
