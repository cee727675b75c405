import groupBy from 'lodash/groupBy.js';
import { canonicalJson, type Json } from '../../../json.js';
import type { Literal } from '../../../kubernetes/cel/expression.js';
import { EvaluationError, NotModelled } from '../../../kubernetes/cel/values/errors.js';
import { mayBeUnreadable, toValue } from '../../../kubernetes/cel/values/from-json.js';
import { celType, DYN, type CelType } from '../../../kubernetes/cel/values/types.js';
import { Optional, typeNameOf, type Value } from '../../../kubernetes/cel/values/values.js';
import { ANYTHING } from '../../../kubernetes/schema/schema.js';
import {
  and,
  atLeast,
  digest,
  FALSE,
  flag,
  inSomeCase,
  is,
  keyOfFormula,
  not,
  or,
  test,
  TRUE,
  truth,
  type Case,
  type Formula,
} from '../logic/formula.js';
import type { Place } from '../logic/place.js';
import { identityOf, treatmentOf, type Found, type View } from '../logic/views.js';
import type { Kind } from '../values/tests.js';

/** A value in a rule. Two with one key are the same value. */
export type Term = { key: string; type: CelType; near: Place; range?: Range } & (
  | { kind: 'constant'; value: Value }
  | { kind: 'field'; view: View }
  /** A size, or another count. */
  | { kind: 'count'; isAtLeast: (least: number) => Formula }
  | { kind: 'optional'; inner: Term | undefined }
  /** A list that the rule makes. */
  | { kind: 'list'; count: Counter }
  /** The result of something that a proof does not look into. */
  | { kind: 'opaque' }
);

/** The least and the most that an integer can be. */
export type Range = readonly [number, number];

/** What an expression can give. Where no case holds, it gives an error. */
export type Outcomes = readonly Case<Term>[];

/** An item of a list, or a key of a map with its value. */
export interface Element {
  item: Outcomes;
  value?: Outcomes;
}

/** That at least so many elements are as `holds` says. */
export type Counter = (least: number, holds: (element: Element) => Formula) => Formula;

const MOST_CASES = 12;
const MOST_CONSTANTS = 100;

export function always(term: Term): Outcomes {
  return [{ when: TRUE, what: term }];
}

/** `source` tells it from others, where it is no plain scalar. */
export function constant(value: Value, source: string, near: Place, type = celType(typeNameOf(value))): Term {
  if (value instanceof Optional)
    return optional(value.value === undefined ? undefined : constant(value.value, `${source}.value`, near), near);
  const isPlain = typeof value !== 'object' || value === null;
  const plain = value as Literal;
  const key = isPlain ? `${typeof value} ${Object.is(value, -0) ? '-0' : String(plain)}` : source;
  const range = typeof value === 'bigint' ? ([Number(value), Number(value)] as const) : undefined;
  return { kind: 'constant', value, key, type: isPlain ? celType(typeNameOf(value)) : type, near, range };
}

export function optional(inner: Term | undefined, near: Place): Term {
  return { kind: 'optional', inner, key: digest('optional', inner?.key ?? ''), type: celType('optional'), near };
}

export function boolean(isTrue: Formula, isFalse: Formula, near: Place): Outcomes {
  const cases = [true, false].map((value) => ({ when: value ? isTrue : isFalse, what: constant(value, '', near) }));
  return cases.filter(({ when }) => when !== FALSE);
}

export function decided(holds: Formula, near: Place): Outcomes {
  return boolean(holds, not(holds), near);
}

export function gives(outcomes: Outcomes, value: boolean): Formula {
  return inSomeCase(outcomes, (term) => {
    if (term.kind === 'constant' || term.type.name !== 'dyn')
      return truth(term.kind === 'constant' && term.value === value);
    const isTrue = flag(`${term.key} is true`, term.near);
    return and(flag(`${term.key} is bool`, term.near), value ? isTrue : not(isTrue));
  });
}

/** Any value of its type, where `isDefined` holds. */
export function opaque(key: string, type: CelType, near: Place, isDefined = flag(`${key} is defined`, near)): Outcomes {
  const isTrue = flag(key, near);
  if (type.name === 'bool') return boolean(and(isDefined, isTrue), and(isDefined, not(isTrue)), near);
  if (type.name !== 'optional') return [{ when: isDefined, what: { kind: 'opaque', key, type, near } }];
  const inner = opaque(digest(key, 'value'), type.parameters[0] ?? DYN, near, and(isDefined, isTrue));
  const none = { when: and(isDefined, not(isTrue)), what: optional(undefined, near) };
  return [none, ...inner.map(({ when, what }) => ({ when, what: optional(what, near) }))];
}

export function keyOfOutcomes(outcomes: Outcomes): string {
  return digest(...outcomes.flatMap(({ when, what }) => [keyOfFormula(when), what.key]));
}

/** With one case for each value. Too many become one value, of which only the range is known. */
export function merged(outcomes: Outcomes, type: CelType): Outcomes {
  const cases = Object.values(groupBy(outcomes, ({ what }) => what.key)).flatMap((alike) =>
    alike.slice(0, 1).map(({ what }) => ({
      what,
      when: atLeast(
        1,
        alike.map(({ when }) => when),
      ),
    })),
  );
  const [first] = cases;
  const most = cases.every(({ what }) => what.kind === 'constant') ? MOST_CONSTANTS : MOST_CASES;
  if (!first || cases.length <= most) return cases;
  const ranges = cases.map(({ what }) => what.range ?? ([-Infinity, Infinity] as const));
  const range = [
    Math.min(...ranges.map(([least]) => least)),
    Math.max(...ranges.map(([, highest]) => highest)),
  ] as const;
  const one = opaque(keyOfOutcomes(cases), type, first.what.near, inSomeCase(cases));
  return one.map(({ when, what }) => ({ when, what: type.name === 'int' ? { ...what, range } : what }));
}

/** The kinds of JSON value that a rule reads as each type. Those that are not here are strings with a format. */
const KINDS_OF_TYPE = new Map<string, Kind[]>([
  ['string', ['string']],
  ['int', ['integer']],
  ['double', ['integer', 'fraction']],
  ['bool', ['true', 'false']],
  ['dyn', ['integer', 'string']],
  ['list', ['list']],
  ['map', ['object']],
  ['object', ['object']],
  ['metadata', ['object']],
]);

function hasType(place: Place, { name }: CelType): Formula {
  return is(place, ...(KINDS_OF_TYPE.get(name) ?? ['string']));
}

/** A value of an object, as a rule reads it. */
export function read(found: Found, type: CelType): Outcomes {
  const { place, fixed } = found;
  if (fixed) return readDefault(fixed.value, found, type);
  const { schema } = treatmentOf(place.field, found.reader);
  const ofNull = schema?.nullable ? [{ when: is(place, 'null'), what: constant(null, '', place) }] : [];
  if (type.name === 'bool') return [...boolean(is(place, 'true'), is(place, 'false'), place), ...ofNull];

  const key = digest(identityOf(found), type.name, schema?.listType ?? '');
  if (!KINDS_OF_TYPE.has(type.name)) {
    const format = schema?.format ?? '';
    const parsed = digest(key, format);
    const isKnownToParse = mayBeUnreadable(schema) ? FALSE : test(place, { on: 'format', format });
    const parses = and(is(place, 'string'), or(isKnownToParse, flag(`${parsed} parses`, place)));
    return [...opaque(parsed, type, place, parses), ...ofNull];
  }
  const types = type.name === 'dyn' ? [celType('int'), celType('string')] : [type];
  const asField = (each: CelType): Case<Term> => ({
    when: hasType(place, each),
    what: {
      kind: 'field',
      view: found,
      key: digest(identityOf(found), each.name, schema?.listType ?? ''),
      type: each,
      near: place,
    },
  });
  return [...types.map(asField), ...ofNull];
}

function readDefault(json: Json, { place, reader }: View, type: CelType): Outcomes {
  const { schema = ANYTHING } = treatmentOf(place.field, reader);
  const source = digest(identityOf({ place, reader }), canonicalJson(json), type.name);
  try {
    return always(constant(toValue(json, schema), source, place, type));
  } catch (error) {
    if (error instanceof EvaluationError || error instanceof NotModelled) return opaque(source, type, place);
    throw error;
  }
}
