// Mirrors Go: time.ParseDuration, and time.Parse for RFC 3339.
import { isDate } from '../../schema/formats.js';
import { Whole } from './values.js';

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;

const NANOSECONDS = new Map(Object.entries({ ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }));
/** With the micro sign, and the Greek letter that looks like it. */
const PART = /(\d+\.?\d*|\.\d+)(ns|us|\u00B5s|\u03BCs|ms|s|m|h)/g;
const TIMESTAMP = /^(.{10})T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

/** A decimal number of units, in nanoseconds. */
function times(amount: string, unit: bigint): bigint {
  const [whole = '', fraction = ''] = amount.split('.');
  return (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
}

export function parseDuration(text: string): Whole | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '' || (unsigned !== '0' && unsigned.replaceAll(PART, '') !== '')) return undefined;
  let total = 0n;
  for (const [, amount = '', unit = ''] of unsigned.matchAll(PART))
    total += times(amount, BigInt(NANOSECONDS.get(unit) ?? 0));
  const nanoseconds = text.startsWith('-') ? -total : total;
  return BigInt.asIntN(64, nanoseconds) === nanoseconds ? new Whole('duration', nanoseconds) : undefined;
}

export function parseTimestamp(text: string): Whole | undefined {
  const [, date, fraction = ''] = TIMESTAMP.exec(text) ?? [];
  if (date === undefined || !isDate(date)) return undefined;
  const wholeSeconds = BigInt(Date.parse(text.replace(fraction, ''))) * MILLISECOND;
  return new Whole('timestamp', wholeSeconds + times(fraction, SECOND));
}
