import { TransformError } from '../../transforms/engine/run.js';
import { PatternTooLarge } from '../../transforms/plain/go-patterns.js';
import { InputError, PrintError } from '../errors.js';
import { finding, type Details, type Finding } from './finding.js';

/** An error that bad input can cause, as a finding. Any other is a bug, and is thrown again. */
export function describeFailure(error: unknown, details: Details = {}): Finding {
  if (error instanceof InputError) return finding(error.code, error.message, details);
  const cause = error instanceof TransformError ? error.cause : error;
  if (cause instanceof PatternTooLarge) return finding('limit-exceeded', cause.message, details);
  if (error instanceof TransformError) return finding('transform-failed', error.message, details);
  if (error instanceof PrintError) return finding('print-failed', error.message, details);
  if (error instanceof RangeError)
    return finding('limit-exceeded', `too large or too deep to process: ${error.message}`, details);
  throw error;
}
