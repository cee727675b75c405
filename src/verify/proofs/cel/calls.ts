import escapeRegExp from 'lodash/escapeRegExp.js';
import { evaluate } from '../../../kubernetes/cel/evaluate.js';
import type { Expression, ExpressionOf } from '../../../kubernetes/cel/expression.js';
import { typeNamed } from '../../../kubernetes/cel/functions/standard.js';
import { BOOL } from '../../../kubernetes/cel/values/types.js';
import { isValidPattern } from '../../../kubernetes/schema/patterns.js';
import { and, digest, expand, flag, inSomeCase, not, or, test, TRUE, truth, type Formula } from '../logic/formula.js';
import { counterOf, partOf, sizeTerm } from './collections.js';
import { areComparable, isEqual, isLess } from './comparisons.js';
import { always, boolean, constant, decided, opaque, optional, type Outcomes, type Term } from './terms.js';

/** Undefined where it knows nothing of these arguments. */
type Meaning = (first: Term, second: Term) => Outcomes | undefined;

const MOST_MEMBERS = 24;

const holding =
  (holds: (first: Term, second: Term) => Formula | undefined, isNegated = false): Meaning =>
  (first, second) => {
    const formula = holds(first, second);
    return formula && decided(isNegated ? not(formula) : formula, first.near);
  };
const equality =
  (whereEqual: boolean): Meaning =>
  (a, b) => {
    const holds = whereEqual ? isEqual(a, b) : not(isEqual(a, b));
    return boolean(and(areComparable(a, b), holds), and(areComparable(a, b), not(holds)), a.near);
  };
const isGreater = (a: Term, b: Term): Formula | undefined => isLess(b, a);

const matching = (patternFor: (text: string) => string): Meaning =>
  holding((text, literal) => {
    if (text.kind !== 'field' || text.type.name !== 'string' || literal.kind !== 'constant') return undefined;
    const pattern = typeof literal.value === 'string' ? patternFor(literal.value) : undefined;
    return pattern !== undefined && isValidPattern(pattern)
      ? test(text.view.place, { on: 'pattern', pattern })
      : undefined;
  });

const size: Meaning = (term) => {
  const found = sizeTerm(term);
  return found && always(found);
};

/** The functions that a proof looks into. */
const MEANINGS = new Map<string, Meaning>(
  Object.entries({
    '==': equality(true),
    '!=': equality(false),
    '<': holding(isLess),
    '>': holding(isGreater),
    '<=': holding(isGreater, true),
    '>=': holding(isLess, true),
    '.isLessThan': holding(isLess),
    '.isGreaterThan': holding(isGreater),
    '.compareTo': ordering,
    in: membership,
    matches: matching((pattern) => pattern),
    '.matches': matching((pattern) => pattern),
    '.contains': matching(escapeRegExp),
    '.startsWith': matching((text) => `^${escapeRegExp(text)}`),
    '.endsWith': matching((text) => `${escapeRegExp(text)}$`),
    size,
    '.size': size,
    '+': sum,
    dyn: always,
    type: ({ type, near }: Term) =>
      ['int', 'string'].includes(type.name) ? always(constant(typeNamed(type.name), type.name, near)) : undefined,
    'optional.of': (term: Term) => always(optional(term, term.near)),
    '.hasValue': holding((term) => (term.kind === 'optional' ? truth(term.inner !== undefined) : undefined)),
    '.value': (term: Term) => (term.kind === 'optional' ? (term.inner ? always(term.inner) : []) : undefined),
  }),
);

/** Functions of strings that never fail. */
const TOTAL = /^(is(URL|IP|CIDR|Quantity|Semver)|\.(contains|startsWith|endsWith|lowerAscii|upperAscii|trim))$/;
/** Functions of a string that fail just where another says no. */
const GUARDS = new Map(
  Object.entries({ quantity: 'isQuantity', url: 'isURL', ip: 'isIP', cidr: 'isCIDR', semver: 'isSemver' }),
);

/** What a function gives that has all its arguments evaluated. */
export function call(expression: ExpressionOf<'call'>, args: readonly Term[], near: Term['near']): Outcomes {
  const { name, type } = expression;
  const [first, second = first] = args;
  const key = digest(name, ...args.map((each) => each.key));
  if (!first || !second || args.every(({ kind }) => kind === 'constant')) return folded(expression, args, key, near);
  const known = args.length <= 2 ? MEANINGS.get(name)?.(first, second) : undefined;
  if (known) return known;

  const areStrings = args.every((each) => each.type.name === 'string');
  const guard = areStrings ? GUARDS.get(name) : undefined;
  const isGuarded =
    guard === undefined
      ? undefined
      : and(
          flag(digest(guard, ...args.map((each) => each.key)), first.near),
          name === 'url' ? hasValidFragment(first) : TRUE,
        );
  const unknown = opaque(key, type, first.near, areStrings && TOTAL.test(name) ? TRUE : isGuarded);
  if (!args.slice(1).every(({ kind }) => kind === 'constant')) return unknown;
  return byMembers(first, (member) => call(expression, [member, ...args.slice(1)], near), unknown);
}

/** `isURL()` does not look at what follows a `#`, and `url()` fails on a bad escape there. */
function hasValidFragment(text: Term): Formula {
  const mayFail = text.kind === 'field' ? test(text.view.place, { on: 'pattern', pattern: '#' }) : TRUE;
  return or(not(mayFail), flag(`${text.key} has a valid fragment`, text.near));
}

/** A function of a string with an enum is worked out for each member. */
function byMembers(term: Term, forMember: (member: Term) => Outcomes, forOthers: Outcomes): Outcomes {
  if (term.kind !== 'field' || term.type.name !== 'string') return forOthers;
  const { place } = term.view;
  const all = place.step === 'key' ? [] : place.field.schemas.flatMap((schema) => schema?.enum ?? []);
  const members = [...new Set(all.filter((member) => typeof member === 'string'))];
  if (members.length === 0 || members.length > MOST_MEMBERS) return forOthers;
  const ofMembers = members.map((member) => ({
    when: test(place, { on: 'member', members: [member] }),
    what: forMember(constant(member, '', place)),
  }));
  return expand(
    [...ofMembers, { when: not(test(place, { on: 'member', members })), what: forOthers }],
    (cases) => cases,
  );
}

function folded(expression: ExpressionOf<'call'>, args: readonly Term[], key: string, near: Term['near']): Outcomes {
  const operands = args.map((term): Expression => ({
    kind: 'constant',
    type: term.type,
    source: term.key,
    value: term.kind === 'constant' && term.value,
  }));
  const evaluation = evaluate({ ...expression, args: operands });
  if (evaluation.result === 'value') return always(constant(evaluation.value, key, near, expression.type));
  return evaluation.result === 'error' ? [] : opaque(key, expression.type, near);
}

function ordering(a: Term, b: Term): Outcomes | undefined {
  const [isBefore, isAfter] = [isLess(a, b), isLess(b, a)];
  if (!isBefore || !isAfter) return undefined;
  const whens = [isBefore, and(not(isBefore), not(isAfter)), isAfter];
  return whens.map((when, index) => ({ when, what: constant(BigInt(index - 1), '', a.near) }));
}

function membership(item: Term, holder: Term): Outcomes | undefined {
  if (holder.type.name === 'map') {
    const { isThere, isAbsent } = partOf(holder, item, holder.type.parameters[1] ?? BOOL);
    return boolean(isThere, isAbsent, item.near);
  }
  const members: unknown[] = holder.kind === 'constant' && Array.isArray(holder.value) ? holder.value : [0];
  if (item.kind === 'field' && members.every((member) => typeof member === 'string'))
    return decided(test(item.view.place, { on: 'member', members }), item.near);
  const count = counterOf(holder);
  if (!count) return undefined;
  const isAmong = count(1, (element) =>
    inSomeCase(element.item, (other) => and(areComparable(item, other), isEqual(item, other))),
  );
  const isUnreadable = count(1, (element) => not(inSomeCase(element.item, (other) => areComparable(item, other))));
  return boolean(isAmong, and(not(isAmong), not(isUnreadable)), item.near);
}

/** Integers that are known to be small cannot overflow. */
function sum(a: Term, b: Term): Outcomes | undefined {
  if (!a.range || !b.range) return undefined;
  const range = [a.range[0] + b.range[0], a.range[1] + b.range[1]] as const;
  if (![...range, ...a.range, ...b.range].every(Number.isSafeInteger)) return undefined;
  return always({ kind: 'opaque', key: digest('+', ...[a.key, b.key].toSorted()), type: a.type, near: a.near, range });
}
