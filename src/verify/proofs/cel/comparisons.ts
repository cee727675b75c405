import { compare, equals, Opaque, Whole, type Value } from '../../../kubernetes/cel/values/values.js';
import { and, digest, FALSE, flag, not, test, TRUE, truth, type Formula } from '../logic/formula.js';
import type { Term } from './terms.js';

const NUMBERS = ['int', 'uint', 'double'];
const ORDERED = ['int', 'uint', 'string', 'bytes', 'duration', 'timestamp', 'quantity'];

/** A double that a rule has worked out may be NaN, which has no order. JSON has none. */
function hasOrder({ kind, type }: Term): boolean {
  return ORDERED.includes(type.name) || (type.name === 'double' && kind === 'field');
}

function isPlainNumber(term: Term): boolean {
  return (
    term.kind === 'constant' &&
    NUMBERS.includes(term.type.name) &&
    Math.abs(Number(rankOf(term.value))) <= Number.MAX_SAFE_INTEGER
  );
}

/** What a constant is ordered by. */
function rankOf(value: Value): Value {
  if (value instanceof Opaque) return BigInt(value.identity);
  return value instanceof Whole ? value.value : value;
}

/** Undefined where the two have no order that a proof knows of. */
export function isLess(a: Term, b: Term): Formula | undefined {
  const areNumbers = [a, b].every((term) => NUMBERS.includes(term.type.name));
  if (![a, b].every((term) => hasOrder(term) || isPlainNumber(term)) || (a.type.name !== b.type.name && !areNumbers))
    return undefined;
  if (a.kind === 'constant' && b.kind === 'constant') return truth(compare(rankOf(a.value), rankOf(b.value)) < 0);
  if (b.kind === 'constant') return isBelow(a, b.value, false);
  if (a.kind === 'constant') return not(isBelow(b, a.value, true));
  if (a.key === b.key) return FALSE;
  const [first, second] = a.key < b.key ? [a, b] : [b, a];
  const isFirstLess = flag(digest('<', first.key, second.key), second.near);
  return and(not(areAlike(a, b)), first === a ? isFirstLess : not(isFirstLess));
}

function isBelow(term: Term, limit: Value, isInclusive: boolean): Formula {
  const bound = rankOf(limit);
  const mark = Number(bound);
  const isExact = NUMBERS.includes(term.type.name) && Math.abs(mark) <= Number.MAX_SAFE_INTEGER;
  if (term.kind === 'field' && isExact) {
    const holds = (value: number): boolean => (isInclusive ? value <= mark : value < mark);
    return test(term.view.place, { on: 'number', name: isInclusive ? '<=' : '<', marks: [mark], holds });
  }
  if (term.type.name !== 'int' || !isExact) return ranked(term, bound, isInclusive);

  const firstAbove = isInclusive ? Math.floor(mark) + 1 : Math.ceil(mark);
  if (term.kind === 'count') return not(term.isAtLeast(firstAbove));
  const [least, most] = term.range ?? [-Infinity, Infinity];
  if (most < firstAbove || least >= firstAbove) return truth(most < firstAbove);
  return ranked(term, BigInt(firstAbove), false);
}

function ranked({ key, near }: Term, bound: Value, isInclusive: boolean): Formula {
  const shown = bound instanceof Uint8Array ? bound.join() : String(bound);
  return flag(digest(key, shown, String(isInclusive)), near, { term: key, bound, isInclusive });
}

/** Equality never fails. */
export function isEqual(a: Term, b: Term): Formula {
  if (a.kind === 'constant' && b.kind === 'constant') return truth(equals(a.value, b.value));
  if (a.kind === 'optional' && b.kind === 'optional')
    return a.inner && b.inner ? isEqual(a.inner, b.inner) : truth(a.inner === b.inner);
  const types = [a, b].map(({ type }) => (NUMBERS.includes(type.name) ? 'number' : type.name));
  const areScalars = types.every((type) => ['number', 'string', 'bool', 'null'].includes(type));
  if (areScalars && types[0] !== types[1]) return FALSE;

  const [known, other] = a.kind === 'constant' ? [a, b] : [b, a];
  if (known.kind !== 'constant') return areAlike(a, b);
  if (known.value === null && other.kind === 'field') return FALSE;
  if (other.kind === 'field' && typeof known.value === 'string')
    return test(other.view.place, { on: 'member', members: [known.value] });
  const [isBefore, isAfter] = [isLess(a, b), isLess(b, a)];
  return isBefore && isAfter ? and(not(isBefore), not(isAfter)) : areAlike(a, b);
}

/** A set equals a list of its items in any order, and that list does not equal the set. */
function areAlike(a: Term, b: Term): Formula {
  const isOfOneField = a.kind === 'field' && b.kind === 'field' && a.view.place.field === b.view.place.field;
  const isSymmetric = isOfOneField || (hasOrder(a) && hasOrder(b));
  if (isSymmetric && a.key === b.key) return TRUE;
  const [first, second] = isSymmetric && b.key < a.key ? [b, a] : [a, b];
  return flag(digest('==', first.key, second.key), second.near);
}
