import { rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { CompileError } from '../../kubernetes/cel/values/errors.js';
import { laterChecksOf } from '../../kubernetes/schema/later-formats.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import { checksOf, type Check } from '../../kubernetes/schema/validate-value.js';
import { supports } from '../../kubernetes/server.js';
import type { Field } from '../fields/field.js';
import { EFFECTS, hasSameCheck, hasSameRule, identityOfRule } from '../fields/keywords.js';
import { checkReadsShift, ruleReadsShift, staysRatcheted } from '../fields/shift.js';
import { keeps } from '../fields/treatment.js';
import { otherWriters } from '../fields/writers.js';
import { inDirection, type Direction } from '../pair.js';
import type { Constraint } from '../proofs/prove.js';

/** The checks and rules of one CRD on a field that need a proof: all but those that the other makes of the same values. */
export function openConstraints(field: Field, direction: Direction): Constraint[] {
  const [taking, refusing] = inDirection(field.sides, direction);
  const { schema } = refusing.own;
  if (!schema) return [];
  const other = keeps(taking.own) ? taking.own.schema : undefined;
  const writers = direction === 'narrowed' ? otherWriters(field) : [];
  const notRatcheted = writers.length === 0 || staysRatcheted(field) ? [] : writers;

  const isKnownCheck = (check: Check): boolean =>
    hasSameCheck(other, schema, check) &&
    !checkReadsShift(check, schema, field) &&
    notRatcheted.every(
      ({ treatment }) => !EFFECTS[check.keyword].looksInside && hasSameCheck(treatment.schema, schema, check),
    );
  // A transition rule that never had a stored value to look at has one now.
  const getsOldValue = keeps(taking.storage) !== keeps(refusing.storage);
  const isKnownRule = (rule: Rule): boolean =>
    hasSameRule(other, rule) &&
    !ruleReadsShift(rule.compiled.expression, field) &&
    (rule.isTransition ? !getsOldValue : notRatcheted.length === 0);

  const { newest } = field.endpoints.releases;
  const later =
    direction === 'narrowed' ? laterChecksOf(schema).filter(({ feature }) => supports(newest, feature)) : [];
  const checks = [...checksOf(schema), ...later].filter(
    (check) => !isKnownCheck(check) && !isMetByEveryObject(field, schema, check),
  );
  const rules = distinctRules(schema).filter((rule) => !isKnownRule(rule));
  return [...checks.map((check) => ({ schema, check })), ...rules.map((rule) => ({ schema, rule }))];
}

/** A migration gives nearly every root its type, which is no reason for a proof. */
function isMetByEveryObject({ parent }: Field, { type }: Schema, { keyword }: Check): boolean {
  return !parent && keyword === 'type' && type === 'object';
}

/** One that does not compile makes its CRD invalid, which is reported as that. */
function distinctRules(schema: Schema): Rule[] {
  const rules = rulesOf(schema).filter(({ compiled }) => !(compiled.fault instanceof CompileError));
  return [...new Map(rules.map((rule) => [identityOfRule(rule), rule])).values()];
}
