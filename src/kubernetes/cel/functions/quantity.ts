// Mirrors apiserver: pkg/cel/library/quantity.go, and apimachinery: pkg/api/resource/quantity.go.
import { fail, NotModelled } from '../values/errors.js';
import { compare, Opaque } from '../values/values.js';
import { ONE_PASS, type Functions } from './prices.js';

interface Amount {
  nanos: bigint;
  /** The API server goes by how it holds the amount, so that `1000m` and `1.5Gi` are no integers. */
  isInteger: boolean;
}

type Quantity = Opaque<Amount>;

const QUANTITY = /^(?=.)([-+]?)0*(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?$/;
const BILLION = 1_000_000_000n;
const LARGEST = 2n ** 63n - 1n;
const LARGEST_EXPONENT = 100;

function parse(text: string): Amount | undefined {
  const [matched, sign, whole = '', fraction = '', binary, decimal, written] = QUANTITY.exec(text) ?? [];
  if (matched === undefined) return undefined;
  const exponent = decimal ? 3 * ('num_kMGTPE'.indexOf(decimal) - 3) : Number(written ?? 0);
  if (Math.abs(exponent) > LARGEST_EXPONENT) throw new NotModelled(`the quantity ${text}`);
  const powerOf1024 = binary ? 'KMGTPE'.indexOf(binary) + 1 : 0;

  const scale = exponent - fraction.length;
  const scaled = BigInt(whole + fraction) * 1024n ** BigInt(powerOf1024) * 10n ** BigInt(Math.max(0, scale + 9));
  const divisor = 10n ** BigInt(Math.max(0, -scale - 9));
  const roundedUp = (scaled + divisor - 1n) / divisor;
  const nanos = binary && roundedUp > LARGEST * BILLION ? LARGEST * BILLION : roundedUp;

  const digits = Math.max(1, whole.length) + fraction.length;
  const fits = binary ? digits + 3 * powerOf1024 <= 14 : digits <= 18;
  return { nanos: sign === '-' ? -nanos : nanos, isInteger: fits && scale >= 0 && nanos <= LARGEST * BILLION };
}

function quantityOf(amount: Amount | undefined): Quantity {
  return amount ? new Opaque('quantity', String(amount.nanos), amount) : fail('not a quantity');
}

function add({ content }: Quantity, other: Quantity | bigint, sign: bigint): Quantity {
  const added = typeof other === 'bigint' ? { nanos: other * BILLION, isInteger: true } : other.content;
  // A sum with zero is held as the other amount is.
  const isInteger =
    added.nanos === 0n ? content.isInteger : added.isInteger && (content.isInteger || content.nanos === 0n);
  return quantityOf({ nanos: content.nanos + sign * added.nanos, isInteger });
}

function order(a: Quantity, b: Quantity): number {
  return compare(a.content.nanos, b.content.nanos);
}

export const QUANTITY_FUNCTIONS: Functions = {
  'isQuantity(string): bool': [(text: string) => parse(text) !== undefined, ONE_PASS],
  'quantity(string): quantity': [(text: string) => quantityOf(parse(text)), ONE_PASS],
  'sign(quantity): int': ({ content }: Quantity) => BigInt(compare(content.nanos, 0n)),
  '.isInteger(quantity): bool': ({ content }: Quantity) => content.isInteger,
  '.asInteger(quantity): int': ({ content }: Quantity) =>
    content.isInteger ? content.nanos / BILLION : fail('the quantity is no integer'),
  '.asApproximateFloat(quantity): double': ({ content }: Quantity) => Number(content.nanos) / 1e9,
  '.compareTo(quantity, quantity): int': (a: Quantity, b: Quantity) => BigInt(order(a, b)),
  '.isGreaterThan(quantity, quantity): bool': (a: Quantity, b: Quantity) => order(a, b) > 0,
  '.isLessThan(quantity, quantity): bool': (a: Quantity, b: Quantity) => order(a, b) < 0,
  '.add(quantity, quantity): quantity': (a: Quantity, b: Quantity) => add(a, b, 1n),
  '.add(quantity, int): quantity': (a: Quantity, b: bigint) => add(a, b, 1n),
  '.sub(quantity, quantity): quantity': (a: Quantity, b: Quantity) => add(a, b, -1n),
  '.sub(quantity, int): quantity': (a: Quantity, b: bigint) => add(a, b, -1n),
};
