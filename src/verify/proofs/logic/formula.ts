import { hash } from 'node:crypto';
import type { Value } from '../../../kubernetes/cel/values/values.js';
import { KINDS, type Kind, type Test } from '../values/tests.js';
import type { Place } from './place.js';

/** A statement about an object, and about the stored one that it replaces. */
export type Formula =
  | { kind: 'test'; place: Place; test: Test }
  /** Something that a proof cannot look into. It may be true or false, and flags of one name are the same. */
  | { kind: 'flag'; name: string; near: Place; rank?: Rank; consequences?: Consequences }
  | { kind: 'not'; of: Formula }
  | { kind: 'atLeast'; least: number; parts: readonly Formula[] }
  | Quantifier;

/** At least so many of the items of a list, or of the undeclared keys of an object, meet `body`. */
export interface Quantifier {
  kind: 'some';
  least: number;
  holder: Place;
  step: 'item' | 'entry';
  body: (slot: Place) => Formula;
  /** Equal for two that count the same. */
  counts: string;
}

/** What follows from a flag being true. It is given the tests that a proof has made so far, so that it can stay small. */
export type Consequences = (tests: ReadonlyMap<Place, ReadonlyMap<string, Test>>) => Formula;

/** Makes a flag say that `term` is below `bound`, or at most that. Flags of one term follow from each other. */
export interface Rank {
  term: string;
  bound: Value;
  isInclusive: boolean;
}

export const TRUE: Formula = { kind: 'atLeast', least: 0, parts: [] };
export const FALSE: Formula = { kind: 'not', of: TRUE };

export function truth(holds: boolean): Formula {
  return holds ? TRUE : FALSE;
}

export function not(of: Formula): Formula {
  if (of === TRUE) return FALSE;
  return of.kind === 'not' ? of.of : { kind: 'not', of };
}

export function atLeast(wanted: number, all: readonly Formula[]): Formula {
  const parts = all.filter((part) => part !== TRUE && part !== FALSE);
  const least = wanted - all.filter((part) => part === TRUE).length;
  if (least <= 0 || least > parts.length) return truth(least <= 0);
  return parts.length === 1 && parts[0] ? parts[0] : { kind: 'atLeast', least, parts };
}

export function and(...parts: Formula[]): Formula {
  return atLeast(parts.length, parts);
}

export function or(...parts: Formula[]): Formula {
  return atLeast(1, parts);
}

export function implies(premise: Formula, conclusion: Formula): Formula {
  return or(not(premise), conclusion);
}

export function test(place: Place, question: Test): Formula {
  return { kind: 'test', place, test: question };
}

export function is(place: Place, ...kinds: Kind[]): Formula {
  return test(place, { on: 'kind', kinds });
}

export function isNot(place: Place, ...kinds: Kind[]): Formula {
  return is(place, ...KINDS.filter((kind) => !kinds.includes(kind)));
}

export function hasSize(place: Place, least: number): Formula {
  return least <= 0 ? TRUE : test(place, { on: 'size', least });
}

export function flag(name: string, near: Place, rank?: Rank): Formula {
  return { kind: 'flag', name, near, rank };
}

export function some(least: number, holder: Place, step: Quantifier['step'], body: Quantifier['body']): Formula {
  // The body is told from others by what it says of an item that is never solved for, and has a negative number.
  const ofAnyItem = body(holder.slot(step, -++holder.openQuantifiers));
  holder.openQuantifiers--;
  if (least <= 0 || ofAnyItem === FALSE) return truth(least <= 0);
  const isLargeEnough = and(is(holder, step === 'item' ? 'list' : 'object'), hasSize(holder, least));
  if (ofAnyItem === TRUE) return isLargeEnough;
  return and(isLargeEnough, {
    kind: 'some',
    least,
    holder,
    step,
    body,
    counts: digest(holder.id, step, keyOfFormula(ofAnyItem)),
  });
}

/** A short name for a long one. */
export function digest(...parts: (string | number)[]): string {
  return hash('sha1', JSON.stringify(parts), 'base64');
}

const keys = new WeakMap<Formula, string>();

/** Equal for two formulas that are built alike. */
export function keyOfFormula(formula: Formula): string {
  const key = keys.get(formula) ?? digest(formula.kind, ...describe(formula));
  keys.set(formula, key);
  return key;
}

function describe(formula: Formula): (string | number)[] {
  switch (formula.kind) {
    case 'test':
      return [formula.place.id, JSON.stringify(formula.test)];
    case 'flag':
      return [formula.name];
    case 'not':
      return [keyOfFormula(formula.of)];
    case 'atLeast':
      return [formula.least, ...formula.parts.map(keyOfFormula).toSorted()];
    case 'some':
      return [formula.least, formula.counts];
  }
}

/** One of several things that a value can be, and when it is that. At most one case of a value holds. */
export interface Case<What> {
  when: Formula;
  what: What;
}

/** That some case holds, and is as `holds` says. */
export function inSomeCase<What>(cases: readonly Case<What>[], holds: (what: What) => Formula = () => TRUE): Formula {
  return atLeast(
    1,
    cases.map(({ when, what }) => and(when, holds(what))),
  );
}

/** The cases of each case. */
export function expand<What, Next>(
  cases: readonly Case<What>[],
  next: (what: What) => readonly Case<Next>[],
): Case<Next>[] {
  const all = cases.flatMap(({ when, what }) =>
    next(what).map((inner) => ({ when: and(when, inner.when), what: inner.what })),
  );
  return all.filter(({ when }) => when !== FALSE);
}

export function isEquivalent(a: Formula, b: Formula): Formula {
  return and(implies(a, b), implies(b, a));
}

const MOST_CASES = 16;

/** Formulas of which one holds just where this one does. */
export function casesOf(formula: Formula): Formula[] {
  const inner = formula.kind === 'not' ? formula.of : formula;
  if (inner.kind !== 'atLeast' || inner.parts.length === 0) return [formula];
  const isNegated = inner !== formula;
  const parts = inner.parts.map((part) => casesOf(isNegated ? not(part) : part));
  const least = isNegated ? parts.length - inner.least + 1 : inner.least;
  if (least === 1) return parts.flat().length <= MOST_CASES ? parts.flat() : [formula];
  if (least < parts.length || parts.reduce((count, { length }) => count * length, 1) > MOST_CASES) return [formula];
  return parts.reduce((all, next) => all.flatMap((earlier) => next.map((each) => and(earlier, each))));
}
