import { mayBeUnreadable } from '../../../kubernetes/cel/values/from-json.js';
import { typeOfField } from '../../../kubernetes/cel/values/types.js';
import { compare, equals, Opaque, Whole, type Value } from '../../../kubernetes/cel/values/values.js';
import { subschemas } from '../../../kubernetes/schema/schema.js';
import { mayStoreDuplicates } from '../../fields/writers.js';
import {
  and,
  digest,
  FALSE,
  flag,
  inSomeCase,
  isEquivalent,
  not,
  or,
  test,
  TRUE,
  truth,
  type Consequences,
  type Formula,
} from '../logic/formula.js';
import { treatmentOf } from '../logic/views.js';
import { counterOf, partOf, sizeTerm } from './collections.js';
import { constant, type Outcomes, type Term } from './terms.js';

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

/** That comparing the two is no error. An object or a list may hold a value that rules cannot read. */
export function areComparable(a: Term, b: Term): Formula {
  const mayFail = (term: Term | undefined): boolean => {
    if (term?.kind === 'optional') return mayFail(term.inner);
    if (term?.kind !== 'field' || !['object', 'map', 'list'].includes(term.type.name)) return false;
    const { field } = term.view.place;
    return field.schemas.some(mayBeUnreadable);
  };
  return mayFail(a) || mayFail(b) ? flag(digest('comparable', ...[a.key, b.key].toSorted()), a.near) : TRUE;
}

/** Where they are comparable. */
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
  const name = digest('==', first.key, second.key);
  const isUpdate = isOfOneField && a.type.name === b.type.name && a.view.place.isStored !== b.view.place.isStored;
  return {
    kind: 'flag',
    name,
    near: second.near,
    ...(isUpdate && { consequences: (tests) => ofEqualFields(a, b, tests) }),
  };
}

type FieldTerm = Extract<Term, { kind: 'field' }>;
type Tests = Parameters<Consequences>[0];

/**
 * What `self == oldSelf` says of the two values. Equal scalars pass the same tests, which proves
 * `oldSelf != 'On' || self == 'On'`. Equal lists have the same items, which proves `oldSelf.all(x, x in self)`. Equal
 * objects have equal fields, which proves `self == oldSelf` on each of those.
 */
function ofEqualFields(a: FieldTerm, b: FieldTerm, tests: Tests): Formula {
  const [here, there] = [a.view.place, b.view.place];
  const asked = [here, there].flatMap((place) => [...(tests.get(place)?.values() ?? [])]);
  if (a.type.name === 'object' || a.type.name === 'map') return haveEqualFields(a, b, tests);
  const passSameTests = and(...asked.map((question) => isEquivalent(test(here, question), test(there, question))));
  const [sizeOfA, sizeOfB] = [sizeTerm(a), sizeTerm(b)];
  const haveOneSize = sizeOfA && sizeOfB ? isEqual(sizeOfA, sizeOfB) : TRUE;
  // With a duplicate, a set equals a list that lacks one of its items.
  const hasSameItems = a.type.name === 'list' && !mayStoreDuplicates(here.field);
  return and(passSameTests, haveOneSize, hasSameItems ? and(includesAll(a, b), includesAll(b, a)) : TRUE);
}

function areEqual(some: Outcomes, others: Outcomes): Formula {
  return inSomeCase(some, (x) => inSomeCase(others, (y) => and(areComparable(x, y), isEqual(x, y))));
}

function includesAll(list: Term, items: Term): Formula {
  const [inList, inItems] = [counterOf(list), counterOf(items)];
  if (!inList || !inItems) return TRUE;
  return not(inItems(1, ({ item }) => not(inList(1, (other) => areEqual(other.item, item)))));
}

function haveEqualFields(a: FieldTerm, b: FieldTerm, tests: Tests): Formula {
  const { place, reader } = a.view;
  const { schema, pruning } = treatmentOf(place.field, reader);
  const asked = [...tests.keys()].flatMap(({ lineage }) => lineage);
  const names = asked
    .filter(({ step, field }) => step === 'name' && field.parent === place.field)
    .map(({ key }) => String(key));
  // The API server counts the fields and compares those of one side, so a null or an undeclared field can stand in for one.
  const haveSameNames =
    !pruning?.preserves &&
    !schema?.embeddedResource &&
    place.parent !== undefined &&
    !(schema && subschemas(schema).some(({ nullable }) => nullable));
  const facts = [...new Set(names)].map((name) => {
    const type = a.type.name === 'map' ? a.type.parameters[1] : typeOfField(a.type, name);
    if (!type) return TRUE;
    const key = constant(name, '', place);
    const [x, y] = [partOf(a, key, type), partOf(b, key, type)];
    return or((haveSameNames ? and : or)(x.isAbsent, y.isAbsent), areEqual(x.value, y.value));
  });
  return and(...facts);
}
