import { entriesOf, put, withPart, type Json, type JsonObject } from '../../json.js';
import { STORED_BYTES } from '../../kubernetes/cel/sizes.js';
import { mapValues, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import { freshKey } from '../fields/field.js';
import { isRequired } from '../fields/keywords.js';
import type { Instances } from './instances.js';
import { resized } from './pattern-examples.js';

/** The sizes that are tried for what has no bound, and for a bound that is too large to store. */
const SIZES = [300, 5000, 250_000];

/** Values on which a rule that reads these fields may cost the most: with all of them, and then without each. */
export function* largestValues(schema: Schema, names: ReadonlySet<string>, instances: Instances): Iterable<Json> {
  for (const size of SIZES) {
    const value = new Largest(names, size, instances).of(schema, 0);
    if (JSON.stringify(value).length > STORED_BYTES) return;
    yield value;
    if (schema.properties) for (const [name] of entriesOf(value)) yield withPart(value, name, undefined);
  }
}

class Largest {
  private bytesLeft = STORED_BYTES;

  constructor(
    private readonly names: ReadonlySet<string>,
    private readonly most: number,
    private readonly instances: Instances,
  ) {}

  /** Values of different numbers differ, where they can. */
  of(schema: Schema, number: number): Json {
    const values = mapValues(schema);
    if (schema.items) return this.several(schema.items, schema.maxItems);
    if (values)
      return Object.fromEntries(
        this.several(values, schema.maxProperties).map((value, index) => [freshKey([], index), value]),
      );
    if (!schema.properties) return this.scalar(schema, number);
    const object: JsonObject = {};
    for (const [name, field] of schema.properties) {
      if (this.names.has(name)) put(object, name, this.of(field, number));
      else if (isRequired(schema, name)) put(object, name, this.instances.best([field]));
    }
    return object;
  }

  private several(schema: Schema, bound = Infinity): Json[] {
    const list: Json[] = [];
    while (list.length < Math.min(bound, this.most) && (this.bytesLeft -= 2) > 0)
      list.push(this.of(schema, list.length));
    return list;
  }

  private readonly plain = new Map<Schema, Json>();

  private scalar(schema: Schema, number: number): Json {
    const plain = this.plain.get(schema) ?? this.instances.best([schema]);
    this.plain.set(schema, plain);
    if (typeof plain !== 'string')
      return schema.type === 'integer' && this.most <= 5000 && accepts(schema, number) ? number : plain;
    const length = Math.min(schema.maxLength ?? this.most, this.most, this.bytesLeft);
    const ending = Array.from(number.toString(26), (digit) => String.fromCharCode(97 + parseInt(digit, 26))).join('');
    const long = [
      ...resized(plain, length - ending.length - 1).map((text) => `${text}z${ending}`),
      ...resized(plain, length),
    ];
    const text = long.find((each) => accepts(schema, each)) ?? plain;
    this.bytesLeft -= text.length + 2;
    return text;
  }
}
