import { closest } from '../../transforms/plain/spelling.js';
import { UsageError } from '../errors.js';
import { CODES, isCode } from '../report/codes.js';
import { canBeAllowed } from '../report/finding.js';

export function explain(code: string | undefined): string {
  if (code === undefined) {
    return Object.entries(CODES)
      .map(([name, { severity }]) => `${name.padEnd(28)}${severity}\n`)
      .join('');
  }
  if (!isCode(code)) throw unknownCode(code);
  const { severity, why, fix } = CODES[code];
  const allowance = severity === 'error' && !canBeAllowed(code) ? ', which --allow cannot accept' : '';
  return `${code} (${severity}${allowance})\n\n${why}\n\nWhat to do: ${fix}\n`;
}

export function unknownCode(code: string): UsageError {
  const meant = closest(code, Object.keys(CODES));
  return new UsageError(
    `there is no finding "${code}"; ${meant ? `did you mean ${meant}?` : '`crd-migrate explain` lists them'}`,
  );
}
