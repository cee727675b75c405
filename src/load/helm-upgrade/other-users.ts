import { join } from 'node:path';
import sum from 'lodash/sum.js';
import uniq from 'lodash/uniq.js';
import { DISK, textOf } from '../../files/tree.js';
import { CRD_KIND, nameOf } from '../../kubernetes/definition.js';
import { textsOf } from '../../sources/helm/chart/texts.js';
import type { ModelledChart } from '../builds/chart-model.js';
import type { Scenario } from '../builds/project.js';
import type { Hazard } from './hazards.js';
import { isInRelease, isKept, modelledRelease, type Release, type Rendered } from './release.js';
import { describeScenario, onOtherReleases, switchingOnCrds, type ChartText } from './scenarios.js';
import type { Simulation } from './simulate.js';

/** Helm, or our model of it. Each gives nothing where a chart cannot be rendered in that scenario. */
export interface Renderer {
  installOld(scenario: Scenario): Promise<Release | undefined>;
  upgrade(scenario: Scenario): Promise<Simulation | undefined>;
}

/**
 * Adds to an upgrade with the chart's own values what other users meet: those who have switched more CRDs on, and those on
 * the releases `minors`.
 */
export async function withOtherUsers(
  byDefault: Simulation,
  charts: readonly [ModelledChart, ModelledChart],
  minors: readonly number[],
  renderer: Renderer,
): Promise<Simulation> {
  const [oldFiles = [], newFiles = []] = charts.map(({ directory }) =>
    DISK.filesUnder(directory).flatMap((file) => textsOf(file, DISK)),
  );
  const installsAll =
    byDefault.installed.crds.length >= countCrds(oldFiles) &&
    charts[0].crds.every(({ crd }) => has(byDefault.installed, nameOf(crd.variants[0]?.json)));

  let all = byDefault;
  for (const scenario of installsAll ? [] : switchingOnCrds(oldFiles)) {
    const installed = (await renderer.installOld(scenario))?.crds ?? [];
    const switchedOn = installed.filter(({ json }) => !has(byDefault.installed, nameOf(json)));
    if (switchedOn.length === 0) continue;
    const other = (await renderer.upgrade(scenario)) ?? failedUpgrade(byDefault, switchedOn);
    all = merged(all, other, scenario, (name) => switchedOn.some(({ json }) => nameOf(json) === name));
  }
  for (const scenario of onOtherReleases([...oldFiles, ...newFiles], minors)) {
    const other = await renderer.upgrade(scenario);
    if (other) all = merged(all, other, scenario, () => true);
  }
  return { ...all, hazards: [...all.hazards, ...ofUnseenCrds(all, charts)] };
}

function failedUpgrade(byDefault: Simulation, crds: Rendered[]): Simulation {
  const hazards = crds
    .slice(0, 1)
    .map(({ json, source }) => ({ kind: 'not-rendered' as const, crd: nameOf(json), source, isOld: false }));
  return { ...byDefault, installed: { crds, customResources: [] }, hazards };
}

/** With what `other` adds about the CRDs that `counts` picks. */
function merged(all: Simulation, other: Simulation, scenario: Scenario, counts: (name: string) => boolean): Simulation {
  const joined = (key: 'installed' | 'upgraded' | 'fresh'): Release => {
    const more = other[key].crds.filter(({ json }) => counts(nameOf(json)) && !has(all[key], nameOf(json)));
    return { ...all[key], crds: [...all[key].crds, ...more] };
  };
  const news = other.hazards.filter(({ crd }) => counts(crd) && !all.hazards.some((hazard) => hazard.crd === crd));
  return {
    ...all,
    installed: joined('installed'),
    upgraded: joined('upgraded'),
    fresh: joined('fresh'),
    hazards: [...all.hazards, ...news.map((hazard) => ({ ...hazard, when: describeScenario(scenario) }))],
    kept: uniq([...all.kept, ...other.kept.filter(counts)]),
  };
}

/** A CRD that no render has printed is safe only while its template prints it under the same conditions. */
function ofUnseenCrds(
  { installed, upgraded }: Simulation,
  [before, after]: readonly [ModelledChart, ModelledChart],
): (Hazard & { isOld: boolean })[] {
  const [was = [], is = []] = [before, after].map((chart) => modelledRelease(chart, { withSwitchedOff: true }).crds);
  return was.flatMap((old) => {
    const crd = nameOf(old.json);
    const copies = is.filter(({ json }) => nameOf(json) === crd);
    const isManagedNow = upgraded.crds.some((each) => nameOf(each.json) === crd && isInRelease(each));
    if (has(installed, crd) || !isInRelease(old) || isKept(old) || isManagedNow) return [];
    const stays = copies.some((copy) => isInRelease(copy) && conditionsOf(copy, after) === conditionsOf(old, before));
    // One that is gone altogether has its own finding.
    return stays || !copies[0] ? [] : [{ kind: 'unseen' as const, crd, source: copies[0].source, isOld: false }];
  });
}

/** The actions above the first CRD of a template that may decide whether it is printed. */
function conditionsOf({ source }: Rendered, { directory }: ModelledChart): string {
  const [head = ''] = textOf(join(directory, source), DISK).split(CRD_KIND);
  return String(head.replaceAll('$.', '.').match(/(?<=\{\{-?\s*)(if|else|with|range|\$\w+ *:?=)[^]*?(?=\s*-?\}\})/g));
}

function has({ crds }: Release, name: string): boolean {
  return crds.some(({ json }) => nameOf(json) === name);
}

function countCrds(files: readonly ChartText[]): number {
  const kindLine = new RegExp(`\\bkind["']?: *["']?${CRD_KIND}`, 'g');
  return sum(files.map(({ path, text }) => (/\.(md|txt)$/.test(path) ? 0 : (text?.match(kindLine)?.length ?? 0))));
}
