// Mirrors cel-go: ext/strings.go at version 2, and apiserver: pkg/cel/library/regex.go. Positions count code points.
import { allMatches, firstMatch, isValidPattern, matches } from '../../schema/patterns.js';
import { NotModelled } from '../library.js';
import { fail, type Functions } from '../values.js';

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

/** Versions of the server disagree on a start past the end. */
function offsetOf(text: string, position: bigint): number {
  if (position > 0 && position >= Array.from(text).length) throw new NotModelled('a search from past the end');
  return substring(text, 0n, position).length;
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

export const STRING_FUNCTIONS: Functions = {
  'matches(string, string): bool': isMatch,
  '.matches(string, string): bool': isMatch,
  '.find(string, string): string': (text: string, pattern: string) => firstMatch(valid(pattern), text),
  '.findAll(string, string): list<string>': findAll,
  '.findAll(string, string, int): list<string>': findAll,
  '.charAt(string, int): string': (text: string, at: bigint) => Array.from(substring(text, at))[0] ?? '',
  '.indexOf(string, string): int': (text: string, part: string) => positionOf(text, text.indexOf(part)),
  '.indexOf(string, string, int): int': (text: string, part: string, from: bigint) =>
    positionOf(text, text.indexOf(part, offsetOf(text, from))),
  '.lastIndexOf(string, string): int': (text: string, part: string) => positionOf(text, text.lastIndexOf(part)),
  '.lastIndexOf(string, string, int): int': (text: string, part: string, from: bigint) =>
    positionOf(text, text.lastIndexOf(part, offsetOf(text, from))),
  '.lowerAscii(string): string': (text: string) => text.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase()),
  '.upperAscii(string): string': (text: string) => text.replaceAll(/[a-z]/g, (letter) => letter.toUpperCase()),
  '.replace(string, string, string): string': replace,
  '.replace(string, string, string, int): string': replace,
  '.split(string, string): list<string>': split,
  '.split(string, string, int): list<string>': split,
  '.substring(string, int): string': substring,
  '.substring(string, int, int): string': substring,
  '.trim(string): string': (text: string) => text.replaceAll(WHITE_SPACE, ''),
  '.join(list<string>): string': (parts: string[]) => parts.join(''),
  '.join(list<string>, string): string': (parts: string[], separator: string) => parts.join(separator),
  'strings.quote(string): string': quote,
};
