// Mirrors kustomize: api/filters/fieldspec, and the defaults in api/internal/konfig/builtinpluginconsts.
import { set } from '../../../../transforms/core/contract.js';
import { child, isObject, stringAt, valueAt, type Json, type JsonObject, type Path } from '../../../json.js';
import { CRD_KIND } from '../../../kubernetes/definition.js';
import { edited } from './json-patch.js';
import { groupAndVersion } from './resource.js';

/** A section of a configuration, named after the transformer that it is for. */
export type Section = 'namespace' | 'namePrefix' | 'nameSuffix' | 'commonLabels' | 'commonAnnotations';

/** It covers the v1 path only, so a webhook's namespace starts to follow `namespace:` once the CRD is v1. */
export const WEBHOOK_NAMESPACE = 'spec/conversion/webhook/clientConfig/service/namespace';

export const BUILT_IN_SPECS: Record<Section, JsonObject[]> = {
  namespace: [{ kind: CRD_KIND, path: WEBHOOK_NAMESPACE }],
  namePrefix: [{ path: 'metadata/name' }],
  nameSuffix: [{ path: 'metadata/name' }],
  commonLabels: [{ path: 'metadata/labels', create: true }],
  commonAnnotations: [{ path: 'metadata/annotations', create: true }],
};

/** Changes each field of an object that one of the specs leads to. */
export function changeFields(
  object: JsonObject,
  specs: readonly Json[],
  change: (value: Json | undefined) => Json | undefined,
): JsonObject {
  const reached = specs
    .filter((spec) => isFor(spec, object))
    .flatMap((spec) => fieldsAlong(object, stepsOf(spec), child(spec, 'create') === true, []));
  // Specs that say the same are merged into one.
  const distinct = new Map(reached.map((path) => [JSON.stringify(path), path]));
  const edits = [...distinct.values()].flatMap((path) => {
    const current = valueAt(object, path);
    const changed = change(current);
    return changed === undefined || changed === current ? [] : [set(path, changed)];
  });
  return edits.length > 0 ? edited(object, ...edits) : object;
}

/** Unlike a target's, these are no patterns. */
export function isFor(spec: Json | undefined, object: JsonObject): boolean {
  const actual = { kind: stringAt(object, 'kind'), ...groupAndVersion(stringAt(object, 'apiVersion')) };
  return Object.entries(actual).every(([key, value]) => [value, ''].includes(stringAt(spec, key)));
}

function stepsOf(spec: Json): string[] {
  const steps = stringAt(spec, 'path')
    .split(/(?<!\\)\//)
    .filter(Boolean);
  return steps.map((step) => step.replaceAll('\\/', '/'));
}

/** A path goes through every item of a list. */
function fieldsAlong(value: Json | undefined, steps: readonly string[], creates: boolean, path: Path): Path[] {
  const [step, ...rest] = steps;
  if (step === undefined) return [path];
  if (Array.isArray(value)) return value.flatMap((item, index) => fieldsAlong(item, steps, creates, [...path, index]));
  const key = step.replace(/\[\]$/, '');
  const inner = child(value, key);
  const isThere = inner !== undefined && inner !== null;
  const canCreate = creates && key === step && (value === undefined || value === null || isObject(value));
  return isThere || canCreate ? fieldsAlong(inner, rest, creates, [...path, key]) : [];
}
