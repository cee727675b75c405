import { compilePattern } from '../../../transforms/plain/go-patterns.js';
import { remembered } from '../../../transforms/plain/remembered.js';

// Runs two compiled patterns side by side on all strings at once, shortest first. The instructions are those of Go's
// regexp/syntax, which re2js compiles to as well.

/** `example` is a shortest string that only the first pattern matches. */
export type Inclusion = 'included' | 'undecided' | { example: string };

interface Instruction {
  op: number;
  out: number;
  arg: number;
  runes: ArrayLike<number>;
  matchRune(codePoint: number): boolean;
}

interface Program {
  inst: Instruction[];
  start: number;
}

const OP = { alt: 1, altMatch: 2, capture: 3, emptyWidth: 4, match: 6, nop: 7, firstRune: 8, lastRune: 11 };
const EMPTY = { beginLine: 1, endLine: 2, beginText: 4, endText: 8, wordBoundary: 16, noWordBoundary: 32 };
const MOST_STEPS = 2_000_000;
const PREFERRED = Array.from('a0Ab1-._/: \nz9Z', (character) => character.charCodeAt(0));

/** The instructions that wait for the next character. A pattern that has matched stays so, whatever follows. */
type Threads = readonly number[] | 'matched';

interface State {
  text: string;
  threads: [Threads, Threads];
}

export function compareInclusion(inner: string, outer: string): Inclusion {
  return inner === outer ? 'included' : compareRemembered(JSON.stringify([inner, outer]));
}

const compareRemembered = remembered((key): Inclusion => {
  const [inner, outer] = (JSON.parse(key) as string[]).map(
    (pattern) => compilePattern(pattern)?.re2().prog as Program | undefined,
  );
  return inner && outer ? search([inner, outer]) : 'undecided';
});

function search(programs: [Program, Program]): Inclusion {
  let stepsLeft = MOST_STEPS;
  const alphabet = alphabetOf(programs);
  if (!alphabet) return 'undecided';
  const queue: State[] = [{ text: '', threads: [[], []] }];
  const seen = new Set<string>();
  for (const { text, threads } of queue) {
    const advance = (next: number | undefined): [Threads, Threads] => {
      const context = contextBetween(text, next);
      return [step(programs[0], threads[0], context, next), step(programs[1], threads[1], context, next)];
    };
    const [inInner, inOuter] = advance(undefined);
    if (inInner === 'matched' && inOuter !== 'matched') return { example: text };

    for (const next of alphabet) {
      const after = advance(next);
      const key = `${kindOf(next)} ${after.join('|')}`;
      stepsLeft -= key.length + 10;
      if (stepsLeft < 0) return 'undecided';
      if (after[1] === 'matched' || seen.has(key)) continue;
      seen.add(key);
      queue.push({ text: text + String.fromCodePoint(next), threads: after });
    }
  }
  return 'included';
}

/** One character for each set of characters that the patterns treat alike. Undefined where there are too many. */
function alphabetOf(programs: readonly Program[]): number[] | undefined {
  const all = programs.flatMap(({ inst }) => inst.filter(({ op }) => op >= OP.firstRune && op <= OP.lastRune));
  const tests = [...new Map(all.map((each) => [`${each.arg} ${Array.from(each.runes).join()}`, each])).values()];
  const edges = tests.flatMap(({ runes }) =>
    Array.from(runes).flatMap((rune) => [rune, rune + 1, ...otherCases(rune)]),
  );
  const ascii = Array.from({ length: 128 }, (_, index) => (index + 32) % 128);
  const candidates = [...new Set([...PREFERRED, ...ascii, 0xe9, 0xe000, ...edges])].filter(isCodePoint);
  if (candidates.length * tests.length > MOST_STEPS) return undefined;

  const byBehaviour = new Map<string, number>();
  for (const candidate of candidates) {
    const behaviour = kindOf(candidate) + tests.map((test) => Number(test.matchRune(candidate))).join('');
    if (!byBehaviour.has(behaviour)) byBehaviour.set(behaviour, candidate);
  }
  return [...byBehaviour.values()];
}

/** With the Kelvin sign and the long s, which fold to K and S. */
function otherCases(rune: number): number[] {
  const character = isCodePoint(rune) ? String.fromCodePoint(rune) : '';
  return [character.toLowerCase(), character.toUpperCase(), 'K', 'ſ'].map((text) => text.codePointAt(0) ?? 0);
}

function isCodePoint(value: number): boolean {
  return value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
}

function kindOf(codePoint: number | undefined): 'edge' | 'newline' | 'word' | 'other' {
  if (codePoint === undefined) return 'edge';
  if (codePoint === 10) return 'newline';
  return /\w/.test(String.fromCodePoint(codePoint)) ? 'word' : 'other';
}

/** The assertions that hold between a text and its next character. */
function contextBetween(text: string, next: number | undefined): number {
  const [before, after] = [kindOf(text.codePointAt(text.length - 1)), kindOf(next)];
  let context = (before === 'word') === (after === 'word') ? EMPTY.noWordBoundary : EMPTY.wordBoundary;
  if (before === 'edge') context |= EMPTY.beginText;
  if (before === 'edge' || before === 'newline') context |= EMPTY.beginLine;
  if (after === 'edge') context |= EMPTY.endText;
  if (after === 'edge' || after === 'newline') context |= EMPTY.endLine;
  return context;
}

/** A match may start anywhere, so each step starts a new thread too. */
function step({ inst, start }: Program, threads: Threads, context: number, next: number | undefined): Threads {
  if (threads === 'matched') return threads;
  const reached = new Set([...threads, start]);
  const waiting = new Set<number>();
  for (const index of reached) {
    const instruction = inst[index];
    if (!instruction) continue;
    const { op, out, arg } = instruction;
    if (op === OP.match) return 'matched';
    if (op === OP.alt || op === OP.altMatch) reached.add(out).add(arg);
    else if (op === OP.capture || op === OP.nop) reached.add(out);
    else if (op === OP.emptyWidth && (arg & ~context) === 0) reached.add(out);
    else if (op >= OP.firstRune && next !== undefined && instruction.matchRune(next)) waiting.add(out);
  }
  return [...waiting].toSorted((a, b) => a - b);
}
