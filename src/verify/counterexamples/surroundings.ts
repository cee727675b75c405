import { entriesOf, withPart, type Json } from '../../json.js';
import { rulesOf } from '../../kubernetes/cel/rules.js';
import { evaluateRule, validateRules } from '../../kubernetes/cel/validate-rules.js';
import { isObjectName } from '../../kubernetes/objects/object-names.js';
import { applyDefaults } from '../../kubernetes/schema/prune.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts, violations } from '../../kubernetes/schema/validate-value.js';
import type { Pinned } from './instances.js';
import { hintsOf, type Hints } from './rule-hints.js';
import { isFailure, RuleValues } from './rule-values.js';
import { shrink } from './shrink.js';

const TRIES = 80;
const MOST_NEARBY = 30;
const MOST_VALUES = 1000;

/** An object or a list on the way to the value that a counterexample is about. */
export interface Surroundings {
  schemas: readonly Schema[];
  /** The way to that value, which may break what it likes. */
  key: string | number;
  pinned: Pinned;
  isRoot: boolean;
}

/** `smallest`, or if that breaks a CEL rule, another with the same pinned parts that does not. */
export function meetingRules(smallest: Json, { schemas, key, pinned, isRoot }: Surroundings): Json {
  const fits = (candidate: Json): boolean => schemas.every((schema) => fitsBeside(key, schema, candidate));
  const [schema] = schemas;
  if (!schema || fits(smallest)) return smallest;

  const hints = hintsOf(schemas.flatMap(rulesOf));
  const repaired = nearby(smallest, schema, hints, pinned).find(fits);
  // A list that holds one item has nothing else to change.
  if (repaired !== undefined || (Array.isArray(smallest) && smallest.length === 1)) return repaired ?? smallest;

  const names = isRoot && key !== 'metadata' ? hints.strings.filter(isObjectName) : [];
  const values = new RuleValues(MOST_VALUES);
  for (let tries = 0; tries < TRIES && !values.isSpent; tries++) {
    const name = values.pick([undefined, ...names]);
    const fixed = new Map(name === undefined ? pinned : [...pinned, ['metadata', { name }]]);
    const pin = (holder: Json): Json => [...fixed].reduce((result, [at, part]) => withPart(result, at, part), holder);
    const drawn = values.any(values.pick(schemas) ?? schema, hints);
    if (!fits(pin(drawn))) continue;
    return pin(shrink(drawn, schema, (smaller) => fits(pin(smaller))));
  }
  return smallest;
}

/** With another value, or none, in one field that the rules speak of. That is mostly the one that names a union's member. */
function nearby(value: Json, { properties }: Schema, hints: Hints, pinned: Pinned): Json[] {
  const fields = [...(properties ?? [])].filter(([name]) => hints.fields.has(name) && !pinned.has(name));
  return fields.flatMap(([name, field]) => {
    const scalars = field.enum ?? [...hints.strings, ...hints.numbers, true, false].slice(0, MOST_NEARBY);
    return [undefined, ...[...scalars, {}].filter((part) => accepts(field, part))].map((part) =>
      withPart(value, name, part),
    );
  });
}

function fitsBeside(key: string | number, schema: Schema, candidate: Json): boolean {
  const value = applyDefaults(schema, candidate);
  const others = entriesOf(value).filter(([name]) => name !== key);
  return (
    violations(schema, value).every(({ path }) => path[0] === key) &&
    !rulesOf(schema).some((rule) => isFailure(evaluateRule(rule, schema, value))) &&
    others.every(([name, inner]) => validateRules(schemaFor(schema, name), inner).violations.length === 0)
  );
}
