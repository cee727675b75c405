import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Builds } from '../builds/builds.js';
import { Charts } from './charts.js';
import type { Installation } from './installation.js';
import { Kustomizations } from './kustomizations.js';
import type { Trees } from './trees.js';

/** What each chart and kustomization installs that a change touches. */
export async function findInstallations(trees: Trees, builds: Builds): Promise<Installation[]> {
  const kustomizations = new Kustomizations(trees, builds);
  const charts = new Charts(trees, builds);
  // Each holds the models of both its sides while it waits for its builds.
  const limit = pLimit(availableParallelism());
  const work = [
    ...trees.kustomizations.map((directory) => limit(() => kustomizations.installationOf(directory))),
    ...trees.charts.map((directory) => limit(() => charts.installationOf(directory))),
  ];
  await Promise.allSettled(work);
  return (await Promise.all(work)).filter((installation) => installation !== undefined);
}
