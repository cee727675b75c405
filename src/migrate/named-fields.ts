import { INT_OR_STRING, schemaNodes } from '../../transforms/helpers/schemas.js';
import { isNamedBy } from '../../transforms/plain/field-names.js';
import type { JsonObject } from '../json.js';
import { finding, type Finding } from '../report/finding.js';
import type { Settings } from './settings.js';

// A misspelt --quantity or --keep would otherwise do nothing, in silence.

/** Those of the user's `--quantity FIELD` and `--keep FIELD` that suit a field of one of the CRDs. */
export function matchedOptions(crds: readonly JsonObject[], { quantities, keep }: Settings): string[] {
  if (quantities.length + keep.length === 0) return [];
  const nodes = crds.flatMap((crd) => schemaNodes(crd));
  const strings = nodes.filter(({ schema }) => schema.type === 'string' || schema[INT_OR_STRING]);
  return [
    ...quantities.filter((name) => strings.some(({ field }) => isNamedBy([name], field))).map(asQuantity),
    ...keep.filter((name) => nodes.some(({ field }) => isNamedBy([name], field))).map(asKeep),
  ];
}

export function describeUnmatched(matched: readonly string[], { quantities, keep }: Settings): Finding[] {
  const describe = (options: string[], what: string): Finding[] =>
    options
      .filter((option) => !matched.includes(option))
      .map((option) => finding('field-unmatched', `${option} matches no ${what} of any CRD`));
  return [...describe(quantities.map(asQuantity), 'string'), ...describe(keep.map(asKeep), 'declared field')];
}

function asQuantity(name: string): string {
  return `--quantity ${name}`;
}

function asKeep(name: string): string {
  return `--keep ${name}`;
}
