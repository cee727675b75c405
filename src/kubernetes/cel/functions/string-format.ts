// Mirrors cel-go: ext/formatting.go, which is `format()` as version 2 of the strings library has it.
import { fail, NotModelled } from '../values/errors.js';
import { typeNameOf, Whole, type Value } from '../values/values.js';
import { ONE_PASS, type Functions } from './prices.js';

export const CLAUSE = /%(?:\.(\d+))?([^]?)/g;
const INTEGERS = ['int', 'uint'];
const SCALARS = [...INTEGERS, 'double', 'bool', 'string', 'bytes', 'timestamp', 'duration', 'type', 'null'];
/** The types that each verb takes. A string may spell NaN or an infinity. */
export const TYPES_OF_VERB = new Map(
  Object.entries({
    s: [...SCALARS, 'list', 'map'],
    d: INTEGERS,
    f: ['double', 'string'],
    e: ['double', 'string'],
    b: [...INTEGERS, 'bool'],
    x: [...INTEGERS, 'string', 'bytes'],
    X: [...INTEGERS, 'string', 'bytes'],
    o: INTEGERS,
  }),
);
const BASES = new Map(Object.entries({ s: 10, d: 10, b: 2, o: 8, x: 16, X: 16 }));

function format(text: string, values: Value[]): string {
  let used = 0;
  return text.replaceAll(CLAUSE, (clause, precision: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    const value = values[used++];
    if (value === undefined || !TYPES_OF_VERB.get(verb)?.includes(typeNameOf(value)))
      return fail('the arguments of format() do not fit its clauses');
    const printed = print(value, verb, Number(precision ?? 6));
    if (printed === undefined) throw new NotModelled(`format() of ${typeNameOf(value)} with ${clause}`);
    return verb === 'X' ? printed.toUpperCase() : printed;
  });
}

function print(value: Value, verb: string, precision: number): string | undefined {
  const integer = value instanceof Whole && value.type === 'uint' ? value.value : value;
  if (typeof integer === 'bigint') return integer.toString(BASES.get(verb));
  if (typeof value === 'boolean' || value === null) return String(verb === 'b' ? Number(value) : value);
  if (typeof value === 'string' && verb === 's') return value;
  if (BASES.get(verb) === 16) return Buffer.from(value as string).toString('hex');
  // Larger numbers get a separator between thousands, and Go rounds a half otherwise than JavaScript.
  if (typeof value !== 'number' || verb !== 'f' || !(Math.abs(value) < 999) || precision > 15) return undefined;
  return new RegExp(`\\.\\d{${precision}}5$|e`).test(String(value)) ? undefined : value.toFixed(precision);
}

export const STRING_FORMAT_FUNCTIONS: Functions = { '.format(string, list<dyn>): string': [format, ONE_PASS] };
