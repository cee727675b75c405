import { Draft } from './apply.js';
import type { Step, Transform, TransformContext } from './contract.js';
import { objectAt, type JsonObject } from './json.js';

export interface TransformResult {
  crd: JsonObject;
  /** Every edit and report, in the order in which they took effect. */
  steps: Step[];
}

export class TransformError extends Error {
  constructor(transform: string, cause: unknown) {
    super(`the transform "${transform}" failed: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

const OPERATIONS = new Set(['set', 'remove', 'move', 'copy', 'report']);

/** Runs transforms in order on a CRD, which stays unchanged. Nothing is verified here. */
export function runTransforms(
  crd: JsonObject,
  transforms: readonly Transform[],
  options: Partial<TransformContext> = {},
): TransformResult {
  const context: TransformContext = {
    mode: 'default',
    keptUnknownFields: objectAt(crd, 'spec').preserveUnknownFields !== false,
    quantities: [],
    samples: [],
    pinPruning: false,
    ...options,
  };
  const steps: Step[] = [];
  let current = crd;
  for (const transform of transforms) {
    try {
      const draft = new Draft(current);
      for (const step of Array.from(transform.run(current, context))) {
        if (!OPERATIONS.has(step.op) || !Array.isArray(step.path))
          throw new Error('it yielded something that is no step');
        if (step.op !== 'report') draft.apply(step);
        steps.push(step);
      }
      current = objectAt(draft.value);
    } catch (error) {
      throw new TransformError(transform.name, error);
    }
  }
  return { crd: current, steps };
}
