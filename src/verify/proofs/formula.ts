/** What a CEL condition comes to. An error fails a rule, but `&&` and `||` pass over it where they have their answer. */
export type Truth = boolean | 'error';

export type Choice = string | number | boolean | undefined;

/** Something that a rule reads, with one choice for each way in which the rules can tell its values apart. */
export interface Unknown {
  /** Undefined stands for an error. */
  choices(): Choice[];
}

export type Formula =
  | Truth
  | { kind: 'and' | 'or' | 'same'; left: Formula; right: Formula }
  | { kind: 'if'; condition: Formula; whenTrue: Formula; whenFalse: Formula }
  | { kind: 'test'; unknown: Unknown; test: (choice: Choice) => Truth };

export function choose(condition: Formula, whenTrue: Formula, whenFalse: Formula): Formula {
  return { kind: 'if', condition, whenTrue, whenFalse };
}

export function not(formula: Formula): Formula {
  return choose(formula, false, true);
}

/** As a balanced tree, so that a long list is not deep. */
export function join(kind: 'and' | 'or', formulas: readonly Formula[]): Formula {
  if (formulas.length <= 1) return formulas[0] ?? kind === 'and';
  const middle = Math.floor(formulas.length / 2);
  return { kind, left: join(kind, formulas.slice(0, middle)), right: join(kind, formulas.slice(middle)) };
}

/** A proof that takes more steps than it has fails. */
export interface Steps {
  left: number;
}

type Chosen = Map<Unknown, Choice>;

/** Whether the goal is true for all choices that make every assumption true. */
export function follows(goal: Formula, assumptions: readonly Formula[], steps: Steps): boolean {
  const assumed = join('and', linkedTo(goal, assumptions));
  const chosen: Chosen = new Map();
  const holdsFromHere = (): boolean => {
    const [ofGoal, ofAssumed] = [evaluate(goal, chosen, steps), evaluate(assumed, chosen, steps)];
    if (ofGoal === true || ofAssumed === false || ofAssumed === 'error') return true;
    const next = [ofGoal, ofAssumed].find((result) => typeof result === 'object');
    if (!next || steps.left < 0) return false;
    const holds = next.choices().every((choice) => {
      chosen.set(next, choice);
      return holdsFromHere();
    });
    chosen.delete(next);
    return holds;
  };
  return holdsFromHere();
}

/** The assumptions that share an unknown with the goal, or with another such. The nearest come first. */
function linkedTo(goal: Formula, assumptions: readonly Formula[]): Formula[] {
  const unknownsOf = new Map(assumptions.map((formula) => [formula, unknownsIn(formula)]));
  const reached = new Set(unknownsIn(goal));
  const linked: Formula[] = [];
  for (;;) {
    const shared = (formula: Formula): number =>
      unknownsOf.get(formula)?.filter((each) => reached.has(each)).length ?? 0;
    const next = [...unknownsOf.keys()].filter(shared).toSorted((a, b) => shared(b) - shared(a));
    if (next.length === 0) return linked;
    for (const formula of next) {
      linked.push(formula);
      for (const unknown of unknownsOf.get(formula) ?? []) reached.add(unknown);
      unknownsOf.delete(formula);
    }
  }
}

/** Its truth, or the first unknown that it waits for. */
function evaluate(formula: Formula, chosen: Chosen, steps: Steps): Truth | Unknown {
  steps.left--;
  if (typeof formula !== 'object') return formula;
  if (formula.kind === 'test')
    return chosen.has(formula.unknown) ? formula.test(chosen.get(formula.unknown)) : formula.unknown;
  if (formula.kind === 'if') {
    const condition = evaluate(formula.condition, chosen, steps);
    if (typeof condition !== 'boolean') return condition;
    return evaluate(condition ? formula.whenTrue : formula.whenFalse, chosen, steps);
  }

  const sides = [formula.left, formula.right].map((side) => evaluate(side, chosen, steps));
  const decisive = formula.kind === 'or';
  if (formula.kind !== 'same' && sides.includes(decisive)) return decisive;
  const open = sides.find((side) => typeof side === 'object') ?? sides.find((side) => side === 'error');
  return open ?? (formula.kind === 'same' ? sides[0] === sides[1] : !decisive);
}

function unknownsIn(formula: Formula): Unknown[] {
  if (typeof formula !== 'object') return [];
  if (formula.kind === 'test') return [formula.unknown];
  const parts =
    formula.kind === 'if' ? [formula.condition, formula.whenTrue, formula.whenFalse] : [formula.left, formula.right];
  return parts.flatMap(unknownsIn);
}
