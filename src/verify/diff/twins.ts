import isEqual from 'lodash/isEqual.js';
import type { JsonObject } from '../../json.js';
import { rulesOf } from '../../kubernetes/cel/rules.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { ANYTHING, hasJunctors } from '../../kubernetes/schema/schema.js';
import { checksOf } from '../../kubernetes/schema/validate-value.js';
import type { FieldChange, Counterexample } from '../changes.js';
import { isSameSchema } from '../fields/keywords.js';

/** Whether two versions of one CRD differ in nothing that a schema's comparison looks at, so that one is enough. */
export function areTwins(a: Version, b: Version): boolean {
  const isServedAlike = a.served === b.served && a.hasStatus === b.hasStatus && isEqual(a.scale, b.scale);
  return isServedAlike && isSameSchema(a.schema, b.schema) && !mayReadApiVersion(a);
}

function mayReadApiVersion({ schema: root = ANYTHING }: Version): boolean {
  const own = root.properties?.get('apiVersion') ?? ANYTHING;
  const isChecked = own.celRules !== undefined || checksOf(own).some(({ keyword }) => keyword !== 'type');
  return (
    isChecked ||
    hasJunctors(root) ||
    root.enum !== undefined ||
    rulesOf(root).some(({ source }) => source.includes('apiVersion'))
  );
}

/** A change that was found in the version `from` of the second CRD, as it is in its twin. */
export function asInTwin(change: FieldChange, { group }: Crd, from: Version, to: Version): FieldChange {
  const isInVersion = from.at.every((key, index) => change.at[index] === key);
  const at = isInVersion ? [...to.at, ...change.at.slice(from.at.length)] : change.at;
  const moved = (object: JsonObject): JsonObject =>
    object.apiVersion === `${group}/${from.name}` ? { ...object, apiVersion: `${group}/${to.name}` } : object;
  const movedCounterexample = ({ witness, stored, requests, outcome }: Counterexample): Counterexample => ({
    witness: moved(witness),
    ...(stored && { stored: moved(stored) }),
    ...(requests && {
      requests: requests.map((step) =>
        step.version === from.name ? { ...step, version: to.name, body: step.body && moved(step.body) } : step,
      ),
    }),
    outcome,
  });

  const { findCounterexample } = change;
  const findMoved: typeof findCounterexample = () => {
    const found = findCounterexample?.() ?? 'not-found';
    return typeof found === 'string' ? found : movedCounterexample(found);
  };
  return { ...change, version: to.name, at, findCounterexample: findCounterexample && findMoved };
}
