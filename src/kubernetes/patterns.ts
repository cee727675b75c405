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
