import type { Expression } from '../../kubernetes/cel/expression.js';
import { RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { altered, type Schema } from '../../kubernetes/schema/schema.js';
import type { Choice } from './formula.js';

/** What is known of a value: it passed `given`, and is then read through `other`, which may add defaults. */
export interface Place {
  given: Schema;
  other: Schema | undefined;
}

/** What the schemas say of the values that rules read. */
export class Facts {
  constructor(private readonly variables: ReadonlyMap<string, Place | undefined>) {}

  /** The facts inside a loop over `range`. */
  inLoop(variable: string, range: Expression): Facts {
    const { given, other } = this.placeOf(range) ?? {};
    const item = given?.items && !given.items.nullable ? { given: given.items, other: other?.items } : undefined;
    return new Facts(new Map([...this.variables, [variable, item]]));
  }

  /** Undefined for anything but a variable or a chain of declared fields. */
  placeOf(expression: Expression): Place | undefined {
    if (expression.type.name === 'optional') return undefined;
    if (expression.kind === 'variable') return this.variables.get(expression.name);
    const holder = expression.kind === 'select' ? this.holderOf(expression.of, expression.field) : undefined;
    if (!holder || expression.kind !== 'select') return undefined;

    const [given, other] = [holder.given, holder.other].map((schema) => schema?.properties?.get(expression.field));
    if (given) return { given, other };
    return other?.default === undefined ? undefined : { given: altered(other, { enum: [other.default] }), other };
  }

  /** Whether an object surely has the field, or surely lacks it. A field that only `other` declares is new, and absent. */
  has(of: Expression, field: string): boolean | undefined {
    const holder = this.holderOf(of, field);
    if (!holder) return undefined;
    const given = holder.given.properties?.get(field);
    if (!given) return holder.other?.properties?.get(field)?.default !== undefined;
    const isAlwaysSet = given.default !== undefined || holder.given.required?.includes(field) === true;
    return isAlwaysSet && !given.nullable ? true : undefined;
  }

  private holderOf(of: Expression, field: string): Place | undefined {
    const isDeclared = of.type.name === 'object' && !(of.type.isResource && RESOURCE_FIELDS.includes(field));
    const place = isDeclared ? this.placeOf(of) : undefined;
    return place?.given.type === 'object' && !place.given.additionalProperties ? place : undefined;
  }

  /** Values of `term` on both sides of each constant that it is compared with, as far as its schema has such values. */
  choicesFor(term: Expression, constants: readonly Choice[]): Choice[] {
    const { name } = term.type;
    const members = name === 'double' ? undefined : this.placeOf(term)?.given.enum;
    if (members?.every((member) => typeof member !== 'object')) return members;
    if (name === 'bool') return [true, false];
    if (name === 'string') return [...constants, `other than ${constants.join()}`];

    const numbers = constants.map(Number).toSorted((a, b) => a - b);
    const around = numbers.flatMap((number) => [number - 1, number, number + 1]);
    if (name === 'double') return [...around, ...numbers.slice(1).map((next, at) => (next + (numbers[at] ?? 0)) / 2)];
    const [least, most] = this.boundsOf(term);
    return [...new Set([...around, least, most])].filter(
      (value) => Number.isFinite(value) && value >= least && value <= most,
    );
  }

  private boundsOf(term: Expression): [number, number] {
    const measured = term.kind === 'call' && /^\.?size$/.test(term.name) ? term.args[0] : undefined;
    const schema = this.placeOf(measured ?? term)?.given;
    if (measured?.type.name === 'string') return [schema?.minLength ?? 0, schema?.maxLength ?? Infinity];
    if (measured?.type.name === 'list') return [schema?.minItems ?? 0, schema?.maxItems ?? Infinity];
    if (measured?.type.name === 'map') return [schema?.minProperties ?? 0, schema?.maxProperties ?? Infinity];
    if (measured || !schema) return [measured ? 0 : -Infinity, Infinity];
    return [
      Math.trunc(schema.minimum ?? -Infinity) + Number(schema.exclusiveMinimum === true),
      Math.trunc(schema.maximum ?? Infinity) - Number(schema.exclusiveMaximum === true),
    ];
  }
}
