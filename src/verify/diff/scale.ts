import { withValueAt } from '../../json.js';
import type { Scale } from '../../kubernetes/definition.js';
import { SCALE_KEYS, scaleConstraint, scaleViolations, stepsOf } from '../../kubernetes/objects/scale.js';
import { altered, ANYTHING, type Schema } from '../../kubernetes/schema/schema.js';
import { checksOf } from '../../kubernetes/schema/validate-value.js';
import type { FieldChange } from '../changes.js';
import type { Field } from '../fields/field.js';
import { filledDefault, keeps, takesNullOut } from '../fields/treatment.js';
import { mapPair } from '../pair.js';
import { settle } from './checks.js';
import { changeIn, type Comparison } from './comparison.js';
import { leftOut } from './defaults.js';
import { nowRefused } from '../counterexamples/outcomes.js';

/** What the API server asks of the field at each path, less what the assumption `replicas` grants. */
const CONSTRAINTS: Record<keyof Scale, Schema> = {
  specReplicasPath: altered(ANYTHING, { type: 'integer', minimum: 0 }),
  statusReplicasPath: altered(ANYTHING, { type: 'integer' }),
  labelSelectorPath: altered(ANYTHING, { type: 'string' }),
};
const ON_THE_WAY = altered(ANYTHING, { type: 'object', nullable: true });

/** Every write is checked at the paths of the scale subresource, and never ratcheted there. */
export function compareScale(root: Field, comparison: Comparison): FieldChange[] {
  const [before, after] = mapPair(root.endpoints.sides, ({ version }) => version.scale);
  return SCALE_KEYS.flatMap((key) => {
    if (!after?.[key]) return [];
    const steps = stepsOf(after[key]);
    const fields = steps.map((_step, index) =>
      steps.slice(0, index + 1).reduce((field, name) => field.below(name), root),
    );
    const isNew = before?.[key] !== after[key];
    return fields.flatMap((field, index) => {
      const schema = index === steps.length - 1 ? CONSTRAINTS[key] : ON_THE_WAY;
      const isReopened = isNew || isNewlySeen(field);
      return [
        ...(isReopened ? checkValues(field, schema, key, comparison) : []),
        ...checkNewDefault(field, after, key, comparison),
      ];
    });
  });
}

/** A value that was pruned, or a null that was dropped, never met the check. */
function isNewlySeen({ sides: [before, after] }: Field): boolean {
  return !keeps(before.own) || (takesNullOut(before.own) && !takesNullOut(after.own));
}

function checkValues(field: Field, schema: Schema, key: keyof Scale, comparison: Comparison): FieldChange[] {
  if (!keeps(field.sides[1].own)) return [];
  const message = schema === ON_THE_WAY ? 'must be an object, for the scale subresource' : scaleConstraint(key).message;
  for (const check of checksOf(schema)) {
    const constraint = { schema, check: { ...check, message } };
    const changes = settle({ field, direction: 'narrowed', constraint, isNeverRatcheted: true }, comparison);
    if (changes.length > 0) return changes;
  }
  return [];
}

function checkNewDefault(field: Field, scale: Scale, key: keyof Scale, comparison: Comparison): FieldChange[] {
  const value = filledDefault(field.sides[1].own);
  const [violation] = value === undefined ? [] : scaleViolations(scale, withValueAt({}, field.path, value), [key]);
  if (!violation || (field.isSettled && field.endpoints.sides[0].version.scale?.[key] === scale[key])) return [];
  const rule = { path: violation.path.slice(field.path.length), message: violation.message };
  return [
    changeIn(
      field,
      comparison,
      { kind: 'default-refused', rule },
      { ...leftOut(field, comparison), shows: nowRefused },
    ),
  ];
}
