// Mirrors cel-go: the arithmetic and the conversions of common/types.
import { isUtf8 } from 'node:buffer';
import { fail, NotModelled } from '../values/errors.js';
import { Whole, type Value } from '../values/values.js';
import { BYTES_IN_A_CHARACTER, COPY, ONE_PASS, type Functions } from './prices.js';

export function toInt(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('integer overflow');
}

export function toUint(value: bigint): Whole {
  return BigInt.asUintN(64, value) === value ? new Whole('uint', value) : fail('unsigned integer overflow');
}

const ON_INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b === 0n ? fail('division by zero') : a / b),
  '%': (a, b) => (b === 0n ? fail('modulus by zero') : a % b),
};

const ARITHMETIC: Functions = Object.fromEntries(
  Object.entries(ON_INTEGERS).flatMap(([operator, run]): [string, Functions[string]][] => [
    [`${operator}(int, int): int`, (a: bigint, b: bigint) => toInt(run(a, b))],
    [`${operator}(uint, uint): uint`, (a: Whole, b: Whole) => toUint(run(a.value, b.value))],
  ]),
);

function truncate(value: number): bigint {
  return Number.isFinite(value) && value > -(2 ** 63) ? BigInt(Math.trunc(value)) : fail('overflow');
}

function parseDouble(text: string): number {
  if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i.test(text)) return Number(text);
  if (/^[-+]?(inf|nan|0x|[\d.]+e)/i.test(text)) throw new NotModelled(`double() of ${text}`);
  return fail('not a double');
}

function parseBool(text: string): boolean {
  if (/^(1|t|T|TRUE|true|True)$/.test(text)) return true;
  return /^(0|f|F|FALSE|false|False)$/.test(text) ? false : fail('not a bool');
}

/** Go turns to an exponent sooner than JavaScript does. */
function printDouble(value: number): string {
  if (value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6)) return String(value);
  throw new NotModelled('string() of such a double');
}

function printBytes(bytes: Uint8Array): string {
  return isUtf8(bytes) ? Buffer.from(bytes).toString() : fail('invalid UTF-8');
}

const same = (value: Value): Value => value;

export const NUMBER_FUNCTIONS: Functions = {
  ...ARITHMETIC,
  '+(double, double): double': (a: number, b: number) => a + b,
  '-(double, double): double': (a: number, b: number) => a - b,
  '*(double, double): double': (a: number, b: number) => a * b,
  '/(double, double): double': (a: number, b: number) => a / b,
  '-_(int): int': (value: bigint) => toInt(-value),
  '-_(double): double': (value: number) => -value,

  ...Object.fromEntries(
    ['int', 'uint', 'double', 'bool', 'string', 'bytes'].map((type) => [`${type}(${type}): ${type}`, same]),
  ),
  'int(uint): int': ({ value }: Whole) => toInt(value),
  'int(double): int': (value: number) => toInt(truncate(value)),
  'int(string): int': (text: string) => (/^[-+]?\d+$/.test(text) ? toInt(BigInt(text)) : fail('not an integer')),
  'uint(int): uint': toUint,
  'uint(double): uint': (value: number) => (value < 0 ? fail('overflow') : toUint(truncate(value))),
  'uint(string): uint': (text: string) => (/^\d+$/.test(text) ? toUint(BigInt(text)) : fail('not an integer')),
  'double(int): double': Number,
  'double(uint): double': ({ value }: Whole) => Number(value),
  'double(string): double': parseDouble,
  'bool(string): bool': parseBool,
  'string(bool): string': String,
  'string(int): string': String,
  'string(uint): string': ({ value }: Whole) => String(value),
  'string(double): string': printDouble,
  'string(bytes): string': [printBytes, COPY],
  'bytes(string): bytes': [
    (text: string) => Buffer.from(text),
    { ...ONE_PASS, size: (text) => text.size * BYTES_IN_A_CHARACTER },
  ],
};
