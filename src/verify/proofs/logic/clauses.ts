import uniq from 'lodash/uniq.js';
import { TooHard } from '../values/tests.js';

/** Twice the number of a variable, and one more for its negation. */
export type Literal = number;

export const opposite = (literal: Literal): Literal => literal ^ 1;
const variableOf = (literal: Literal): number => literal >> 1;

const ACTIVITY_GROWTH = 1.05;

/** A satisfiability solver: it guesses, propagates, and learns a clause from each conflict. */
export class Clauses {
  steps = 0;
  private isContradictory = false;
  /** By literal. A clause watches its first two. */
  private readonly isSet: boolean[] = [];
  private readonly watchers: Literal[][][] = [];
  /** By variable. */
  private readonly guesses: Literal[] = [];
  private readonly levels: number[] = [];
  private readonly reasons: (Literal[] | undefined)[] = [];
  private readonly activity: number[] = [];

  private readonly trail: Literal[] = [];
  private readonly levelStarts: number[] = [];
  private propagated = 0;
  private bump = 1;

  constructor(private readonly mostSteps: number) {}

  /** Until there are conflicts, variables are guessed in the order in which they were made. */
  variable(firstGuess: boolean): Literal {
    const literal = this.isSet.length;
    this.isSet.push(false, false);
    this.watchers.push([], []);
    this.guesses.push(firstGuess ? literal : opposite(literal));
    this.levels.push(0);
    this.reasons.push(undefined);
    this.activity.push(0);
    return literal;
  }

  holds(literal: Literal): boolean {
    return this.isSet[literal] === true;
  }

  /** At least one of them must hold. */
  add(literals: readonly Literal[]): void {
    this.undoTo(0);
    if (literals.some((literal) => this.holds(literal))) return;
    const clause = uniq(literals.filter((literal) => !this.holds(opposite(literal))));
    if (clause.length === 0) this.isContradictory = true;
    else if (clause.length === 1) this.set(clause[0] ?? 0, undefined);
    else this.watch(clause);
  }

  /** Whether all clauses can hold. `holds` then tells how. Throws TooHard. */
  solve(): boolean {
    while (!this.isContradictory) {
      if (this.steps > this.mostSteps) throw new TooHard();
      const conflict = this.propagate();
      if (conflict && this.levelStarts.length === 0) this.isContradictory = true;
      else if (conflict) this.learn(conflict);
      else if (!this.guess()) return true;
    }
    return false;
  }

  private watch(clause: Literal[]): void {
    for (const literal of clause.slice(0, 2)) this.watchers[literal]?.push(clause);
  }

  private set(literal: Literal, reason: Literal[] | undefined): void {
    this.isSet[literal] = true;
    this.levels[variableOf(literal)] = this.levelStarts.length;
    this.reasons[variableOf(literal)] = reason;
    this.trail.push(literal);
  }

  private undoTo(level: number): void {
    const start = this.levelStarts[level];
    if (start === undefined) return;
    this.levelStarts.length = level;
    for (const literal of this.trail.splice(start)) this.isSet[literal] = false;
    this.propagated = start;
  }

  /** False where no variable is left. */
  private guess(): boolean {
    let best = -1;
    for (let variable = 0; variable < this.guesses.length; variable++) {
      if (this.holds(2 * variable) || this.holds(2 * variable + 1)) continue;
      if (best < 0 || (this.activity[variable] ?? 0) > (this.activity[best] ?? 0)) best = variable;
    }
    this.steps += this.guesses.length >> 4;
    if (best < 0) return false;
    this.levelStarts.push(this.trail.length);
    this.set(this.guesses[best] ?? 0, undefined);
    return true;
  }

  /** Sets what the clauses leave no choice about. Gives a clause that can no longer hold, if it meets one. */
  private propagate(): Literal[] | undefined {
    while (this.propagated < this.trail.length) {
      const failed = opposite(this.trail[this.propagated++] ?? 0);
      const clauses = this.watchers[failed] ?? [];
      this.steps += 1 + clauses.length;
      const staying = clauses.filter((clause) => !this.watchAnother(clause, failed));
      this.watchers[failed] = staying;
      for (const clause of staying) {
        const [last = 0] = clause;
        if (this.holds(opposite(last))) return clause;
        if (!this.holds(last)) this.set(last, clause);
      }
    }
    return undefined;
  }

  /** Where it finds none, the other watched literal comes first, and has to hold. */
  private watchAnother(clause: Literal[], failed: Literal): boolean {
    if (clause[0] === failed) [clause[0], clause[1]] = [clause[1] ?? 0, failed];
    if (this.holds(clause[0] ?? 0)) return false;
    for (let index = 2; index < clause.length; index++) {
      const literal = clause[index] ?? 0;
      if (this.holds(opposite(literal))) continue;
      [clause[1], clause[index]] = [literal, failed];
      this.watchers[literal]?.push(clause);
      return true;
    }
    return false;
  }

  /** Follows a conflict back until one literal of the last guess's level is left, and sets that the other way. */
  private learn(conflict: Literal[]): void {
    const levelOf = (literal: Literal): number => this.levels[variableOf(literal)] ?? 0;
    const seen = new Set<number>();
    const earlier: Literal[] = [];
    let open = 0;
    let position = this.trail.length;
    let clause = conflict;
    for (;;) {
      for (const literal of clause) {
        const variable = variableOf(literal);
        if (seen.has(variable) || levelOf(literal) === 0) continue;
        seen.add(variable);
        this.activity[variable] = (this.activity[variable] ?? 0) + this.bump;
        if (levelOf(literal) === this.levelStarts.length) open++;
        else earlier.push(literal);
      }
      do position--;
      while (!seen.has(variableOf(this.trail[position] ?? 0)));
      if (--open === 0) break;
      clause = this.reasons[variableOf(this.trail[position] ?? 0)] ?? [];
    }

    const turned = opposite(this.trail[position] ?? 0);
    const learned = [turned, ...earlier.toSorted((a, b) => levelOf(b) - levelOf(a))];
    this.undoTo(learned[1] === undefined ? 0 : levelOf(learned[1]));
    if (learned.length > 1) this.watch(learned);
    this.set(turned, learned);
    this.bump *= ACTIVITY_GROWTH;
  }
}
