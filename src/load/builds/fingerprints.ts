import { basename } from 'node:path';
import type { ProgramFailure } from '../../files/programs.js';
import { entriesOf, type Json, type JsonObject } from '../../json.js';

// An exception for `not-compared` holds a hash of what was not compared. These texts go into that hash, so they are part of
// version 1 of .crd-migrate.yaml and must not change. Nothing is decided by them, and none is shown.

const DUMP = /(map\[|\{[{"&]|\[\]\w*\{|\[\d+ \d+)[^]*$/;
const OF_GENERATOR = /loading KV pairs|(env|literal|file) source/i;
const SHORTEST_VALUE = 4;
const LONGEST = 200;

export function ofKustomizeFailure(failure: ProgramFailure): string {
  const words = lastWords(failure);
  return OF_GENERATOR.test(words)
    ? 'an input of a secretGenerator or configMapGenerator is malformed; kustomize build shows which'
    : endOf(words);
}

export function ofHelmFailure(failure: ProgramFailure, values: Json): string {
  return endOf(withoutValues(lastWords(failure), values));
}

export function ofDependency(dependency: JsonObject, isEnabled: boolean, values: JsonObject): JsonObject {
  const aboutCrds = JSON.stringify(values).match(/"\w*crd\w*":(\{[^}]*\}|\w+)/gi) ?? [];
  return { ...dependency, isEnabled, aboutCrds: [...aboutCrds] };
}

/** Whether a file of a chart is in the hash even where others have changed too. */
export function isAlwaysHashed(file: string, text: string): boolean {
  const printsOthers = /\.Files\b/.test(text) || (/\b(include|template)\b/.test(text) && !/^kind:/m.test(text));
  return /^(_.*|values\.yaml)$/.test(basename(file)) || printsOthers;
}

function lastWords({ errors, ending }: ProgramFailure): string {
  const words = /^error:.*(\n.+)*/im.exec(errors)?.[0] ?? errors.trim().split('\n').at(-1) ?? '';
  return (words.replaceAll(/\s+/g, ' ') || ending).replace(DUMP, '…');
}

function withoutValues(text: string, values: Json): string {
  if (typeof values === 'string') return values.length < SHORTEST_VALUE ? text : text.replaceAll(values, '…');
  return entriesOf(values).reduce((rest, [, inner]) => withoutValues(rest, inner), text);
}

function endOf(text: string): string {
  return text.length > LONGEST ? `…${text.slice(-LONGEST)}` : text;
}
