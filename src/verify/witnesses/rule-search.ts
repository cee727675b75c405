import type { Json } from '../../json.js';
import type { Rule } from '../../kubernetes/cel/rules.js';
import { evaluateRules } from '../../kubernetes/cel/validate-rules.js';
import { applyDefaults, prune, pruningOf } from '../../kubernetes/schema/prune.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import { hintsOf } from './rule-hints.js';
import { isValid, RuleValues } from './rule-values.js';
import { shrink } from './shrink.js';

/** A value of a field, and for a transition rule the stored one that it replaces. */
export interface Breach {
  value: Json;
  old?: Json;
}

export interface RuleSearch {
  rule: Rule;
  /** The schema that has the rule, and the one whose values are tried on it. */
  refusing: Schema;
  accepting: Schema;
  /** Makes a drawn value whole, as the root needs its apiVersion, kind and name. */
  complete(value: Json, values: RuleValues): Json;
  isComplete(value: Json): boolean;
}

/** Values that one schema takes with all its rules, and that break a rule of the other. */
export function* findBreaches(search: RuleSearch): Iterable<Breach> {
  const { rule, refusing, accepting } = search;
  const hints = hintsOf([rule]);
  const values = new RuleValues();
  const asRead = (value: Json): Json =>
    applyDefaults(refusing, prune({ ...pruningOf(refusing, false), isResource: true }, value));
  const breaks = (value: Json, old?: Json): boolean => {
    if (!search.isComplete(value) || (old !== undefined && !search.isComplete(old))) return false;
    const [result] = evaluateRules([rule], refusing, asRead(value), old === undefined ? old : asRead(old));
    return result?.[1] === 'fails' && isValid(accepting, value, old) && (old === undefined || isValid(accepting, old));
  };

  while (!values.isSpent) {
    const value = search.complete(values.any(accepting, hints), values);
    if (breaks(value)) {
      yield { value: shrink(value, (smaller) => breaks(smaller)) };
    } else if (rule.isTransition) {
      const update = search.complete(values.varied(accepting, value, hints), values);
      if (!breaks(update, value)) continue;
      const smallest = shrink(update, (smaller) => breaks(smaller, value));
      yield { value: smallest, old: shrink(value, (smaller) => breaks(smallest, smaller)) };
    }
  }
}
