import { RE2JS } from 're2js';
import { remembered } from '../../transforms/core/remembered.js';

const compile = remembered((pattern) => {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return undefined;
  }
});

export function isValidPattern(pattern: string): boolean {
  return compile(pattern) !== undefined;
}

/** A pattern that does not compile matches nothing. */
export function matches(pattern: string, text: string): boolean {
  return compile(pattern)?.test(text) ?? false;
}

/** Undefined where the pattern does not compile, or the replacement refers to a group. */
export function replaceMatches(pattern: string, text: string, replacement: string): string | undefined {
  return /[$\\]/.test(replacement) ? undefined : compile(pattern)?.matcher(text).replaceAll(replacement);
}

export function firstMatch(pattern: string, text: string): string | undefined {
  const matcher = compile(pattern)?.matcher(text);
  return matcher && (matcher.find() ? (matcher.group() ?? '') : '');
}
