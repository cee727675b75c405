import { stringAt, valueAt, type JsonObject, type Path } from '../../json.js';
import { isPlaceholder, MASKED_ACTION, VARIABLE } from '../schema/unknown-values.js';
import type { Decoded } from './decode-crd.js';
import { validateCrd } from './validate-crd.js';

/** Whether the value at `at` is filled in later, and so cannot be judged yet. */
export function awaitsValue(crd: JsonObject, at: Path): boolean {
  // The name has to match the plural and the group, so it waits for those too.
  const places = at.join() === 'metadata,name' ? [at, ['spec', 'group'], ['spec', 'names', 'plural']] : [at];
  const values = places.flatMap((path) => valueAt(crd, path));
  // A pattern, a CEL rule or a default may well mean its braces and dollar signs.
  const isInSchema = at.some((key) => key === 'pattern' || key === 'default' || key === 'x-kubernetes-validations');
  const isFilledIn = (text: string): boolean =>
    isInSchema ? MASKED_ACTION.test(text) || VARIABLE.test(text) : isPlaceholder(text);
  return [...values, at.at(-1)].some((value) => isFilledIn(stringAt(value)));
}

/** Decodes a v1 CRD, with the problems that it has whatever is filled in later. */
export function validateAsWritten(json: JsonObject): Decoded {
  const { crd, problems, doubts } = validateCrd(json);
  return { crd, doubts, problems: problems.filter(({ at }) => !awaitsValue(json, at)) };
}
