// Mirrors apiextensions-apiserver: pkg/apiserver/schema/cel/validation.go.
import once from 'lodash/once.js';
import { entriesOf, stringAt, type Json, type Path } from '../../json.js';
import type { Correlation } from '../schema/ratcheting.js';
import { schemaFor, type Schema } from '../schema/schema.js';
import type { Violation } from '../schema/validate-value.js';
import { COST_MARGIN, evaluate, type Evaluation } from './evaluate.js';
import { hasRules, isRoot, rulesOf, type Rule } from './rules.js';
import { toValue } from './values/from-json.js';
import { Optional, type Value } from './values/values.js';

/** What all rules together may cost in one request. */
export const REQUEST_BUDGET = 10_000_000;

export interface RuleResults {
  violations: Violation[];
  /** Rules that could not be evaluated. */
  undecided: Rule[];
  cost: number;
}

/** Runs the rules on a value, as a new one or as an update. With `ratchets`, an unchanged value may break them. */
export function validateRules(
  schema: Schema | undefined,
  value: Json,
  update?: Correlation,
  ratchets = false,
): RuleResults {
  const results: RuleResults = { violations: [], undecided: [], cost: 0 };
  let isStopped = false;

  const runRules = (own: Schema, self: Json, old: Json | undefined, path: Path): void => {
    for (const rule of rulesOf(own)) {
      const evaluation = isStopped ? undefined : evaluateRule(rule, own, self, old);
      if (!evaluation) continue;
      results.cost += evaluation.cost;
      const report = (message: string): void =>
        void results.violations.push({ path, schema: own, rule, message, isError: evaluation.result !== 'value' });

      isStopped = evaluation.result === 'too-costly' || results.cost > REQUEST_BUDGET * COST_MARGIN;
      if (isStopped) report(`makes the rule ${shownRule(rule)} cost more than the server allows`);
      else if (evaluation.result === 'unknown') results.undecided.push(rule);
      else if (evaluation.result === 'error') report(describeFailure(rule));
      else if (evaluation.result === 'value' && evaluation.value !== true) {
        const isRatcheted = ratchets && !rule.isTransition && update?.isRatcheted(path);
        if (!isRatcheted) report(describeFailure(rule));
      }
      if (results.cost > REQUEST_BUDGET / COST_MARGIN && results.undecided.length === 0) results.undecided.push(rule);
    }
  };
  const visit = (own: Schema | undefined, self: Json, correlation: Correlation | undefined, path: Path): void => {
    if (!own || !hasRules(own) || self === null) return;
    runRules(own, self, correlation?.old, path);
    for (const [key, inner] of entriesOf(self)) {
      const below = schemaFor(own, key);
      if (hasRules(below)) visit(below, inner, correlation?.below(key), [...path, key]);
    }
  };
  visit(schema, value, update, []);
  return results;
}

/** Undefined where it does not run: a transition rule needs an old value, unless that is optional. */
export function evaluateRule(rule: Rule, schema: Schema, value: Json, old?: Json): Evaluation | undefined {
  const hasOld = old !== undefined && old !== null;
  if (rule.isTransition && !hasOld && !rule.hasOptionalOldSelf) return undefined;
  if (!rule.compiled.expression) return { result: 'unknown', cost: 0 };
  const read = (json: Json): Value => toValue(json, schema, isRoot(schema) || schema.embeddedResource === true);
  const oldValue = (): Value => (hasOld ? read(old) : undefined);
  return evaluate(rule.compiled.expression, {
    self: once(() => read(value)),
    oldSelf: rule.hasOptionalOldSelf ? () => new Optional(oldValue()) : oldValue,
  });
}

export function shownRule({ source }: Pick<Rule, 'source'>): string {
  return source.trim().replaceAll(/\s+/g, ' ');
}

function describeFailure(rule: Rule): string {
  const message = stringAt(rule.written, 'message').trim();
  return message ? `must meet the rule whose message is "${message}"` : `must meet the rule ${shownRule(rule)}`;
}
