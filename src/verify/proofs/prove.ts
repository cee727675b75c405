import { keyOf, operandsOf, partsOf, type Expression, type ExpressionOf } from '../../kubernetes/cel/expression.js';
import { toProgram } from '../../kubernetes/cel/program.js';
import { BOOL, hasFields, INT } from '../../kubernetes/cel/types.js';
import { Facts, type Place } from './facts.js';
import {
  choose,
  follows,
  join,
  not,
  type Choice,
  type Formula,
  type Steps,
  type Truth,
  type Unknown,
} from './formula.js';
import { neededOperands, withChoiceOutside, withPlainFields } from './respell.js';

// A rule is taken apart at `&&`, `||`, `!` and `?:`. What is left are unknowns, and all their choices are tried. Two
// unknowns are taken to be independent, which can only make a proof fail, never succeed.

const STEPS = 1_000_000;
/** Translating an expression takes about as long as evaluating this many formulas. */
const STEPS_TO_TRANSLATE = 50;

const COMPARISONS = new Map<string, (a: number, b: number) => boolean>([
  ['==', (a, b) => a === b],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);
const NEVER_FAIL = /^\.?(size|contains|startsWith|endsWith|lowerAscii|upperAscii|trim|is[A-Z]\w+|in|[=!]=|[<>]=?|<=>)$/;
const ORDERED = ['int', 'string', 'timestamp', 'duration'];

/** Whether a rule holds for every value that passed a schema and met the assumptions. */
export function prove(goal: Expression, assumptions: readonly Expression[], self: Place): boolean {
  const facts = new Facts(new Map(Object.entries({ self, oldSelf: self })));
  return new Proof(facts, { left: STEPS }).shows(goal, assumptions);
}

class Proof {
  private readonly unknowns = new Map<string, Unknown & { constants: Choice[] }>();
  private readonly quantifiers = new Map<string, ExpressionOf<'loop'>>();

  constructor(
    private readonly facts: Facts,
    private readonly steps: Steps,
  ) {}

  shows(goal: Expression, assumptions: readonly Expression[]): boolean {
    const wanted = this.translate(goal);
    const inGoal = [...this.quantifiers.values()];
    const assumed = assumptions.map((assumption) => this.translate(assumption));
    const lemmas = inGoal.flatMap((quantifier) => this.lemmasFor(quantifier));
    // Past its steps, a translation is not to be trusted.
    return this.steps.left > 0 && follows(wanted, [...assumed, ...lemmas], this.steps);
  }

  private translate(written: Expression): Formula {
    this.steps.left -= STEPS_TO_TRANSLATE;
    if (this.steps.left < 0) return 'error';
    const expression = withPlainFields(written);
    if (expression.kind === 'literal') return expression.value === true;
    if (expression.kind === 'has') return this.ifReadable(expression.of, this.has(expression.of, expression.field));
    const logical = expression.kind === 'call' ? this.translateLogic(expression) : undefined;
    if (logical !== undefined) return logical;

    const choice = withChoiceOutside(expression);
    if (choice) return choose(this.translate(choice[0]), this.translate(choice[1]), this.translate(choice[2]));
    if (partsOf(expression).every(({ kind }) => kind !== 'variable')) {
      if (toProgram(expression)({}) === 'holds') return true;
      if (toProgram({ kind: 'call', name: '!_', args: [expression], type: BOOL })({}) === 'holds') return false;
    }
    return this.ifReadable(expression, this.translateAtom(expression));
  }

  private translateLogic({ name, args }: ExpressionOf<'call'>): Formula | undefined {
    const [first, second] = args;
    const all = (): Formula[] => args.map((argument) => this.translate(argument));
    if (name === '&&' || name === '||') return join(name === '&&' ? 'and' : 'or', all());
    if (name === '!_' && first) return not(this.translate(first));
    if (!first || !second) return undefined;

    const equalTo = (other: Expression): Formula =>
      this.translate({ kind: 'call', name: '==', args: [first, other], type: BOOL });
    if (name === '!=') return not(equalTo(second));
    const isListOfLiterals = second.kind === 'list' && second.items.every(({ kind }) => kind === 'literal');
    if (name === 'in' && isListOfLiterals && second.items.length > 0) return join('or', second.items.map(equalTo));
    if (name === '==' && args.every(({ type }) => type.name === 'bool'))
      return { kind: 'same', left: this.translate(first), right: this.translate(second) };
    return undefined;
  }

  private translateAtom(expression: Expression): Formula {
    if (expression.kind === 'loop') return this.translateQuantifier(expression);
    const comparison =
      expression.kind === 'call'
        ? (this.translateComparison(expression) ?? this.translateOrder(expression))
        : undefined;
    return comparison ?? this.test(expression, (choice) => choice === true);
  }

  /** Two values are in one order however they are compared, so that `a < b` shows `a <= b` and `b > a`. */
  private translateOrder({ name, args: [first, second] }: ExpressionOf<'call'>): Formula | undefined {
    const compare = COMPARISONS.get(name);
    if (!compare || !first || !second || first.type.name !== second.type.name) return undefined;
    // Equality of lists goes by the list type of the left side, so only two of one schema may change places.
    if (!ORDERED.includes(first.type.name) && !(name === '==' && isSameField(first, second))) return undefined;

    const isSwapped = keyOf(first) > keyOf(second);
    const order: Expression = {
      kind: 'call',
      name: '<=>',
      args: isSwapped ? [second, first] : [first, second],
      type: INT,
    };
    this.unknownFor(order).constants.push(0);
    return this.test(order, (sign) => (isSwapped ? compare(0, sign as number) : compare(sign as number, 0)));
  }

  /** A comparison with a constant, so that `a < 5` can show `a < 10`, and `a == 'x'` rule out `a == 'y'`. */
  private translateComparison({ name, args }: ExpressionOf<'call'>): Formula | undefined {
    const compare = COMPARISONS.get(name);
    const literal = args.findLast((argument) => argument.kind === 'literal');
    const term = args[0] === literal ? args[1] : args[0];
    if (!compare || !literal || !term || term.type.name !== literal.type.name) return undefined;
    const constant = literal.type.name === 'string' ? String(literal.value) : Number(literal.value);
    const isExact = typeof constant === 'string' ? name === '==' : Math.abs(constant) < 2 ** 52;
    if (!isExact || literal.type.name === 'null') return undefined;

    const isConstantFirst = args[0] === literal;
    const holds = (choice: Choice): boolean =>
      isConstantFirst ? compare(constant as number, choice as number) : compare(choice as number, constant as number);
    if (term.kind === 'literal') return holds(typeof constant === 'string' ? String(term.value) : Number(term.value));
    if (this.countsNothing(term)) return holds(0);
    this.unknownFor(term).constants.push(constant);
    return this.test(term, holds);
  }

  /** The size of an empty list, or of what a filter leaves that no item passes. */
  private countsNothing(term: Expression): boolean {
    const list = term.kind === 'call' && /^\.?size$/.test(term.name) ? term.args[0] : undefined;
    if (list?.kind === 'list') return list.items.length === 0;
    return list?.kind === 'loop' && list.name === 'filter' && this.holdsForNoItem(list);
  }

  private translateQuantifier(loop: ExpressionOf<'loop'>): Formula {
    const { name, range, body } = loop;
    if (range.kind === 'list' && range.items.length === 0) return name === 'all';
    if (name === 'all' && body[0] && this.neverFails(range) && this.forEachItem(loop)?.shows(body[0], [])) return true;
    if (name !== 'all' && this.holdsForNoItem(loop)) return false;
    if (name === 'all' || name === 'exists') this.quantifiers.set(keyOf(loop), loop);
    return this.test(loop, (choice) => choice === true);
  }

  private holdsForNoItem(loop: ExpressionOf<'loop'>): boolean {
    const negated: Expression = { kind: 'call', name: '!_', args: loop.body, type: BOOL };
    return this.neverFails(loop.range) && this.forEachItem(loop)?.shows(negated, []) === true;
  }

  private forEachItem({ range, variables: [variable, second] }: ExpressionOf<'loop'>): Proof | undefined {
    return variable && !second ? new Proof(this.facts.inLoop(variable, range), this.steps) : undefined;
  }

  /** What holds for all items, or for some, still does with a weaker condition. */
  private lemmasFor(weaker: ExpressionOf<'loop'>): Formula[] {
    const isTrue = (loop: Expression): Formula => ({
      kind: 'test',
      unknown: this.unknownFor(loop),
      test: (choice) => choice === true,
    });
    const [condition] = weaker.body;
    return [...this.quantifiers.values()]
      .filter((other) => other !== weaker && other.name === weaker.name && keyOf(other.range) === keyOf(weaker.range))
      .filter(
        (other) => other.variables.length === 1 && condition && this.forEachItem(weaker)?.shows(condition, other.body),
      )
      .map((stronger) => choose(isTrue(stronger), isTrue(weaker), true));
  }

  private has(of: Expression, field: string): Formula {
    const known = this.neverFails(of) ? this.facts.has(of, field) : undefined;
    return known ?? this.test({ kind: 'has', of, field, type: BOOL }, (choice) => choice === true);
  }

  /** Reading a field that is absent is an error. */
  private ifReadable(expression: Expression, formula: Formula): Formula {
    let guarded = formula;
    if (expression.kind === 'select' && !expression.isOptional)
      guarded = choose(this.has(expression.of, expression.field), guarded, 'error');
    for (const operand of neededOperands(expression)) guarded = this.ifReadable(operand, guarded);
    return guarded;
  }

  /** Once the fields that it reads are there. */
  private neverFails(expression: Expression): boolean {
    const operands = operandsOf(expression);
    const isTyped = operands.every(({ type }) => type.name !== 'dyn');
    switch (expression.kind) {
      case 'literal':
      case 'list':
        break;
      case 'variable':
        return this.facts.placeOf(expression) !== undefined;
      case 'select':
      case 'has':
        if (!hasFields(expression.of.type) && expression.of.type.name !== 'map') return false;
        break;
      case 'call': {
        const hasValidPattern = expression.name === '.matches' && operands[1]?.kind === 'literal';
        if (!isTyped || !(NEVER_FAIL.test(expression.name) || hasValidPattern)) return false;
        break;
      }
      default:
        return false;
    }
    return operands.every((operand) => this.neverFails(operand));
  }

  private test(term: Expression, holds: (choice: Choice) => boolean): Formula {
    const test = (choice: Choice): Truth => (choice === undefined ? 'error' : holds(choice));
    return { kind: 'test', unknown: this.unknownFor(term), test };
  }

  private unknownFor(term: Expression): Unknown & { constants: Choice[] } {
    const constants: Choice[] = [];
    const choices = (): Choice[] => [
      ...this.facts.choicesFor(term.type.name === 'dyn' ? { ...term, type: BOOL } : term, [...new Set(constants)]),
      ...(this.neverFails(term) && term.type.name !== 'dyn' ? [] : [undefined]),
    ];
    const unknown = this.unknowns.get(keyOf(term)) ?? { constants, choices };
    this.unknowns.set(keyOf(term), unknown);
    return unknown;
  }
}

/** Whether they are `self` and `oldSelf`, or the same field below each. */
function isSameField(a: Expression, b: Expression): boolean {
  if (a.kind === 'select' && b.kind === 'select') return a.field === b.field && isSameField(a.of, b.of);
  return [a, b].every((side) => side.kind === 'variable' && (side.name === 'self' || side.name === 'oldSelf'));
}
