import sumBy from 'lodash/sumBy.js';
import { entriesOf, type Json } from '../../json.js';
import { isConstant, type Expression, type ExpressionOf } from '../../kubernetes/cel/expression.js';
import { BYTES_IN_A_CHARACTER, reckon, type Extent } from '../../kubernetes/cel/functions/prices.js';
import { macroOf, NEW_LIST, NEW_MAP } from '../../kubernetes/cel/macros.js';
import { leastBytes, STORED_BYTES } from '../../kubernetes/cel/sizes.js';
import { sizeOf } from '../../kubernetes/cel/values/values.js';
import { ANYTHING, mapValues, type Schema } from '../../kubernetes/schema/schema.js';
import type { Field } from '../fields/field.js';
import { filledDefault, keeps } from '../fields/treatment.js';

// An upper bound of what a rule costs at run time, on the objects that the first CRD accepts. The API server's own estimate
// is none: it loses track of sizes after an optional, and allows ten times what one run may cost.

/** How large a value can be, and what is in it. */
interface Size extends Extent {
  below(name?: string): Size;
}

const LONGEST_NAME = 253;
const SMALL_TYPES = ['bool', 'int', 'uint', 'double', 'duration', 'timestamp', 'type', 'null'];
const NOTHING: Size = { size: 0, below: () => NOTHING };

/** For one run of a rule on a field, and for all runs in one object. */
export function costOf(expression: Expression, field: Field): { once: number; inAll: number } {
  const costWith = (room: number): number => {
    const self = sizeOfField(field, room);
    return new Bounds(room, { self, oldSelf: self }).of(expression).cost;
  };
  const runs = mostValuesAt(field);
  const once = runs === 0 ? 0 : costWith(STORED_BYTES);
  // The values without a bound share the room in one object, and cost the most where one of them has it all.
  return { once, inAll: Math.min(runs * once, runs * costWith(1) + once) };
}

function mostValuesAt(field: Field): number {
  const { parent } = field;
  if (!parent) return 1;
  const isMany = typeof field.key === 'number' || field === parent.otherKeys;
  if (!isMany && isNew(field)) return field.schemas[1]?.default === undefined ? 0 : mostValuesAt(parent);
  const inOne = isMany ? sizeOfField(parent, STORED_BYTES).size : 1;
  const fitting = STORED_BYTES / (leastBytes(field.schemas[0] ?? ANYTHING) + 1);
  return Math.min(mostValuesAt(parent) * inOne, fitting);
}

function isNew(field: Field): boolean {
  return field.isUnused || (field.parent !== undefined && isNew(field.parent));
}

/** `room` is for what has no bound. */
function sizeOfField(field: Field, room: number): Size {
  if (isNew(field)) return sizeOfJson(filledDefault(field.sides[1].own));
  const [{ own, others }] = field.sides;
  const isName = field.path.length === 2 && field.parent?.isIdentity === true;
  const sizes = [own, ...others]
    .filter(keeps)
    .map(({ schema }) => boundOf(schema ?? ANYTHING, isName ? LONGEST_NAME : room));
  return {
    size: Math.max(0, ...sizes),
    below(name) {
      if (name !== undefined) return sizeOfField(field.below(name), room);
      return sizeOfField(field.schemas[1]?.type === 'array' ? field.items : field.otherKeys, room);
    },
  };
}

function boundOf(schema: Schema, room: number): number {
  const { type, items, enum: members, properties } = schema;
  const values = mapValues(schema);
  if (items) return schema.maxItems ?? Math.ceil(room / (leastBytes(items) + 1));
  if (values) return schema.maxProperties ?? Math.ceil(room / (leastBytes(values) + 4));
  if (type === 'object') return schema.preserveUnknown || !properties ? room : properties.size;
  if (type !== undefined && type !== 'string') return type === 'array' ? room : 1;
  return Math.min(schema.maxLength ?? room, members ? largest(members.map(sizeOfJson)).size : Infinity);
}

function sizeOfJson(json: Json | undefined): Size {
  if (json === undefined) return NOTHING;
  const parts = entriesOf(json).map(([, inner]) => inner);
  return { size: typeof json === 'object' ? parts.length : sizeOf(json), below: () => largest(parts.map(sizeOfJson)) };
}

function largest(sizes: readonly Size[]): Size {
  return {
    size: sizes.reduce((most, { size }) => Math.max(most, size), 0),
    below: (name) => largest(sizes.map((each) => each.below(name))),
  };
}

/** It holds nothing larger than itself. */
function ofSize(size: number): Size {
  return { size, below: () => ofSize(size) };
}

type Bound = Size & { cost: number };

class Bounds {
  constructor(
    private readonly room: number,
    private readonly variables: Record<string, Size>,
  ) {}

  of(expression: Expression): Bound {
    switch (expression.kind) {
      case 'literal':
      case 'constant':
        return { ...ofSize(sizeOf(expression.value)), literal: expression.value, cost: 0 };
      case 'variable':
        return { ...(this.variables[expression.name] ?? ofSize(this.room)), cost: 1 };
      case 'has':
        return { ...ofSize(1), cost: this.of(expression.of).cost + 1 };
      case 'select': {
        const holder = this.of(expression.of);
        return { ...holder.below(expression.field), cost: holder.cost + 1 };
      }
      case 'index': {
        const holder = this.of(expression.of);
        return { ...holder.below(), cost: holder.cost + this.of(expression.index).cost + 1 };
      }
      case 'list':
        return this.collection(expression.items, isConstant(expression) ? 0 : NEW_LIST);
      case 'map':
        return this.collection(expression.entries.flat(), NEW_MAP);
      case 'call':
        return this.call(expression);
      case 'loop':
        return this.loop(expression);
    }
  }

  private collection(parts: readonly Expression[], cost: number): Bound {
    const bounds = parts.map((part) => this.of(part));
    return { size: parts.length, below: () => largest(bounds), cost: cost + sumBy(bounds, 'cost') };
  }

  private call({ name, args, overloads, type }: ExpressionOf<'call'>): Bound {
    const bounds = args.map((argument) => this.of(argument));
    const [first, ...rest] = bounds;
    if (name === '?:' && first)
      return { ...largest(rest), cost: first.cost + Math.max(...rest.map(({ cost }) => cost)) };
    const extents = bounds.map((bound, at) => ({
      ...bound,
      itemSize: args[at]?.type.name === 'list' ? bound.below().size * BYTES_IN_A_CHARACTER : 0,
    }));
    const cost = sumBy(bounds, 'cost') + Math.max(...overloads.map(({ price }) => reckon(price.cost, extents)));
    if (SMALL_TYPES.includes(type.name)) return { ...ofSize(1), cost };
    if (/^(\.or|\.orValue|\.value|optional\.of|dyn)$/.test(name)) return { ...largest(bounds), cost };
    const size = Math.max(
      ...overloads.map(({ price }) =>
        price.size ? reckon(price.size, extents) : sumBy(bounds, 'size') + LONGEST_NAME,
      ),
    );
    const parts = bounds.map((bound, at) => (args[at]?.type.name === 'string' ? bound : bound.below()));
    const isElement = /^\.(first|last|min|max)$/.test(name);
    return isElement ? { ...largest(parts), cost } : { size, below: () => largest(parts), cost };
  }

  private loop(expression: ExpressionOf<'loop'>): Bound {
    const { variables, body, type, name } = expression;
    const { once, perItem, perResult } = macroOf(expression).cost;
    const range = this.of(expression.range);
    const over = expression.range.type.name;
    const element = over === 'optional' ? range : range.below();
    const rounds = over === 'optional' ? 1 : range.size;
    const roundWith = (keySize: number): Bound[] => {
      const bound =
        over === 'map' ? [ofSize(keySize), element] : variables.length > 1 ? [ofSize(1), element] : [element];
      for (const [position, variable] of variables.entries()) this.variables[variable] = bound[position] ?? element;
      return body.map((part) => this.of(part));
    };
    // No schema bounds the keys of a map, which share the room in one object.
    const steps = roundWith(over === 'map' ? 1 : 0);
    const withLongKey = over === 'map' && rounds > 0 ? roundWith(this.room) : [];
    const cost =
      2 * range.cost + once + rounds * (perItem + perResult + sumBy(steps, 'cost')) + sumBy(withLongKey, 'cost');
    if (type.name === 'bool') return { ...ofSize(1), cost };
    const result = largest(
      name === 'filter' ? [over === 'map' ? ofSize(this.room) : element] : [...steps, ...withLongKey],
    );
    return over === 'optional' ? { ...result, cost } : { size: rounds, below: () => result, cost };
  }
}
