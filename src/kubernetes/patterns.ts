import { RE2JS } from 're2js';

const MOST_CACHED = 2000;
const compiled = new Map<string, RE2JS | undefined>();

function compile(pattern: string): RE2JS | undefined {
  if (!compiled.has(pattern)) {
    if (compiled.size >= MOST_CACHED) compiled.clear();
    try {
      compiled.set(pattern, RE2JS.compile(pattern));
    } catch {
      compiled.set(pattern, undefined);
    }
  }
  return compiled.get(pattern);
}

export function isValidPattern(pattern: string): boolean {
  return compile(pattern) !== undefined;
}

/** A pattern that does not compile matches nothing. */
export function matches(pattern: string, text: string): boolean {
  return compile(pattern)?.test(text) ?? false;
}
