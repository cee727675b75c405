import range from 'lodash/range.js';
import { stringAt } from '../../../json.js';
import { positionFinder, type Position } from '../../../positions.js';
import { finding, type Finding } from '../../../report/finding.js';
import { isPossible } from '../../template/choices.js';
import { CURRENT_CLUSTER, LAST_OLD_CLUSTER, versionOf } from '../../template/cluster.js';
import { isInRange } from '../../template/functions.js';
import type { Action } from '../../template/template.js';
import { settingsIn } from '../chart/chart.js';
import type { Scope } from '../chart/scope.js';

// A chart may reject a current cluster outright, which then gets none of its CRDs.

/** The calls of `fail` that a current cluster surely gets to with the chart's own values, and an old one did not. */
export function failuresOnCurrentCluster(scope: Scope): Action[] {
  const { template, chart } = scope;
  const canAvoid = ({ branch }: Action, cluster: typeof CURRENT_CLUSTER): boolean =>
    isPossible((decide) => !scope.evaluate({ cluster, values: chart?.values, decide }).reaches(branch));
  return template.actions.filter(
    (action) => isFailure(action) && !canAvoid(action, CURRENT_CLUSTER) && canAvoid(action, LAST_OLD_CLUSTER),
  );
}

export function isFailure({ expression }: Action): boolean {
  return /^fail\b|\|\s*fail$/.test(expression);
}

/** `text` is that of Chart.yaml. */
export function kubeVersionIn(text: string): { allowed: string; position: Position } {
  const position = positionFinder(text)(Math.max(0, text.search(/^\W?kubeVersion/m)));
  return { allowed: stringAt(settingsIn(text), 'kubeVersion'), position };
}

export function checkKubeVersion(text: string): Finding[] {
  const { allowed, position } = kubeVersionIn(text);
  const minors = range(LAST_OLD_CLUSTER.minor + 1, CURRENT_CLUSTER.minor + 1);
  if (!allowed || minors.some((minor) => isInRange(allowed, versionOf({ minor })))) return [];
  const message = `kubeVersion "${allowed}" keeps this chart and its CRDs from every cluster since 1.22; widen it`;
  return [finding('template-blocked', message, position)];
}
