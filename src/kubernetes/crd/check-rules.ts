// Mirrors apiextensions-apiserver: the rules on x-kubernetes-validations in pkg/apis/apiextensions/validation.
import { stringAt } from '../../json.js';
import { expressionsOf, hasRules, rulesOf, type Rule } from '../cel/rules.js';
import { CompileError } from '../cel/values/errors.js';
import { schemaAtFieldPath } from '../schema/field-path.js';
import type { Complain } from '../schema/problems.js';
import { mapValues, type Schema } from '../schema/schema.js';

const REASONS = ['FieldValueRequired', 'FieldValueForbidden', 'FieldValueInvalid', 'FieldValueDuplicate'];
export interface SchemaWithRules {
  schema: Schema;
  /** How many values of it one object can hold. Undefined where a list or a map above it has no bound. */
  count: number | undefined;
  /** Whether an update can find the old value that belongs to a new one. */
  isCorrelatable: boolean;
}

export function checkRules(root: Schema, complain: Complain): void {
  for (const place of placesWithRules({ schema: root, count: 1, isCorrelatable: true }))
    for (const rule of rulesOf(place.schema)) checkRule(rule, place, complain);
}

export function* placesWithRules(place: SchemaWithRules): Iterable<SchemaWithRules> {
  const { schema, count, isCorrelatable } = place;
  if (!hasRules(schema)) return;
  yield place;
  const times = (bound: number | undefined): number | undefined =>
    count === undefined || bound === undefined ? undefined : count * bound;
  const values = mapValues(schema);
  for (const field of schema.properties?.values() ?? []) yield* placesWithRules({ ...place, schema: field });
  if (values) yield* placesWithRules({ schema: values, count: times(schema.maxProperties), isCorrelatable });
  if (!schema.items) return;
  yield* placesWithRules({
    schema: schema.items,
    count: times(schema.maxItems),
    isCorrelatable: isCorrelatable && schema.listType === 'map',
  });
}

function checkRule(rule: Rule, { schema, isCorrelatable }: SchemaWithRules, complain: Complain): void {
  const { at, written, source } = rule;
  checkWording(rule, schema, complain);
  if (source.trim() === '') return;
  if (rule.isTransition && !isCorrelatable)
    complain([...at, 'rule'], 'cannot use oldSelf below a list that is not of type map');
  if (!rule.isTransition && typeof written.optionalOldSelf === 'boolean')
    complain([...at, 'optionalOldSelf'], 'must be left out of a rule that does not use oldSelf');

  for (const [key, { fault }] of expressionsOf(rule)) {
    if (fault instanceof CompileError) complain([...at, key], `does not compile: ${fault.message}`);
    else if (fault)
      complain(
        [...at, key],
        `"${stringAt(written, key).trim()}" may not compile: ${fault.message} is not modelled`,
        'undecided',
      );
  }
}

function checkWording({ at, written, source }: Rule, schema: Schema, complain: Complain): void {
  const message = stringAt(written, 'message').trim();
  const fieldPath = stringAt(written, 'fieldPath');
  const hasLineBreak = (text: string): boolean => /[\r\n]/.test(text.trim());
  if (source.trim() === '') complain([...at, 'rule'], 'is required');
  for (const key of ['message', 'messageExpression']) {
    if (/^\s+$/.test(stringAt(written, key))) complain([...at, key], 'must not be blank');
  }
  if (hasLineBreak(message)) complain([...at, 'message'], 'must have no line break');
  if (hasLineBreak(source) && message === '') complain([...at, 'message'], 'is required for a rule of several lines');
  if (typeof written.reason === 'string' && !REASONS.includes(written.reason))
    complain([...at, 'reason'], `must be one of ${REASONS.join(', ')}`);
  if (fieldPath && !schemaAtFieldPath(schema, fieldPath))
    complain([...at, 'fieldPath'], 'must be the path of a declared field');
}
