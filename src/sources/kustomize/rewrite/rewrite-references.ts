import { set, type Edit } from '../../../../transforms/core/contract.js';
import { toV1Paths } from '../../../../transforms/plain/field-map.js';
import { isObject, stringAt, type Json, type JsonObject, type Path } from '../../../json.js';
import { V1, V1BETA1 } from '../../../kubernetes/definition.js';
import { WEBHOOK_NAMESPACE } from '../model/field-specs.js';
import { keyAsWritten, settingOf } from '../model/kustomization.js';
import { splitFieldPath } from '../model/replacements.js';
import { namesCrds, selectsOnlyV1beta1 } from '../model/selectors.js';

/** Edits for each field spec at or below `at`, in a configuration or a transformer. */
export function rewriteFieldSpecs(value: Json | undefined, at: Path): Edit[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => rewriteFieldSpecs(item, [...at, index]));
  if (!isObject(value)) return [];
  if (typeof value.path === 'string') return rewriteFieldSpec(value, value.path, at);
  return Object.entries(value).flatMap(([key, inner]) => rewriteFieldSpecs(inner, [...at, key]));
}

function rewriteFieldSpec(spec: JsonObject, path: string, at: Path): Edit[] {
  if (!namesCrds(spec) && !path.includes('webhookClientConfig')) return [];
  const edits = selectsOnlyV1beta1(spec) ? [set([...at, 'version'], 'v1')] : [];
  // A field spec goes through every item of a list, so it needs no step for the version.
  const [steps = []] = toV1Paths(path.replace(/^\//, '').split('/'), [[]]);
  const newPath = (path.startsWith('/') ? '/' : '') + steps.join('/');
  if (newPath === path) return edits;
  edits.push(set([...at, 'path'], newPath));
  // kustomize has this spec built in, and rejects a second one that differs from it.
  if (at[0] === 'namespace' && steps.join('/') === WEBHOOK_NAMESPACE && spec.create === true)
    edits.push(set([...at, 'create'], false));
  return edits;
}

/** Edits for a var that takes its value from a CRD. */
export function rewriteVar(variable: Json | undefined, at: Path): Edit[] {
  const objectKey = keyAsWritten(variable, 'objref');
  const object = settingOf(variable, 'objref');
  if (!namesCrds(object)) return [];
  const fieldKey = keyAsWritten(variable, 'fieldref');
  const pathKey = keyAsWritten(settingOf(variable, 'fieldref'), 'fieldpath');
  return [
    ...(stringAt(object, 'apiVersion') === V1BETA1 ? [set([...at, objectKey, 'apiVersion'], V1)] : []),
    ...rewriteVersion(object, [...at, objectKey]),
    ...rewriteFieldPath(stringAt(variable, fieldKey, pathKey), [...at, fieldKey, pathKey], '0'),
  ];
}

export function rewriteVersion(selector: Json | undefined, at: Path): Edit[] {
  return selectsOnlyV1beta1(selector) ? [set([...at, keyAsWritten(selector, 'version')], 'v1')] : [];
}

/** `version` is the step that selects among the versions: `0` to read from the first, `*` to write to all. */
export function rewriteFieldPath(fieldPath: string, at: Path, version: '0' | '*'): Edit[] {
  const newPath = toV1FieldPath(fieldPath, version);
  return newPath === splitFieldPath(fieldPath).join('.') ? [] : [set(at, newPath)];
}

export function toV1FieldPath(fieldPath: string, version: '0' | '*'): string {
  const steps = splitFieldPath(fieldPath);
  // spec.version was the name of the first version only.
  const [newSteps = steps] = toV1Paths(steps, [[steps[1] === 'version' ? '0' : version]]);
  return newSteps.join('.');
}
