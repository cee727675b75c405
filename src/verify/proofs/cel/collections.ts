import { EvaluationError, NotModelled } from '../../../kubernetes/cel/values/errors.js';
import { celType, DYN, INT, STRING, type CelType } from '../../../kubernetes/cel/values/types.js';
import { sizeOf, Struct, type Value } from '../../../kubernetes/cel/values/values.js';
import type { Schema } from '../../../kubernetes/schema/schema.js';
import { otherWriters } from '../../fields/writers.js';
import {
  and,
  atLeast,
  digest,
  expand,
  flag,
  hasSize,
  inSomeCase,
  is,
  keyOfFormula,
  not,
  or,
  some,
  TRUE,
  type Case,
  type Formula,
} from '../logic/formula.js';
import type { Place } from '../logic/place.js';
import { foundAt, foundUnder, hasKeys, isSent, type Found, type View } from '../logic/views.js';
import { always, constant, opaque, read, type Counter, type Element, type Outcomes, type Term } from './terms.js';

/** A field, an item or an entry that a rule asks for. Where it is neither there nor absent, asking is an error. */
export interface Part {
  isThere: Formula;
  isAbsent: Formula;
  value: Outcomes;
}

export function partOf(holder: Term, key: Term, type: CelType): Part {
  const name = key.kind === 'constant' ? key.value : undefined;
  if (holder.kind === 'optional') return holder.inner ? partOf(holder.inner, key, type) : certain([]);
  if (holder.kind === 'constant' && name !== undefined)
    return partOfConstant(holder, name, type) ?? unknownPart(holder, key, type);
  if (holder.kind !== 'field') return unknownPart(holder, key, type);

  const { place, reader } = holder.view;
  if (holder.type.name === 'list' && typeof name === 'bigint' && name >= 0n) {
    const isThere = hasSize(place, Number(name) + 1);
    const value = expand([{ when: isThere, what: { place: place.atIndex(Number(name)), reader } }], (view) =>
      read(view, type),
    );
    return { isThere, isAbsent: not(isThere), value };
  }
  const entry = key.kind === 'field' && key.view.place.step === 'key' ? key.view.place.parent : undefined;
  if (entry?.parent === place)
    return { isThere: TRUE, isAbsent: not(TRUE), value: read({ place: entry, reader }, type) };
  if (typeof name !== 'string' || !['object', 'map', 'metadata'].includes(holder.type.name))
    return unknownPart(holder, key, type);

  // In an object, a null counts as absent. In a map it does not.
  const counts = ({ place: at, fixed }: Found): Formula =>
    fixed || holder.type.name === 'map' ? TRUE : not(is(at, 'null'));
  const found = expand(foundUnder(holder.view, name), (what) => [{ when: counts(what), what }]);
  const value = expand(found, (each) => read(each, type));
  // Even has() reads the field of an object, and fails on a value of another type or on base64 with a plus.
  return {
    isThere: holder.type.name === 'map' ? inSomeCase(found) : inSomeCase(value),
    isAbsent: not(inSomeCase(found)),
    value,
  };
}

function certain(value: Outcomes): Part {
  return { isThere: inSomeCase(value), isAbsent: not(inSomeCase(value)), value };
}

function partOfConstant({ value, key, near }: Term & { value: Value }, name: Value, type: CelType): Part | undefined {
  const found = (inner: Value): Part =>
    certain(inner === undefined ? [] : always(constant(inner, digest(key, String(name)), near, type)));
  try {
    if (value instanceof Struct && typeof name === 'string') return found(value.field(name));
    if (value instanceof Map && typeof name === 'string') return found(value.get(name));
    return Array.isArray(value) && typeof name === 'bigint' ? found(value[Number(name)]) : undefined;
  } catch (error) {
    if (error instanceof EvaluationError || error instanceof NotModelled) return undefined;
    throw error;
  }
}

function unknownPart(holder: Term, key: Term, type: CelType): Part {
  const name = digest('part', holder.key, key.key);
  const isDefined = flag(`${name} can be asked for`, holder.near);
  const isThere = and(isDefined, flag(`${name} is there`, holder.near));
  const value = opaque(name, type, holder.near, and(isThere, flag(`${name} is readable`, holder.near)));
  return { isThere, isAbsent: and(isDefined, not(isThere)), value };
}

/** Undefined for what is no list and no map. */
export function counterOf(term: Term): Counter | undefined {
  if (term.kind === 'list') return term.count;
  if (term.type.name !== 'list' && term.type.name !== 'map') return undefined;
  const [first = DYN, second = DYN] = term.type.parameters;
  if (term.kind === 'field')
    return term.type.name === 'list' ? itemsOf(term.view, first) : entriesOf(term.view, second);

  const known = (value: Value, ...where: string[]): Outcomes =>
    always(constant(value, digest(term.key, ...where), term.near, where[1] ? second : first));
  if (term.kind === 'constant' && Array.isArray(term.value))
    return among(term.value.map((item: Value, index) => ({ item: known(item, String(index)) })));
  if (term.kind === 'constant' && term.value instanceof Map)
    return among(
      [...(term.value as Map<Value, Value>)].map(([key, value], index) => ({
        item: known(key, String(index)),
        value: known(value, String(index), 'value'),
      })),
    );

  return (least, holds) => {
    const any = digest(term.key, ++term.near.openQuantifiers);
    const ofAny = holds({ item: opaque(any, first, term.near), value: opaque(`${any} value`, second, term.near) });
    term.near.openQuantifiers--;
    const counts = digest(term.key, keyOfFormula(ofAny));
    return least <= 0
      ? TRUE
      : not(flag(`${counts} ${least}`, term.near, { term: counts, bound: least, isInclusive: false }));
  };
}

export function among(elements: readonly Element[]): Counter {
  return (least, holds) => atLeast(least, elements.map(holds));
}

function itemsOf({ place, reader }: View, type: CelType): Counter {
  return (least, holds) => some(least, place, 'item', (slot) => holds({ item: read({ place: slot, reader }, type) }));
}

function entriesOf(view: View, type: CelType): Counter {
  const { place, reader } = view;
  const keyOf = ({ keyOfEntry: key }: Place): Outcomes =>
    always({ kind: 'field', view: { place: key, reader }, key: key.id, type: STRING, near: key });
  return (least, holds) => {
    const named = place.field.names.map((name) =>
      inSomeCase(foundUnder(view, name), (found) =>
        holds({ item: always(constant(name, '', place)), value: read(found, type) }),
      ),
    );
    const inSlot = (slot: Place): Formula => {
      const entry = { place: slot, reader };
      return foundAt(entry).length > 0
        ? and(isSent(entry), holds({ item: keyOf(slot), value: read(entry, type) }))
        : not(TRUE);
    };
    const ofNamed = Array.from({ length: Math.min(least, named.length) + 1 }, (_, count) => count);
    return least <= 0
      ? TRUE
      : or(...ofNamed.map((count) => and(atLeast(count, named), some(least - count, place, 'entry', inSlot))));
  };
}

/** Undefined for what has no size that a proof knows of. */
export function sizeTerm(term: Term): Term | undefined {
  const { near, type } = term;
  const count = (isAtLeast: (least: number) => Formula, most = Infinity): Term => ({
    kind: 'count',
    isAtLeast,
    key: digest('size', term.key),
    type: INT,
    near,
    range: [0, Math.min(most, 2 ** 31)],
  });
  if (term.kind === 'list') return count((least) => term.count(least, () => TRUE));
  if (!['string', 'bytes', 'list', 'map'].includes(type.name)) return undefined;
  if (term.kind === 'constant') return constant(BigInt(sizeOf(term.value)), '', near);
  if (term.kind !== 'field')
    return { kind: 'opaque', key: digest('size', term.key), type: INT, near, range: [0, 2 ** 31] };
  const { place } = term.view;
  if (type.name === 'map') return count((least) => hasKeys(term.view, least));
  return count((least) => hasSize(place, least), mostOf(place, type.name === 'list' ? 'maxItems' : 'maxLength'));
}

/** The bound that every value at this place meets, whichever version wrote it. */
function mostOf({ field, direction, step }: Place, keyword: 'maxItems' | 'maxLength'): number {
  const mayBeDefault = field.isUnused;
  if (step === 'key' || mayBeDefault) return Infinity;
  const schemas: (Schema | undefined)[] =
    direction === 'widened'
      ? [field.schemas[1]]
      : [field.schemas[0], ...otherWriters(field).map(({ treatment }) => treatment.schema)];
  return Math.max(...schemas.map((schema) => schema?.[keyword] ?? Infinity));
}

export function listOf(count: Counter, key: string, near: Place, when: Formula): Case<Term>[] {
  return [{ when, what: { kind: 'list', count, key, type: celType('list'), near } }];
}
