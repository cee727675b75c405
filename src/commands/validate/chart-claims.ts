import { join, relative } from 'node:path';
import maxBy from 'lodash/maxBy.js';
import range from 'lodash/range.js';
import { DISK, textOf } from '../../files/tree.js';
import { indexBy } from '../../index-by.js';
import { Collector } from '../../report/collector.js';
import { finding } from '../../report/finding.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import { kubeVersionIn } from '../../sources/helm/read/refusals.js';
import { isInRange } from '../../sources/template/functions.js';
import { newestUse, releaseOf } from '../../verify/index.js';
import type { KnownCrd } from '../objects/crd-index.js';

/** Warns of each chart that lets itself be installed on a release on which one of its CRDs does not fully work. */
export function checkChartClaims(crds: readonly KnownCrd[], collector: Collector): void {
  const byChart = indexBy(crds, ({ input }) => (DISK.has(input.real) ? chartsAbove(input.real, DISK) : []));
  for (const [directory, own] of byChart) {
    const file = join(directory, 'Chart.yaml');
    const { allowed, position } = kubeVersionIn(textOf(file, DISK));
    const uses = own.flatMap(({ crd }) => [newestUse(crd) ?? []].flat().map((use) => ({ crd, use })));
    const newest = maxBy(uses, ({ use }) => releaseOf(use));
    if (!allowed || !newest) continue;

    const needed = releaseOf(newest.use);
    const isClaimed = (minor: number): boolean => [0, 99].some((patch) => isInRange(allowed, `1.${minor}.${patch}`));

    if (!range(needed).some(isClaimed)) continue;
    const message = `kubeVersion "${allowed}" allows releases before 1.${needed}, which ${newest.crd.name} needs for ${newest.use.name}`;
    collector.add(relative('', file), [finding('kube-version-overclaimed', message, position)]);
  }
}
