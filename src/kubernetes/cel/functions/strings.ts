// Mirrors cel-go: ext/strings.go at version 2, and apiserver: pkg/cel/library/regex.go. Positions count code points.
import { allMatches, firstMatch, isValidPattern, matches } from '../../schema/patterns.js';
import { fail, NotModelled } from '../values/errors.js';
import { sizeOf } from '../values/values.js';
import {
  BYTES_IN_A_CHARACTER,
  COPY,
  matching,
  ONE_PASS,
  reading,
  traversal,
  type Extent,
  type Functions,
  type Price,
} from './prices.js';

const WHITE_SPACE = /^\p{White_Space}+|(?<!\p{White_Space})\p{White_Space}+$/gu;

function valid(pattern: string): string {
  return isValidPattern(pattern) ? pattern : fail(`the pattern ${pattern} does not compile`);
}

function isMatch(text: string, pattern: string): boolean {
  return matches(valid(pattern), text);
}

function substring(text: string, start: bigint, end?: bigint): string {
  const characters = Array.from(text);
  const last = Number(end ?? characters.length);
  if (start < 0 || start > last || last > characters.length) fail('index out of range');
  return characters.slice(Number(start), last).join('');
}

function positionOf(text: string, offset: number): bigint {
  return BigInt(offset < 0 ? -1 : Array.from(text.slice(0, offset)).length);
}

/** Versions of the API server disagree on a start past the end. */
function offsetOf(text: string, position: bigint): number {
  if (position > 0 && position >= Array.from(text).length) throw new NotModelled('a search from past the end');
  return substring(text, 0n, position).length;
}

function indexOf(text: string, part: string, from = 0n): bigint {
  return positionOf(text, text.indexOf(part, offsetOf(text, from)));
}

function lastIndexOf(text: string, part: string, from?: bigint): bigint {
  return positionOf(text, text.lastIndexOf(part, from === undefined ? undefined : offsetOf(text, from)));
}

function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator === '' ? Array.from(text) : text.split(separator);
  if (limit === 0n) return [];
  if (limit < 0 || parts.length <= limit) return parts;
  const last = Number(limit) - 1;
  return [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  const count = limit < 0 ? parts.length : Number(limit) + 1;
  return [parts.slice(0, count).join(replacement), ...parts.slice(count)].join(old);
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  return allMatches(valid(pattern), text).slice(0, limit < 0 ? undefined : Number(limit));
}

function quote(text: string): string {
  if (/\p{Cc}/u.test(text.replaceAll(/[\n\r\t]/g, ''))) throw new NotModelled('quoting a control character');
  return JSON.stringify(text);
}

function sizeAfterReplacing(text: Extent, old: Extent, replacement: Extent): number {
  const shortestOld = old.literal === undefined ? 0 : old.size;
  if (shortestOld === 0) return (text.size + 1) * replacement.size + text.size;
  return replacement.size <= shortestOld ? text.size : Math.ceil(text.size / shortestOld) * replacement.size;
}

function sizeOfJoined({ size, itemSize = 0 }: Extent, separator: Extent): number {
  return size * itemSize + Math.max(0, size - 1) * separator.size;
}

const MATCHING: Price = { cost: (text, pattern) => matching(text.size, pattern.size) };
const FINDING: Price = { ...MATCHING, size: (text) => text.size };
const AT_AN_END: Price = { ...ONE_PASS, estimate: (_text, part) => reading(part.size) };
const SEARCHING: Price = {
  cost: (text) => reading(text.size * BYTES_IN_A_CHARACTER),
  actual: ([text]) => traversal(text),
  estimate: ONE_PASS.cost,
};
const REPLACING: Price = { cost: (text) => reading(text.size, 2), size: sizeAfterReplacing };
const SPLITTING: Price = {
  cost: (text) => reading(text.size, 2),
  size: (text, _separator, { literal }) =>
    typeof literal === 'bigint' ? Number(BigInt.asUintN(64, literal)) : text.size,
};
const JOINING: Price = {
  cost: (parts, separator) => reading(sizeOfJoined(parts, separator), 2),
  actual: (_args, joined) => reading(sizeOf(joined), 2),
  estimate: (parts, separator) => reading(sizeOfJoined(parts, separator)),
  size: sizeOfJoined,
};

export const STRING_FUNCTIONS: Functions = {
  '.contains(string, string): bool': [
    (text: string, part: string) => text.includes(part),
    { cost: (text, part) => reading(text.size) * reading(part.size) },
  ],
  '.startsWith(string, string): bool': [(text: string, part: string) => text.startsWith(part), AT_AN_END],
  '.endsWith(string, string): bool': [(text: string, part: string) => text.endsWith(part), AT_AN_END],
  'matches(string, string): bool': isMatch,
  '.matches(string, string): bool': [isMatch, MATCHING],
  '.find(string, string): string': [(text: string, pattern: string) => firstMatch(valid(pattern), text), FINDING],
  '.findAll(string, string): list<string>': [findAll, FINDING],
  '.findAll(string, string, int): list<string>': [findAll, FINDING],
  '.charAt(string, int): string': (text: string, at: bigint) => Array.from(substring(text, at))[0] ?? '',
  '.indexOf(string, string): int': [indexOf, SEARCHING],
  '.indexOf(string, string, int): int': [indexOf, SEARCHING],
  '.lastIndexOf(string, string): int': [lastIndexOf, SEARCHING],
  '.lastIndexOf(string, string, int): int': [lastIndexOf, SEARCHING],
  '.lowerAscii(string): string': [(text: string) => text.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase()), COPY],
  '.upperAscii(string): string': [(text: string) => text.replaceAll(/[a-z]/g, (letter) => letter.toUpperCase()), COPY],
  '.replace(string, string, string): string': [replace, REPLACING],
  '.replace(string, string, string, int): string': [replace, REPLACING],
  '.split(string, string): list<string>': [split, SPLITTING],
  '.split(string, string, int): list<string>': [split, SPLITTING],
  '.substring(string, int): string': [substring, COPY],
  '.substring(string, int, int): string': [substring, COPY],
  '.trim(string): string': [(text: string) => text.replaceAll(WHITE_SPACE, ''), COPY],
  '.join(list<string>): string': [(parts: string[]) => parts.join(''), JOINING],
  '.join(list<string>, string): string': [(parts: string[], separator: string) => parts.join(separator), JOINING],
  'strings.quote(string): string': [quote, { ...ONE_PASS, size: (text) => 2 * text.size + 2 }],
};
