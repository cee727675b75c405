import { compilePattern as compile } from '../../../transforms/plain/go-patterns.js';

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

export function allMatches(pattern: string, text: string): string[] {
  const matcher = compile(pattern)?.matcher(text);
  const found: string[] = [];
  let lastEnd = -1;
  while (matcher?.find()) {
    // Go passes over an empty match that touches the one before it.
    if (matcher.end() > lastEnd) found.push(matcher.group() ?? '');
    lastEnd = matcher.end();
  }
  return found;
}
