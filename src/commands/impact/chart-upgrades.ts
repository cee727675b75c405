import { dirname, join } from 'node:path';
import maxBy from 'lodash/maxBy.js';
import uniq from 'lodash/uniq.js';
import { isFile, likeness } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { isSameJson, stringAt } from '../../json.js';
import type { Builds } from '../../load/builds/builds.js';
import { modelChart } from '../../load/builds/chart-model.js';
import type { Project } from '../../load/builds/project.js';
import { describeHazard } from '../../load/helm-upgrade/describe.js';
import { modelledRelease, type Release } from '../../load/helm-upgrade/release.js';
import { modelUpgrade, simulateUpgrade } from '../../load/helm-upgrade/simulate.js';
import type { LoadedCrd } from '../../load/input.js';
import { Loaded } from '../../load/load.js';
import { Collector } from '../../report/collector.js';
import { finding } from '../../report/finding.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';

/**
 * Where LIVE and NEW are charts, reports what `helm upgrade` from one to the other does to the CRDs themselves. Returns
 * those that it renders otherwise than an install does.
 */
export async function upgradeCharts(
  live: Loaded,
  next: Loaded,
  { builds, collector, minor }: { builds: Builds; collector: Collector; minor: number },
): Promise<LoadedCrd[]> {
  const upgraded: LoadedCrd[] = [];
  for (const was of builds.mayBuild ? chartsIn(live) : []) {
    const is = maxBy(
      chartsIn(next),
      ({ file }) => likeness(file, was.file) + 100 * Number(chartName(file) === chartName(was.file)),
    );
    const input = next.inputs.find(({ real }) => real === is?.file);
    if (!is || !input) continue;
    const simulated = await simulateUpgrade(builds, [was, is], { minor });
    // A chart that does not render for an install has its finding.
    if ('failure' in simulated && simulated.failure) {
      if (simulated.isOnlyOfUpgrade)
        collector.add(input.path, [finding('not-compared', `\`helm upgrade\` fails: ${simulated.failure.reason}`)]);
      continue;
    }
    const modelled = (project: Project): Release => modelledRelease(modelChart(project.directory, { minor }));
    const simulation =
      'hazards' in simulated ? simulated : await modelUpgrade([was, is], [modelled(was), modelled(is)]);
    const pathOf = (source: string): string =>
      isFile(join(is.directory, source)) ? join(dirname(input.path), source) : input.path;
    for (const hazard of simulation.hazards.filter(({ kind }) => kind !== 'no-longer-installed'))
      collector.add(pathOf(hazard.source), [
        { ...describeHazard(hazard), ...(pathOf(hazard.source) !== input.path && { line: hazard.line ?? 1 }) },
      ]);
    const others = simulation.upgraded.crds.filter(
      ({ json }) => !simulation.fresh.crds.some((crd) => isSameJson(crd.json, json)),
    );
    upgraded.push(
      ...others.map(({ json, source }) => ({
        json,
        input,
        positionOf: () => ({ file: pathOf(source), line: 1, column: 1 }),
      })),
    );
  }
  return upgraded;
}

function chartsIn({ inputs }: Loaded): Project[] {
  return uniq(inputs.flatMap(({ project }) => (project?.kind === 'chart' ? [project] : [])));
}

function chartName(file: string): string {
  return stringAt(settingsIn(textOf(file, DISK)), 'name');
}
