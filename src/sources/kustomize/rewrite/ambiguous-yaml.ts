import isEqual from 'lodash/isEqual.js';
import { OLD_SPEC_KEYS } from '../../../../transforms/plain/field-map.js';
import type { Path } from '../../../json.js';
import type { SourceDocument } from '../../../yaml/documents.js';
import { effectiveEntries, entryAt, resolved, type Entry } from '../../../yaml/tree.js';

/** YAML that means one thing in a strategic-merge patch, and another in the JSON 6902 patch that takes its place. */
export interface Ambiguity {
  at: Path;
  message: string;
}

const DATE = /^\d{4}-\d\d?-\d\d?(?:$|[Tt ]\d\d?:\d\d?:\d)/;
/** The form that kustomize gives to a date. */
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/** The first one in those parts of a patch that are written anew. */
export function findAmbiguity({ root, text }: SourceDocument): Ambiguity | undefined {
  function* ambiguitiesIn({ node }: Entry, at: Path): Iterable<Ambiguity> {
    const { value, start, entries } = resolved(node);
    const isUnquoted = /\d/.test(text.charAt(start)) && resolved(node).tag === undefined;
    if (typeof value === 'string' && isUnquoted && DATE.test(value) && !TIMESTAMP.test(value))
      yield { at, message: `kustomize turns the unquoted date ${value} into a timestamp; put it in quotes` };

    const inForce = effectiveEntries(node);
    for (const { key, node: written, isMerge } of entries) {
      const last = inForce.get(key);
      if (!isMerge && !isEqual(written.value, last?.node.value))
        yield { at: [...at, key], message: `it has the key ${key} twice, and kustomize uses the first; remove one` };
    }
    for (const [key, entry] of inForce) yield* ambiguitiesIn(entry, [...at, key]);
  }

  for (const key of [...OLD_SPEC_KEYS, 'versions']) {
    const entry = entryAt(root, ['spec', key]);
    const [first] = entry ? ambiguitiesIn(entry, ['spec', key]) : [];
    if (first) return first;
  }
  return undefined;
}
