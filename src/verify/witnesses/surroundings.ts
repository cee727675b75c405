import type { Json } from '../../json.js';
import { rulesOf } from '../../kubernetes/cel/rules.js';
import { evaluateRules, validateRules } from '../../kubernetes/cel/validate-rules.js';
import { applyDefaults } from '../../kubernetes/schema/prune.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { entriesOf, violations } from '../../kubernetes/schema/validate-value.js';
import type { Pinned } from './instances.js';
import { isObjectName } from './object-names.js';
import { hintsOf } from './rule-hints.js';
import { RuleValues } from './rule-values.js';
import { shrink, withPart } from './shrink.js';

const TRIES = 80;

/** An object or a list on the way to the value that a witness is about. */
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
  const names = isRoot && key !== 'metadata' ? hints.strings.filter(isObjectName) : [];
  const values = new RuleValues();
  for (let tries = 0; tries < TRIES && !values.isSpent; tries++) {
    const name = values.pick([undefined, ...names]);
    const fixed = new Map(name === undefined ? pinned : [...pinned, ['metadata', { name }]]);
    const pin = (holder: Json): Json => [...fixed].reduce((result, [at, part]) => withPart(result, at, part), holder);
    const drawn = values.any(values.pick(schemas) ?? schema, hints);
    if (!fits(pin(drawn))) continue;
    return pin(shrink(drawn, (smaller) => fits(pin(smaller))));
  }
  return smallest;
}

function fitsBeside(key: string | number, schema: Schema, candidate: Json): boolean {
  const value = applyDefaults(schema, candidate);
  const others = entriesOf(value).filter(([name]) => name !== key);
  return (
    violations(schema, value).every(({ path }) => path[0] === key) &&
    evaluateRules(rulesOf(schema), schema, value).every(([, verdict]) => verdict !== 'fails') &&
    others.every(([name, inner]) => validateRules(schemaFor(schema, name), inner).violations.length === 0)
  );
}
