// Mirrors apiextensions-apiserver: pkg/apiserver/schema/cel/validation.go.
import { stringAt, type Json, type Path } from '../../json.js';
import { oldValueBelow } from '../schema/ratcheting.js';
import { schemaFor, type Schema } from '../schema/schema.js';
import { entriesOf, type Violation } from '../schema/validate-value.js';
import { cel, NotModelled } from './library.js';
import type { Verdict } from './program.js';
import { hasRules, rulesOf, type Rule } from './rules.js';
import { toValue } from './values.js';

export interface RuleResults {
  violations: Violation[];
  /** Rules that could not be evaluated. */
  undecided: Rule[];
}

/** Runs the rules on a value that has passed its schema. `old` is the stored value that an update replaces. */
export function validateRules(schema: Schema | undefined, value: Json, old?: Json): RuleResults {
  const results: RuleResults = { violations: [], undecided: [] };
  visit(schema, value, old, [], results);
  return results;
}

function visit(schema: Schema | undefined, value: Json, old: Json | undefined, path: Path, results: RuleResults): void {
  if (!hasRules(schema) || value === null) return;
  for (const [rule, verdict] of evaluateRules(rulesOf(schema), schema, value, old)) {
    if (verdict === 'unknown') results.undecided.push(rule);
    if (verdict === 'fails') results.violations.push({ path, schema, rule, message: describeFailure(rule) });
  }
  for (const [key, inner] of entriesOf(value)) {
    const below = schemaFor(schema, key);
    if (hasRules(below)) visit(below, inner, oldValueBelow(schema, key, inner, old), [...path, key], results);
  }
}

/** The verdicts of those of the schema's own rules that run. */
export function evaluateRules(rules: readonly Rule[], schema: Schema, value: Json, old?: Json): [Rule, Verdict][] {
  const hasOld = old !== undefined && old !== null;
  const running = rules.filter((rule) => hasOld || !rule.isTransition || rule.hasOptionalOldSelf);
  if (running.length === 0) return [];
  try {
    const self = toValue(value, schema);
    const oldSelf = hasOld ? toValue(old, schema) : undefined;
    return running.map((rule) => [
      rule,
      rule.program({ self, oldSelf: rule.hasOptionalOldSelf ? cel().Optional.of(oldSelf) : oldSelf }),
    ]);
  } catch (error) {
    if (error instanceof NotModelled) return running.map((rule) => [rule, 'unknown']);
    throw error;
  }
}

export function shownRule({ source }: Pick<Rule, 'source'>): string {
  return source.trim().replaceAll(/\s+/g, ' ');
}

function describeFailure(rule: Rule): string {
  const message = stringAt(rule.written, 'message').trim();
  return message ? `must meet the rule "${message}"` : `must meet the rule ${shownRule(rule)}`;
}
