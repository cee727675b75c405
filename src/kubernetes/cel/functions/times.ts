// Mirrors cel-go: common/types/duration.go and timestamp.go.
import { fail, NotModelled } from '../values/errors.js';
import { MILLISECOND, parseDuration, parseTimestamp, SECOND } from '../values/time.js';
import { Whole } from '../values/values.js';
import { toInt } from './numbers.js';
import type { Functions } from './prices.js';

const DAY_MS = 86_400_000;
/** The years 1 to 9999. */
const FIRST_SECOND = -62_135_596_800n;
const LAST_SECOND = 253_402_300_799n;

function duration(nanoseconds: bigint): Whole {
  return new Whole('duration', toInt(nanoseconds));
}

function timestamp(nanoseconds: bigint): Whole {
  const seconds = inUnits(nanoseconds, SECOND);
  return seconds >= FIRST_SECOND && seconds <= LAST_SECOND ? new Whole('timestamp', nanoseconds) : fail('overflow');
}

/** Rounded down, before 1970 too. */
function inUnits(nanoseconds: bigint, unit: bigint): bigint {
  return nanoseconds / unit - (nanoseconds % unit < 0 ? 1n : 0n);
}

/** A Date whose UTC fields are those of the timestamp in that zone. */
function wallClock({ value }: Whole, zone = 'UTC'): Date {
  const [matched, sign, hours = 0, minutes = 0] = /^(?:UTC|([-+]?)(\d\d?):(\d\d))$/.exec(zone) ?? [];
  if (!matched) throw new NotModelled(`the time zone ${zone}`);
  const offsetMs = (Number(hours) * 60 + Number(minutes)) * (sign === '-' ? -60_000 : 60_000);
  return new Date(Number(inUnits(value, MILLISECOND)) + offsetMs);
}

const OF_A_TIMESTAMP: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS,
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDate: (date) => date.getUTCDate(),
  getDayOfWeek: (date) => date.getUTCDay(),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

const GETTERS: Functions = Object.fromEntries(
  Object.entries(OF_A_TIMESTAMP).flatMap(([name, get]) => {
    const run = (time: Whole, zone?: string): bigint => BigInt(get(wallClock(time, zone)));
    return ['timestamp', 'timestamp, string'].map((parameters) => [`.${name}(${parameters}): int`, run]);
  }),
);

export const TIME_FUNCTIONS: Functions = {
  ...GETTERS,
  '.getHours(duration): int': ({ value }: Whole) => value / (3600n * SECOND),
  '.getMinutes(duration): int': ({ value }: Whole) => value / (60n * SECOND),
  '.getSeconds(duration): int': ({ value }: Whole) => value / SECOND,
  '.getMilliseconds(duration): int': ({ value }: Whole) => value / MILLISECOND,

  '+(duration, duration): duration': (a: Whole, b: Whole) => duration(a.value + b.value),
  '+(timestamp, duration): timestamp': (a: Whole, b: Whole) => timestamp(a.value + b.value),
  '+(duration, timestamp): timestamp': (a: Whole, b: Whole) => timestamp(a.value + b.value),
  '-(duration, duration): duration': (a: Whole, b: Whole) => duration(a.value - b.value),
  '-(timestamp, timestamp): duration': (a: Whole, b: Whole) => duration(a.value - b.value),
  '-(timestamp, duration): timestamp': (a: Whole, b: Whole) => timestamp(a.value - b.value),

  'duration(duration): duration': (value: Whole) => value,
  'duration(string): duration': (text: string) => parseDuration(text) ?? fail('not a duration'),
  'timestamp(timestamp): timestamp': (value: Whole) => value,
  'timestamp(int): timestamp': (seconds: bigint) => timestamp(seconds * SECOND),
  'timestamp(string): timestamp': (text: string) => timestamp((parseTimestamp(text) ?? fail('not a timestamp')).value),
  'int(duration): int': ({ value }: Whole) => value,
  'int(timestamp): int': ({ value }: Whole) => inUnits(value, SECOND),
  'string(duration): string': ({ value }: Whole) => `${Number(value) / Number(SECOND)}s`,
  'string(timestamp): string': () => {
    throw new NotModelled('string() of a timestamp, which keeps its time zone');
  },
};
