import { isConstant, keyOf, partsOf, type Expression, type ExpressionOf } from '../../../kubernetes/cel/expression.js';
import { evaluate } from '../../../kubernetes/cel/evaluate.js';
import { macroOf } from '../../../kubernetes/cel/macros.js';
import { DYN, typeOfField, type CelType } from '../../../kubernetes/cel/values/types.js';
import {
  and,
  digest,
  expand,
  inSomeCase,
  keyOfFormula,
  not,
  or,
  TRUE,
  type Case,
  type Formula,
} from '../logic/formula.js';
import type { Place } from '../logic/place.js';
import { call } from './calls.js';
import { among, counterOf, listOf, partOf } from './collections.js';
import {
  always,
  boolean,
  constant,
  gives,
  keyOfOutcomes,
  merged,
  opaque,
  optional,
  type Counter,
  type Element,
  type Outcomes,
  type Term,
} from './terms.js';

/** What the variables of a rule hold, and the place that the rule is on. */
export interface Scope {
  variables: Readonly<Record<string, Outcomes>>;
  near: Place;
}

/** What an expression gives for each object, as cases. */
export function translate(expression: Expression, scope: Scope): Outcomes {
  const { near } = scope;
  const evaluation = isConstant(expression) ? evaluate(expression) : undefined;
  if (evaluation?.result === 'value')
    return always(constant(evaluation.value, keyOf(expression), near, expression.type));
  switch (expression.kind) {
    case 'variable':
      return scope.variables[expression.name] ?? [];
    case 'select':
      return lookUp(translate(expression.of, scope), always(constant(expression.field, '', near)), expression);
    case 'index':
      return lookUp(translate(expression.of, scope), translate(expression.index, scope), expression);
    case 'has':
      return has(expression, scope);
    case 'call':
      return merged(translateCall(expression, scope), expression.type);
    case 'list': {
      const items = expression.items.map((item) => translate(item, scope));
      const key = digest('list', ...items.map(keyOfOutcomes));
      return listOf(among(items.map((item) => ({ item }))), key, near, and(...items.map((item) => inSomeCase(item))));
    }
    case 'loop':
      return merged(
        expand(translate(expression.range, scope), (range) => loop(expression, range, scope)),
        expression.type,
      );
    default:
      return unknown(expression, scope);
  }
}

/** The same for the same expression on the same values, and that is all that is known of it. */
function unknown(expression: Expression, scope: Scope, ...given: string[]): Outcomes {
  return opaque(keyIn(expression, scope, ...given), expression.type, scope.near);
}

function keyIn(expression: Expression, { variables }: Scope, ...given: string[]): string {
  const names = partsOf(expression).flatMap((part) => (part.kind === 'variable' ? [part.name] : []));
  return digest(
    keyOf(expression),
    ...given,
    ...[...new Set(names)].map((name) => keyOfOutcomes(variables[name] ?? [])),
  );
}

function lookUp(
  holders: Outcomes,
  keys: Outcomes,
  { isOptional, type }: { isOptional: boolean; type: CelType },
): Outcomes {
  const found = expand(holders, (holder) =>
    expand(keys, (key): Outcomes => {
      const { isAbsent, value } = partOf(holder, key, isOptional ? (type.parameters[0] ?? DYN) : type);
      if (!isOptional) return value;
      const none = { when: isAbsent, what: optional(undefined, holder.near) };
      return [none, ...value.map(({ when, what }) => ({ when, what: optional(what, holder.near) }))];
    }),
  );
  return merged(found, type);
}

function has({ of, field }: ExpressionOf<'has'>, scope: Scope): Outcomes {
  const holder = of.type.name === 'optional' ? (of.type.parameters[0] ?? DYN) : of.type;
  const type = (holder.name === 'map' ? holder.parameters[1] : typeOfField(holder, field)) ?? DYN;
  const parts = translate(of, scope).map(({ when, what }) => ({
    when,
    what: partOf(what, constant(field, '', scope.near), type),
  }));
  return boolean(
    inSomeCase(parts, ({ isThere }) => isThere),
    inSomeCase(parts, ({ isAbsent }) => isAbsent),
    scope.near,
  );
}

function translateCall(expression: ExpressionOf<'call'>, scope: Scope): Outcomes {
  const { near } = scope;
  const args = expression.args.map((argument) => translate(argument, scope));
  const [first = [], second = [], third = []] = args;
  const whereEach = (value: boolean): Formula[] => args.map((argument) => gives(argument, value));
  switch (expression.name) {
    case '&&':
      return boolean(and(...whereEach(true)), or(...whereEach(false)), near);
    case '||':
      return boolean(or(...whereEach(true)), and(...whereEach(false)), near);
    case '!_':
      return boolean(gives(first, false), gives(first, true), near);
    case '?:':
      return expand(
        [
          { when: gives(first, true), what: second },
          { when: gives(first, false), what: third },
        ],
        (branch) => branch,
      );
    case '.or':
    case '.orValue':
      return expand(first, (term) => {
        if (term.kind !== 'optional') return unknown(expression, scope);
        return term.inner ? always(expression.name === '.or' ? term : term.inner) : second;
      });
    default:
      return expand(combinations(args), (terms) => call(expression, terms, near));
  }
}

function combinations(args: readonly Outcomes[]): Case<Term[]>[] {
  const extend = (earlier: Case<Term[]>[], next: Outcomes): Case<Term[]>[] =>
    expand(earlier, (terms) => next.map(({ when, what }) => ({ when, what: [...terms, what] })));
  return args.reduce(extend, [{ when: TRUE, what: [] }]);
}

/** One round of a loop: whether the element is kept, and what it gives. */
interface Round {
  passes: Formula;
  fails: Formula;
  result: Outcomes;
}

function loop(expression: ExpressionOf<'loop'>, range: Term, scope: Scope): Outcomes {
  const { name, variables } = expression;
  const count = counterOf(range);
  const needsIndex = variables.length > 1 && range.type.name !== 'map';
  if (!count || needsIndex) return unknown(expression, scope);
  const roundOf = roundsOf(expression, scope);
  const some = (least: number, holds: (round: Round) => Formula): Formula =>
    count(least, (element) => holds(roundOf(element)));
  const { near } = scope;

  if (name === 'all')
    return boolean(
      not(some(1, ({ passes }) => not(passes))),
      some(1, ({ fails }) => fails),
      near,
    );
  if (name === 'exists')
    return boolean(
      some(1, ({ passes }) => passes),
      not(some(1, ({ fails }) => not(fails))),
      near,
    );
  const isDefined = not(some(1, ({ passes, fails, result }) => not(or(fails, and(passes, inSomeCase(result))))));
  if (name === 'exists_one' || name === 'existsOne') {
    const isOne = and(
      some(1, ({ passes }) => passes),
      not(some(2, ({ passes }) => passes)),
    );
    return boolean(and(isDefined, isOne), and(isDefined, not(isOne)), near);
  }
  if (name !== 'filter' && name !== 'map') return unknown(expression, scope);
  const kept: Counter = (least, holds) => some(least, ({ passes, result }) => and(passes, holds({ item: result })));
  return listOf(kept, keyIn(expression, scope, range.key, keyOfFormula(isDefined)), near, isDefined);
}

function roundsOf(expression: ExpressionOf<'loop'>, scope: Scope): (element: Element) => Round {
  const { variables, body } = expression;
  const { conditions } = macroOf(expression);
  const [condition] = body.slice(0, conditions);
  const [transform] = body.slice(conditions);
  const rounds = new Map<string, Round>();
  return ({ item, value = [] }) => {
    const key = keyOfOutcomes([...item, ...value]);
    const known = rounds.get(key);
    if (known) return known;
    const bound = Object.fromEntries(variables.map((variable, position) => [variable, position === 0 ? item : value]));
    const inner = { near: item[0]?.what.near ?? scope.near, variables: { ...scope.variables, ...bound } };
    const verdict = condition ? translate(condition, inner) : always(constant(true, '', scope.near));
    const round = {
      passes: gives(verdict, true),
      fails: gives(verdict, false),
      result: transform ? translate(transform, inner) : item,
    };
    rounds.set(key, round);
    return round;
  };
}
