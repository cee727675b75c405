import once from 'lodash/once.js';
import range from 'lodash/range.js';
import { compilePattern } from '../../../../transforms/plain/go-patterns.js';
import { remembered } from '../../../../transforms/plain/remembered.js';

// Runs compiled patterns side by side on all strings at once. The instructions are those of Go's regexp/syntax, which
// re2js compiles to as well.

/** Stands for all strings that the patterns cannot tell apart, whatever follows. The first is the empty string's. */
export interface State {
  /** The patterns that match them. */
  matching: string[];
  next: number[];
  previous: [state: number, character: string][];
}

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
const FOLD_CASE = 1;
const LAST_CASED_LETTER = 0x1ffff;
const MOST_STEPS = 2_000_000;
const PREFERRED = Array.from('a0Ab1-._/: \nz9Z', (character) => character.charCodeAt(0));

/** The instructions that wait for the next character. A pattern that has matched stays so, whatever follows. */
type Threads = readonly number[] | 'matched';

/** Each of `characters` gets a step of its own. Undefined where there are too many states. */
export function automatonOf(patterns: readonly string[], characters: string): State[] | undefined {
  return built(JSON.stringify([characters, ...patterns])).states;
}

const built = remembered((key): { states: State[] | undefined } => {
  const [characters = '', ...patterns] = JSON.parse(key) as string[];
  const programs = patterns.map((pattern) => (compilePattern(pattern)?.re2().prog as Program | undefined) ?? NO_MATCH);
  const alphabet = alphabetOf(programs, characters);
  return { states: alphabet && explore(patterns, programs, alphabet) };
});

const NO_MATCH: Program = { inst: [], start: 0 };

function explore(patterns: string[], programs: Program[], alphabet: number[]): State[] | undefined {
  let stepsLeft = MOST_STEPS;
  const states: State[] = [];
  const numbers = new Map<string, number>();
  const queue: { state: State; last: number | undefined; threads: Threads[] }[] = [];
  const stateFor = (last: number | undefined, threads: Threads[]): number => {
    const key = `${kindOf(last)} ${threads.join('|')}`;
    stepsLeft -= key.length + 10;
    if (!numbers.has(key)) {
      const state: State = { matching: [], next: [], previous: [] };
      numbers.set(key, states.push(state) - 1);
      queue.push({ state, last, threads });
    }
    return numbers.get(key) ?? 0;
  };

  stateFor(
    undefined,
    programs.map(() => []),
  );
  for (const [number, { state, last, threads }] of queue.entries()) {
    const advance = (next: number | undefined): Threads[] =>
      programs.map((program, index) => step(program, threads[index] ?? [], contextBetween(last, next), next));
    const atEnd = advance(undefined);
    state.matching = patterns.filter((_pattern, index) => atEnd[index] === 'matched');
    for (const character of alphabet) {
      const next = stateFor(character, advance(character));
      if (stepsLeft < 0) return undefined;
      state.next.push(next);
      states[next]?.previous.push([number, String.fromCodePoint(character)]);
    }
  }
  return states;
}

/** One character for each set of characters that the patterns treat alike. Undefined where there are too many. */
function alphabetOf(programs: readonly Program[], characters: string): number[] | undefined {
  const all = programs.flatMap(({ inst }) => inst.filter(({ op }) => op >= OP.firstRune && op <= OP.lastRune));
  const tests = [...new Map(all.map((each) => [`${each.arg} ${Array.from(each.runes).join()}`, each])).values()];
  const singled = new Set(Array.from(characters, (character) => character.codePointAt(0) ?? 0));
  const runes = [...tests.flatMap((test) => Array.from(test.runes)), ...singled];
  const edges = [...runes.flatMap((rune) => [rune, rune + 1]), ...tests.flatMap(otherCases)];
  const ascii = Array.from({ length: 128 }, (_, index) => (index + 32) % 128);
  const candidates = [...new Set([...PREFERRED, ...ascii, 0x80, 0xe9, 0xe000, ...edges])].filter(isCodePoint);
  if (candidates.length * tests.length > MOST_STEPS) return undefined;

  const byBehaviour = new Map<string, number>();
  for (const candidate of candidates) {
    const answers = tests.map((test) => Number(test.matchRune(candidate))).join('');
    const behaviour = singled.has(candidate) ? String(candidate) : kindOf(candidate) + answers;
    if (!byBehaviour.has(behaviour)) byBehaviour.set(behaviour, candidate);
  }
  return [...byBehaviour.values()];
}

/** What else a letter matches under `(?i)`. That can be three characters, as with Σ, σ and ς, so the pattern is asked. */
function otherCases(test: Instruction): number[] {
  return test.runes.length === 1 && (test.arg & FOLD_CASE) !== 0
    ? casedLetters().filter((rune) => test.matchRune(rune))
    : [];
}

const casedLetters = once(() =>
  range(LAST_CASED_LETTER + 1).filter((rune) => /\p{Cased}/u.test(String.fromCodePoint(rune))),
);

function isCodePoint(value: number): boolean {
  return value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
}

function kindOf(codePoint: number | undefined): 'edge' | 'newline' | 'word' | 'other' {
  if (codePoint === undefined) return 'edge';
  if (codePoint === 10) return 'newline';
  return /\w/.test(String.fromCodePoint(codePoint)) ? 'word' : 'other';
}

/** The assertions that hold between two characters. */
function contextBetween(last: number | undefined, next: number | undefined): number {
  const [before, after] = [kindOf(last), kindOf(next)];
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
