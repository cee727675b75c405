import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { KustomizeModel } from '../builds/kustomize-model.js';
import { installationOfChart } from './charts.js';
import type { Installation } from './installation.js';
import { Kustomizations } from './kustomizations.js';
import { traceCharts, traceKustomizations } from './moved-projects.js';
import type { SidesOptions } from './side-files.js';
import type { Trees } from './trees.js';

/** What each chart and kustomization installs that a change touches. */
export async function findInstallations(trees: Trees, options: SidesOptions): Promise<Installation[]> {
  const model = new KustomizeModel();
  const kustomizations = new Kustomizations(trees, options.builds, model);
  // Each holds the models of both its sides while it waits for its builds.
  const limit = pLimit(availableParallelism());
  const work = [
    ...traceKustomizations(trees, model).map((lineage) => limit(() => kustomizations.installationOf(lineage))),
    ...traceCharts(trees).map((lineage) => limit(() => installationOfChart(lineage, trees, options))),
  ];
  await Promise.allSettled(work);
  return (await Promise.all(work)).filter((installation) => installation !== undefined);
}
