import { current } from './crds.js';
import { SCHEMA } from './cel-cases.js';

const BUDGET = 10_000_000;

/** Rules on the schema of the other CEL cases, with the cost that the API server estimates. The cluster suite checks them. */
export const COSTS = {
  'self.n > 0 && has(self.inner.size)': 5,
  "(self.n > 0 ? self.s : 'a').contains(self.s)": 263,
  "self.n > 0 ? self.s.matches('^a+$') : self.words.all(w, w != '')": 46,
  "self.s.replace('a', 'bb').contains('abc')": 66,
  "self.s.substring(1, 3).startsWith('a')": 19,
  "self.s.split(',').size() > 1": 36,
  "self.s.indexOf('a', 1) > 0": 19,
  "(self.s + self.s).endsWith('a')": 37,
  '(self.words + self.words).size() > 1': 7,
  "(['a'] + ['bcdefghijklmnopqrstuvwxyz']).all(w, w.contains('abcdefghijk'))": 30,
  "self.words.join(',').size() > 1": 165,
  "self.words.isSorted() && self.words.min() != ''": 344,
  'self.words.exists_one(w, w == self.s)': 214,
  "self.words.filter(w, w != '').size() > 0": 155,
  'self.words.map(w, w.size()).sum() > 0': 164,
  "self.labels.all(k, self.labels[k].matches('^[a-z]+$'))": 413,
  'self.items.all(i, self.items.exists(j, i.name == j.name))': 2463,
  'self.s in self.words || self.s in self.labels': 19,
  'sets.contains(self.words, self.set)': 105,
  "self.?inner.?name.orValue('').size() > 0": 6,
  "isURL(self.s) && url(self.s).getHost() != ''": 22,
  'isIP(self.s) && isQuantity(self.s)': 36,
  "self.wait > duration('1s') && self.when < timestamp('2030-01-01T00:00:00Z')": 8,
};

const listOf = (items, maxItems) =>
  current({ type: 'object', properties: { spec: { type: 'array', maxItems, items } } });
const ruled = (schema, rule) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });

/** A CRD in which the rule runs as often as the budget allows, and then `more` times. */
export function atBudget(rule, more) {
  return listOf(ruled(SCHEMA, rule), Math.floor(BUDGET / COSTS[rule]) + more);
}

/** Rules that some releases estimate otherwise: the cost on 1.25, 1.29 and 1.32, where 0 is one that has no bound. */
export const OLDER_COSTS = {
  'self.n > 0 && has(self.inner.size)': { 25: 3, 29: 5, 32: 5 },
  "self.s.replace('a', 'bb').contains('abc')": { 25: 0, 29: 66, 32: 66 },
  'self.words.map(w, w.size()).sum() > 0': { 25: 0, 29: 0, 32: 164 },
  'isQuantity(self.s)': { 29: 3, 32: 18 },
  "quantity(self.s) == quantity('1')": { 29: 0, 32: 20 },
  "dyn(self.s).matches('a')": { 25: 0, 29: 0, 32: 0 },
  'url(self.s) == url(self.s + self.s)': { 25: 0, 29: 0, 32: 118 },
};

/** A CRD in which the rule runs as often as that cost allows, and then `more` times. */
export function atCost(rule, cost, more) {
  return listOf(ruled(SCHEMA, rule), cost === 0 ? 1 : Math.floor(BUDGET / cost) + more);
}
