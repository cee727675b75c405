import clamp from 'lodash/clamp.js';
import range from 'lodash/range.js';
import sumBy from 'lodash/sumBy.js';
import { remembered } from '../../../transforms/plain/remembered.js';
import { isValidPattern, matches } from '../../kubernetes/schema/patterns.js';

/** A group's opening, a character class, an escape, a repetition, or one character. */
const TOKEN =
  /\((?:\?(?:P?<\w+>|[a-zA-Z-]*:?))?|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\[pPx]\{[^}]*\}|\\p.|\\x..|\\.|\{\d+(?:,\d*)?\}\??|[*+?]\??|./gsu;
const CHARACTERS = Array.from(
  'a1A0bz9Z-._/:@ +*=,;#$%&!?~^|\\\'"`()[]{}<>cdefghijklmnopqrstuvwxyBCDEFGHIJKLMNOPQRSTUVWXY2345678é\t\n',
);
const MOST_ALTERNATIVES = 32;
const LONGEST_EXAMPLE = 100_000;

/** Some strings that match an RE2 pattern: the shortest, and others that take later alternatives and repeat more. */
export const patternExamples = remembered((pattern): readonly string[] => {
  if (!isValidPattern(pattern)) return [];
  const tokens = pattern.match(TOKEN) ?? [];
  const alternatives = 1 + tokens.filter((token) => token === '|').length;
  const attempts = range(clamp(alternatives, 4, MOST_ALTERNATIVES)).flatMap((choice) =>
    [0, 1].map((extra) => generate([...tokens].reverse(), choice, extra)),
  );
  return [...new Set(attempts)].filter((text) => matches(pattern, text));
});

const membersOf = remembered((token) => CHARACTERS.filter((candidate) => matches(`^${token}$`, candidate)));

/**
 * Consumes `tokens`, which are in reverse order, up to the end of the current group. `choice` picks among alternatives
 * and the members of a class, and `extra` is how often to repeat beyond the least.
 */
function generate(tokens: string[], choice: number, extra: number): string {
  const alternatives: string[][] = [];
  let parts: string[] = [];
  for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
    if (token === '|') {
      alternatives.push(parts);
      parts = [];
    } else if (/^([*+?]|\{\d)/.test(token)) {
      const last = parts.pop() ?? '';
      const times = Math.min(repeats(token, extra), Math.floor(LONGEST_EXAMPLE / (last.length || 1)));
      parts.push(last.repeat(times));
    } else {
      parts.push(token.startsWith('(') ? generate(tokens, choice, extra) : character(token, choice));
    }
  }
  alternatives.push(parts);
  const chosen = alternatives[choice % alternatives.length] ?? [];
  return sumBy(chosen, 'length') > LONGEST_EXAMPLE ? '' : chosen.join('');
}

function repeats(quantifier: string, extra: number): number {
  const [, least, comma, most] = /^\{(\d+)(,?)(\d*)/.exec(quantifier) ?? [];
  if (least === undefined) return Number(quantifier.startsWith('+')) + extra;
  const limit = comma ? Number(most || Infinity) : Number(least);
  return Math.min(Number(least) + extra, limit);
}

function character(token: string, choice: number): string {
  if (/^([$^]|\\[AzbB])$/.test(token)) return '';
  if (token !== '.' && Array.from(token).length === 1) return token;
  const members = membersOf(token);
  return members[choice % members.length] ?? '';
}

/** Variants of `text` of the given length, each made by cutting it or by repeating one of its characters. */
export function resized(text: string, length: number): string[] {
  if (length < 0 || length > LONGEST_EXAMPLE) return [];
  if (length <= text.length) return [text.slice(0, length)];
  const seed = text || 'a';
  const places = [...new Set([0, Math.floor(seed.length / 2), seed.length - 1])];
  return places.map((at) => seed.slice(0, at) + seed.charAt(at).repeat(length - seed.length) + seed.slice(at));
}
