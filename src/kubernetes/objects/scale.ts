// Mirrors apiextensions-apiserver: the scale parts of pkg/registry/customresource/validator.go and etcd.go.
import { child, isObject, type Json, type Path } from '../../json.js';
import type { Scale } from '../definition.js';
import type { Violation } from '../schema/validate-value.js';

export const MOST_REPLICAS = 2 ** 31 - 1;

export function stepsOf(scalePath: string): string[] {
  return scalePath.slice(1).split('.');
}

/** What the field at one of the scale paths must be. */
export function scaleConstraint(key: keyof Scale): { message: string; holds: (value: Json) => boolean } {
  if (key === 'labelSelectorPath')
    return { message: 'must be a string, for the scale subresource', holds: (value) => typeof value === 'string' };
  return {
    message: `must be an integer from 0 to ${MOST_REPLICAS}, for the scale subresource`,
    holds: (value) => typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MOST_REPLICAS,
  };
}

export const SCALE_KEYS = ['specReplicasPath', 'statusReplicasPath', 'labelSelectorPath'] as const;

export function scaleViolations(scale: Scale | undefined, object: Json, keys: readonly (keyof Scale)[]): Violation[] {
  return keys.flatMap((key) => {
    if (!scale?.[key]) return [];
    const path = stepsOf(scale[key]);
    const { message, holds } = scaleConstraint(key);
    return holdsAt(object, path, holds) ? [] : [{ path, message }];
  });
}

/** The field may be absent, and what is above it null. Anything else on the way must be an object. */
function holdsAt(value: Json | undefined, [key, ...rest]: Path, holds: (value: Json) => boolean): boolean {
  if (value === undefined) return true;
  if (key === undefined) return holds(value);
  return value === null || (isObject(value) && holdsAt(child(value, key), rest, holds));
}
