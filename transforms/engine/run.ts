import type { ListedTransform, Step, Transform, TransformContext } from '../core/contract.js';
import type { Crd } from '../core/crd.js';
import { SchemaWalks } from '../helpers/schemas.js';
import { objectAt, type JsonObject } from '../plain/json.js';
import { Draft } from './apply.js';
import { inOrder } from './order.js';

export interface TransformResult<Result extends JsonObject = JsonObject> {
  crd: Result;
  /** Every edit and report, in the order in which they took effect. */
  steps: Step[];
}

export class TransformError extends Error {
  constructor(transform: string, cause: unknown) {
    super(`the transform "${transform}" failed: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

const OPERATIONS = new Set(['set', 'remove', 'move', 'copy', 'report']);

/** Runs transforms on a CRD, which stays unchanged. `needs` and `before` decide the order. Nothing is verified here. */
export function runTransforms(
  crd: JsonObject,
  transforms: readonly ListedTransform[],
  options: Partial<TransformContext> = {},
): TransformResult<Crd> {
  return runAsOrdered(crd, inOrder(transforms), options);
}

export function runAsOrdered(
  crd: JsonObject,
  transforms: readonly ListedTransform[],
  options: Partial<TransformContext>,
): TransformResult<Crd> {
  const context: TransformContext = {
    mode: 'default',
    keptUnknownFields: objectAt(crd, 'spec').preserveUnknownFields !== false,
    quantities: [],
    samples: [],
    pinPruning: false,
    ...options,
  };
  const steps: Step[] = [];
  const walks = new SchemaWalks();
  let current = crd as Crd;
  try {
    for (const transform of transforms) {
      walks.rememberFor(current);
      current = runOne(transform as Transform, current, context, steps);
    }
  } finally {
    walks.forget();
  }
  return { crd: current, steps };
}

/** Adds the transform's steps to `steps`, and returns the CRD as they leave it. */
function runOne(transform: Transform, crd: Crd, context: TransformContext, steps: Step[]): Crd {
  try {
    const draft = new Draft(crd);
    for (const step of Array.from(transform.run(crd, context))) {
      if (!OPERATIONS.has(step.op) || !Array.isArray(step.path))
        throw new Error('it yielded something that is no step');
      if (step.op !== 'report') draft.apply(step);
      steps.push(step);
    }
    return objectAt(draft.value) as Crd;
  } catch (error) {
    throw new TransformError(transform.name, error);
  }
}
