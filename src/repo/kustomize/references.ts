import { RE2JS } from 're2js';
import { set, type Edit } from '../../../transforms/core/contract.js';
import { isObject, objectAt, stringAt, type Json, type Path } from '../../json.js';
import { CRD_KIND, V1, V1BETA1 } from '../../kubernetes/crd.js';
import { toV1Paths } from './v1-paths.js';

const REASON = 'the CRD is v1 now';

/** A selector's fields are anchored regular expressions. */
export function fits(pattern: Json | undefined, text: string): boolean {
  try {
    return !pattern || pattern === text || RE2JS.matches(stringAt(pattern), text);
  } catch {
    return false;
  }
}

export function selectsOnlyBeta(selector: Json | undefined): boolean {
  const { version } = objectAt(selector);
  return fits(version, 'v1beta1') && !fits(version, 'v1');
}

export function selectsCrds(selector: Json | undefined): boolean {
  const { kind, group } = objectAt(selector);
  return kind === CRD_KIND || group === 'apiextensions.k8s.io';
}

/** Edits for the selectors, field specs, vars and replacements of a kustomization or a configuration. */
export function* staleReferences(value: Json | undefined, at: Path = [], isCrdVar = false): Iterable<Edit> {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* staleReferences(item, [...at, index]);
  if (!isObject(value)) return;
  const isForCrds = isCrdVar || selectsCrds(value) || selectsCrds(value.select);
  if (isForCrds && selectsOnlyBeta(value)) yield set([...at, 'version'], 'v1', REASON);
  if (isForCrds && value.apiVersion === V1BETA1) yield set([...at, 'apiVersion'], V1, REASON);

  function* fieldPath(path: Path, text: string, separator: string, everyVersion: string[]): Iterable<Edit> {
    if (!isForCrds && !text.includes('webhookClientConfig')) return;
    const [, lead = '', steps = ''] = /^(\/?)(.*)$/s.exec(text) ?? [];
    const current = lead + toV1Paths(steps.split(separator), [everyVersion])[0]?.join(separator);
    if (current !== text) yield set(path, current, REASON);
  }
  for (const [key, item] of Object.entries(value)) {
    if (key === 'path' && typeof item === 'string') yield* fieldPath([...at, key], item, '/', []);
    else if (/^fieldpath$/i.test(key)) yield* fieldPath([...at, key], stringAt(item), '.', ['0']);
    else if (key === 'fieldPaths' && Array.isArray(item)) {
      for (const [index, text] of item.entries()) yield* fieldPath([...at, key, index], stringAt(text), '.', ['*']);
    } else yield* staleReferences(item, [...at, key], selectsCrds(value.objref));
  }
}
