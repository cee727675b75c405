// Mirrors apiextensions-apiserver: the cost budgets in pkg/apis/apiextensions/validation/validation.go.
import maxBy from 'lodash/maxBy.js';
import sumBy from 'lodash/sumBy.js';
import type { Path } from '../../json.js';
import { estimateCost } from '../cel/estimate.js';
import { expressionsOf, rulesOf } from '../cel/rules.js';
import { leastBytes, REQUEST_BYTES } from '../cel/sizes.js';
import type { Problem } from '../schema/problems.js';
import { Schema } from '../schema/schema.js';
import { CURRENT_SERVER, type Server } from '../server.js';
import { placesWithRules } from './check-rules.js';

const RULE_BUDGET = 10_000_000;
const SCHEMA_BUDGET = 100_000_000;
/** Within this factor of a budget, the estimate cannot tell. */
const MARGIN = 1.01;
const ADD_BOUNDS = 'add maxItems, maxProperties and maxLength to what it reads, and to the lists and maps above it';

/** No API server of the releases between these was measured. A cost there is taken to lie between theirs, within this factor. */
const UNMEASURED = { after: { minor: 25 }, before: { minor: 29 }, margin: 2 };

interface LocatedCost {
  at: Path;
  least: number;
  most: number;
}

export function isCostMeasured({ minor }: Server): boolean {
  return minor <= UNMEASURED.after.minor || minor >= UNMEASURED.before.minor;
}

/** The CEL rules of a schema that are over a budget, or may be. `sizeOfField` is in place of the API server's own. */
export function checkCosts(
  root: Schema,
  server: Server = CURRENT_SERVER,
  sizeOfField?: (schema: Schema) => number,
): Problem[] {
  const [servers, margin] = isCostMeasured(server)
    ? [[server], 1]
    : [[UNMEASURED.after, UNMEASURED.before], UNMEASURED.margin];
  const costs = [...placesWithRules({ schema: root, count: 1, isCorrelatable: true })].flatMap(({ schema, count }) =>
    rulesOf(schema).flatMap((rule) =>
      expressionsOf(rule).flatMap(([key, { expression }]): LocatedCost[] => {
        if (!expression) return [];
        const times = key === 'rule' ? (count ?? Math.floor(REQUEST_BYTES / (leastBytes(schema) + 1))) : 1;
        const estimates = servers.map((each) => estimateCost(expression, schema, each, sizeOfField) * times);
        return [
          { at: [...rule.at, key], least: Math.min(...estimates) / margin, most: Math.max(...estimates) * margin },
        ];
      }),
    ),
  );
  const problems = costs.flatMap((cost) => checkBudget(cost, RULE_BUDGET, 'has an estimated cost that is'));
  const dearest = maxBy(costs, 'most');
  if (!dearest || costs.some(({ least }) => least > RULE_BUDGET)) return problems;
  const total = { at: dearest.at, least: sumBy(costs, 'least'), most: sumBy(costs, 'most') };
  return [
    ...problems,
    ...checkBudget(total, SCHEMA_BUDGET, 'is the dearest of rules whose estimated cost together is'),
  ];
}

function checkBudget({ at, least, most }: LocatedCost, budget: number, lead: string): Problem[] {
  const shown = (cost: number): string => (cost / budget > 100 ? 'over 100' : (cost / budget).toFixed(2));
  if (least / budget > MARGIN)
    return [
      {
        at,
        kind: 'rule',
        isCost: true,
        message: `${lead} ${shown(least)} times the API server's budget: ${ADD_BOUNDS}`,
      },
    ];
  const amount = least === most ? `about ${shown(most)}` : `between ${shown(least)} and ${shown(most)}`;
  const message = `${lead} ${amount} times the API server's budget, so it is undecided whether it fits`;
  return most / budget > 1 / MARGIN ? [{ at, kind: 'undecided', isCost: true, message }] : [];
}
