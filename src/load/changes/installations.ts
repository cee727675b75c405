import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { TemporaryWorkshop } from '../builds/workshop.js';
import { Charts } from './charts.js';
import type { Installation } from './installation.js';
import { Kustomizations } from './kustomizations.js';
import type { Trees } from './trees.js';

/** What each chart and kustomization installs that a change touches. Without `mayBuild`, no program is run. */
export async function findInstallations(trees: Trees, mayBuild: boolean): Promise<Installation[]> {
  let workshop: TemporaryWorkshop | undefined;
  const open = (): TemporaryWorkshop | undefined =>
    mayBuild ? (workshop ??= new TemporaryWorkshop(new Map(), undefined)) : undefined;
  const kustomizations = new Kustomizations(trees, open);
  const charts = new Charts(trees, open);
  const limit = pLimit(availableParallelism());
  const work = [
    ...trees.kustomizations.map((folder) => limit(() => kustomizations.installationOf(folder))),
    ...trees.charts.map((folder) => limit(() => charts.installationOf(folder))),
  ];
  try {
    return (await Promise.all(work)).filter((installation) => installation !== undefined);
  } finally {
    // No build may be left to write into a folder that is gone.
    await Promise.allSettled(work);
    workshop?.remove();
  }
}
