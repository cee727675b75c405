// Mirrors Go: time.ParseDuration, and time.Parse for RFC 3339.
import type { Duration } from '@marcbachmann/cel-js/evaluator';
import { isDate } from '../schema/formats.js';
import { cel } from './library.js';

const NANOSECONDS = new Map(Object.entries({ ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }));
const PART = /(\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h)/g;
const TIMESTAMP = /^(.{10})T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/;

export function parseDuration(text: string): Duration | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '' || (unsigned !== '0' && unsigned.replaceAll(PART, '') !== '')) return undefined;
  let total = 0;
  for (const [, amount, unit = ''] of unsigned.matchAll(PART)) total += Number(amount) * (NANOSECONDS.get(unit) ?? 0);
  if (total >= 2 ** 63) return undefined;
  const nanoseconds = BigInt(Math.round(text.startsWith('-') ? -total : total));
  return new (cel().Duration)(nanoseconds / 1_000_000_000n, Number(nanoseconds % 1_000_000_000n));
}

export function parseTimestamp(text: string): Date | undefined {
  const date = TIMESTAMP.exec(text)?.[1];
  return date !== undefined && isDate(date) ? new Date(text) : undefined;
}
