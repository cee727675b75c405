import { entriesOf, type Json } from '../../json.js';

// What a program says when it fails goes into reports and CI logs, and its inputs can hold secrets.

/** Go prints a map, a struct or bytes from here on. */
const DUMP = /(map\[|\{[{"&]|\[\]\w*\{|\[\d+ \d+)[^]*$/;
const OF_GENERATOR = /loading KV pairs|(env|literal|file) source/i;
const SHORTEST_SECRET = 4;

export function withoutDumps(failure: string): string {
  return failure.replace(DUMP, '…');
}

export function withoutGeneratorInputs(failure: string): string {
  return OF_GENERATOR.test(failure)
    ? 'an input of a secretGenerator or configMapGenerator is malformed; kustomize build shows which'
    : failure;
}

export function withoutValues(failure: string, values: Json): string {
  if (typeof values === 'string') return values.length < SHORTEST_SECRET ? failure : failure.replaceAll(values, '…');
  return entriesOf(values).reduce((text, [, inner]) => withoutValues(text, inner), failure);
}
