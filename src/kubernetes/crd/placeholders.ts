import { stringAt, valueAt, type JsonObject, type Path } from '../../json.js';
import type { Decoded } from './decode-crd.js';
import { validateCrd } from './validate-crd.js';

/** Text that a template engine, kustomize or a shell replaces before any server sees it, or a masked action. */
export function isPlaceholder(text: string): boolean {
  return /tpl[\da-f]{12}x|\{\{|\$[({]\w/.test(text);
}

/** Whether the value at `at` is filled in later, and so cannot be judged yet. */
export function awaitsValue(crd: JsonObject, at: Path): boolean {
  // The name has to match the plural and the group, so it waits for those too.
  const places = at.join() === 'metadata,name' ? [at, ['spec', 'group'], ['spec', 'names', 'plural']] : [at];
  const values = places.flatMap((path) => valueAt(crd, path));
  return [...values, at.at(-1)].some((value) => isPlaceholder(stringAt(value)));
}

/** Decodes a v1 CRD, with the problems that it has whatever is filled in later. */
export function validateAsWritten(json: JsonObject): Decoded {
  const { crd, problems, doubts } = validateCrd(json);
  return { crd, doubts, problems: problems.filter(({ at }) => !awaitsValue(json, at)) };
}
