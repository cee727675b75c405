// Mirrors Go: time.ParseDuration, and time.Parse for RFC 3339. With ParseDuration of kube-openapi's strfmt.
import { isDate } from '../../schema/formats.js';
import { Whole } from './values.js';

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;

const NANOSECONDS = new Map(Object.entries({ ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }));
/** With the micro sign, and the Greek letter that looks like it. */
const PART = /(\d+\.?\d*|\.\d+)(ns|us|\u00B5s|\u03BCs|ms|s|m|h)/g;
const TIMESTAMP =
  /^(.{10})T([01]?\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;
/** What the format `duration` has beyond Go's units. The last name of each may go on, as in `days`. */
const UNITS_OF_FORMAT: [RegExp, bigint][] = [
  [/^(ns$|nano)/, 1n],
  [/^(us$|\u00B5s$|micro)/, 1000n],
  [/^(ms$|milli)/, MILLISECOND],
  [/^(s$|sec)/, SECOND],
  [/^(m$|min)/, 60n * SECOND],
  [/^(hr?$|hour)/, 3600n * SECOND],
  [/^(d$|day)/, 86_400n * SECOND],
  [/^(wk?$|week)/, 604_800n * SECOND],
];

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

/** A field with the format `duration` may also say `2w` or `3 days`. What is no number with a unit is passed over. */
export function parseDurationFormat(text: string): Whole | undefined {
  const parts = [...text.matchAll(/(\d+)\s*([a-z\u00B5]+)/gi)].flatMap(([, amount = '', name = '']) =>
    UNITS_OF_FORMAT.filter(([names]) => names.test(name.toLowerCase())).map(([, unit]) => BigInt(amount) * unit),
  );
  const total = parts.reduce((sum, part) => sum + part, 0n);
  return parseDuration(text) ?? (parts.length > 0 ? new Whole('duration', BigInt.asIntN(64, total)) : undefined);
}

export function parseTimestamp(text: string): Whole | undefined {
  const [, date, hours, minutes, seconds, fraction = '', sign, zoneHours = 0, zoneMinutes = 0] =
    TIMESTAMP.exec(text) ?? [];
  if (date === undefined || !isDate(date)) return undefined;
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '-' ? -1 : 1);
  const ofDay = (Number(hours) * 60 + Number(minutes) - offset) * 60 + Number(seconds);
  const wholeSeconds = BigInt(Date.parse(date)) * MILLISECOND + BigInt(ofDay) * SECOND;
  return new Whole('timestamp', wholeSeconds + times(`0.${fraction}`, SECOND));
}
