import { availableParallelism } from 'node:os';
import { relative } from 'node:path';
import groupBy from 'lodash/groupBy.js';
import pLimit from 'p-limit';
import { DISK } from '../../files/tree.js';
import { withBuilds } from '../../load/builds/builds.js';
import { helmProject } from '../../load/builds/helm.js';
import { kustomizeProject } from '../../load/builds/kustomize.js';
import type { Project } from '../../load/builds/project.js';
import type { Settings } from '../../migrate/settings.js';
import { finding, type Finding } from '../../report/finding.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import type { Member, Unit } from '../../sources/migrate-file.js';
import { BuildCheck, type BuildVerdict, type NotBuilt } from './build-check.js';
import { isBlocked, withFindings } from './deliver.js';

export interface BuildOptions {
  settings: Settings;
  /** Whether the run answers for a file: it was not left out, and no error in it was allowed. */
  isDealtWith: (real: string) => boolean;
  signal: AbortSignal | undefined;
  onBuild: ((done: number, total: number) => void) | undefined;
}

const MOST_NAMED = 3;

/**
 * Has Helm and kustomize build each project that the units change, before and after. Returns the units, with those
 * blocked that would make a project differ.
 */
export async function checkBuilds(
  given: readonly Unit[],
  kustomizeDirectories: readonly string[],
  options: BuildOptions,
): Promise<Unit[]> {
  let units = [...given];
  const changed = changedMembers(units);
  if (changed.length === 0) return units;
  const newFiles = changed.filter(({ outcome }) => outcome.hash === undefined).map(({ file }) => file.real);
  const charts = new Set(changed.flatMap(({ file }) => chartsAbove(file.real, DISK)));
  const projects = [
    ...[...charts].map(helmProject),
    ...kustomizeDirectories.map((directory) => kustomizeProject(directory, newFiles)),
  ];

  const notBuilt = new Map<Project, NotBuilt>();
  let pending = projects.filter((project) => changes(changed, project).length > 0);
  while (pending.length > 0) {
    const verdicts = await buildAll(pending, units, options);
    const before = changedMembers(units);
    for (const [project, verdict] of verdicts) {
      if (verdict.kind === 'not-built' && !project.isPartOfAnother) notBuilt.set(project, verdict);
      if (verdict.kind === 'differs') units = block(units, project, verdict.cause);
    }
    // A project that shares a file with a blocked one now gets only some of its changes, and is checked with those.
    const remaining = changedMembers(units);
    const withdrawn = before.filter((member) => !remaining.includes(member));
    pending = projects.filter(
      (project) => changes(withdrawn, project).length > 0 && changes(remaining, project).length > 0,
    );
  }
  return withNotBuiltNote(units, notBuilt);
}

/** The files that would be written. */
function changedMembers(units: readonly Unit[]): Member[] {
  return units
    .filter((unit) => !isBlocked(unit))
    .flatMap((unit) => unit.filter(({ outcome }) => outcome.text !== undefined));
}

function changes(members: readonly Member[], { inputs }: Project): Member[] {
  const read = new Set(inputs);
  return members.filter(({ file }) => read.has(file.real));
}

async function buildAll(
  projects: readonly Project[],
  units: readonly Unit[],
  options: BuildOptions,
): Promise<[Project, BuildVerdict][]> {
  const migrated = new Map(changedMembers(units).map(({ file, outcome }) => [file.real, outcome]));
  const blocked = units.filter(isBlocked).flat();
  let done = 0;
  return withBuilds({ migrated, signal: options.signal }, async (builds) => {
    const check = new BuildCheck(builds, options.settings);
    // Each holds the output of its first build while it waits for the next.
    const limit = pLimit(availableParallelism());
    const work = projects.map((project) =>
      limit(async (): Promise<[Project, BuildVerdict]> => {
        const mustBeDone = changes(blocked, project).length === 0 && project.inputs.every(options.isDealtWith);
        const verdict = await check.run(project, mustBeDone);
        options.onBuild?.(++done, projects.length);
        return [project, verdict];
      }),
    );
    await Promise.allSettled(work);
    return Promise.all(work);
  });
}

/** Makes one blocked unit of all that change the project. */
function block(units: readonly Unit[], project: Project, cause: string): Unit[] {
  const touching = units.filter((unit) => !isBlocked(unit) && changes(changedMembers([unit]), project).length > 0);
  const [first] = changes(changedMembers(touching), project);
  if (!first) return [...units];
  const differs = finding(
    'build-differs',
    `not written, since ${relative('', project.file)} would build differently: ${cause}`,
  );
  return [...units.filter((unit) => !touching.includes(unit)), addTo(touching.flat(), first, differs)];
}

function withNotBuiltNote(units: readonly Unit[], notBuilt: ReadonlyMap<Project, NotBuilt>): Unit[] {
  const changed = changedMembers(units);
  const affected = [...notBuilt].filter(([project]) => changes(changed, project).length > 0);
  const [first] = affected.flatMap(([project]) => changes(changed, project));
  if (!first) return [...units];
  const parts = Object.entries(groupBy(affected, ([, { cause }]) => cause)).map(([cause, group]) => {
    const names = group.map(([{ file }]) => relative('', file));
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    const detail = group[0]?.[1].detail;
    const example = detail ? ` (${names.length > 1 ? 'the first says: ' : ''}${detail})` : '';
    return `${names.slice(0, MOST_NAMED).join(', ')}${more}, since ${cause}${example}`;
  });
  const note = finding('not-built', `not checked by a build: ${parts.join('; ')}`);
  return units.map((unit) => addTo(unit, first, note));
}

function addTo(unit: Unit, member: Member, added: Finding): Unit {
  return unit.map((each) => (each === member ? withFindings(each, [added]) : each));
}
