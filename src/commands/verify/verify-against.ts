import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import partition from 'lodash/partition.js';
import { UsageError } from '../../errors.js';
import { ancestors, isFile, isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { findInstallations } from '../../load/changes/installations.js';
import { labelled, mayMatter, sideFileOf, type SideFile } from '../../load/changes/side-files.js';
import { touchedProjects } from '../../load/changes/touched-projects.js';
import type { Trees } from '../../load/changes/trees.js';
import { notCompared } from '../../load/not-compared.js';
import { scanFiles } from '../../load/scan.js';
import { changedFiles, placeOf } from '../../load/trees/changed-files.js';
import { findFiles, type FoundFile } from '../../load/trees/find-files.js';
import { excludedBy, SKIPPED_FOLDERS } from '../../load/trees/ignored.js';
import { Revision } from '../../load/trees/revision.js';
import type { Settings } from '../../migrate/settings.js';
import { chartOfTemplate, chartsAbove } from '../../sources/helm/chart/chart.js';
import { compareSides } from './compare-sides.js';
import type { Verdicts } from './verdicts.js';

export interface RunOptions {
  exclude: readonly string[];
  build: boolean;
}

/** Compares the CRDs of the working tree with those of a git revision. Files that did not change are passed over. */
export async function verifyAgainst(
  name: string,
  paths: readonly string[],
  settings: Settings,
  options: RunOptions,
): Promise<Verdicts> {
  const revision = new Revision(name, paths[0] ?? '.');
  try {
    for (const path of paths) {
      const real = realPath(path);
      if (!isWithin(real, revision.top)) throw new UsageError(`${path} is not in the git work tree ${revision.top}`);
      if (!existsSync(path) && !revision.hasAnyUnder(real))
        throw new UsageError(`${path} is neither in the working tree nor in ${name}`);
    }
    return await compareWith(revision, paths, settings, options);
  } finally {
    revision.close();
  }
}

async function compareWith(
  revision: Revision,
  paths: readonly string[],
  settings: Settings,
  options: RunOptions,
): Promise<Verdicts> {
  const trees = treesOf(revision, paths, options.exclude);
  const installations = await findInstallations(trees, options.build);
  const { files } = await findFiles(paths.filter(existsSync), options);
  const byPlace = new Map(files.map((file) => [placeOf(file.path), file]));

  // The files under a kustomization that is new or gone are compared with what it builds.
  const ofLoneProjects = installations.flatMap(({ crds, covered }) =>
    crds.includes(undefined) ? covered.flatMap((some) => [...some.keys()]) : [],
  );
  const hasChanged = changeTest(revision);
  const touched = [...byPlace].filter(
    ([place, { real, error }]) => hasChanged(place) || hasChanged(real) || error !== undefined,
  );
  const [places, elsewhere] = partition([...new Set([...changedFiles(revision), ...ofLoneProjects])], (place) =>
    trees.isInRun(place),
  );
  const toCompare = [...new Set([...touched.map(([place]) => place), ...places])];

  const asInRevision = (some: readonly string[]): SideFile[] => {
    const needsOthers = some.some(
      (place) => realPath(place) !== place || chartsAbove(place, DISK).length > 0 || !existsSync(dirname(place)),
    );
    revision.checkOut(needsOthers ? undefined : some);
    const earlier = some.filter((place) => isFile(revision.placeOf(place)));
    return sideFiles(
      earlier.map((place) => [
        place,
        { path: revision.placeOf(place), real: realPath(revision.placeOf(place)), isNamed: false },
      ]),
      trees,
    ).map((file) => labelled(file, `in ${revision.name}`));
  };
  const asNow = (place: string): [string, FoundFile][] => {
    // A link is not found by itself where its target is, and a file that git now ignores is not found at all.
    const isLink = isFile(place) && realPath(place) !== place;
    const bytes = revision.leftOut.has(place) ? revision.readLeftOut(place) : undefined;
    const file =
      byPlace.get(place) ?? (isLink || bytes ? { path: trees.shown(place), real: realPath(place), bytes } : undefined);
    return file ? [[place, { ...file, isNamed: false }]] : [];
  };

  const others = [...byPlace].filter(([place]) => !toCompare.includes(place));
  const verdicts = compareSides(asInRevision(toCompare), sideFiles(toCompare.flatMap(asNow), trees), settings, {
    installations,
    unchanged: (groups) =>
      sideFiles(
        others,
        trees,
        ({ definedGroups, context }) =>
          context.mayHoldCrd && (context.language !== undefined || definedGroups.some((group) => groups.has(group))),
      ),
    goneElsewhere: () => asInRevision(elsewhere.filter((place) => !existsSync(place) && !revision.leftOut.has(place))),
  });
  for (const [place, cause] of unreadablePlaces(revision, paths, trees))
    verdicts.add(trees.shown(place), [notCompared(cause, place, revision.describe(place))]);
  return verdicts;
}

function sideFiles(files: readonly [place: string, file: FoundFile][], trees: Trees, isWanted = mayMatter): SideFile[] {
  return scanFiles(files.map(([, file]) => file)).flatMap((file, index) => {
    const [place = ''] = files[index] ?? [];
    const isEarlier = file.path === trees.earlier(place);
    const path = isEarlier ? trees.shown(place) : file.path;
    return isWanted(file) ? [{ ...sideFileOf(file, place, isEarlier ? trees.later(file.real) : file.real), path }] : [];
  });
}

function treesOf(revision: Revision, paths: readonly string[], exclude: readonly string[]): Trees {
  const isChanged = (path: string): boolean => ancestors(path).some((each) => revision.changed.has(each));
  const isInRun = inRunTest(paths, exclude);
  const { kustomizations, charts } = touchedProjects(revision);
  const isAsked = (chart: string): boolean =>
    isInRun(join(chart, 'Chart.yaml')) || paths.some((path) => isWithin(realPath(path), chart));
  return {
    earlier: (path) => revision.placeOf(path),
    later: (path) => join(revision.top, relative(revision.placeOf(revision.top), path)),
    prepare: () => revision.checkOut(),
    isChanged,
    isInRun,
    shown: (path) => relative('', path),
    kustomizations,
    charts: charts.filter(isAsked),
  };
}

function unreadablePlaces(revision: Revision, paths: readonly string[], trees: Trees): [string, string][] {
  const isAsked = (place: string): boolean =>
    trees.isInRun(place) || paths.some((path) => isWithin(realPath(path), place));
  return [...revision.changed].filter(isAsked).flatMap((place): [string, string][] => {
    if (!revision.leadsElsewhere(place)) return [];
    const isMissing =
      revision.isEmptySubmodule(place) || [...revision.unavailable].some((each) => isWithin(each, place));
    if (isMissing)
      return [
        [
          place,
          'this submodule changed, and its files are not here for both sides; run `git submodule update --init --recursive`, with its history',
        ],
      ];
    const isDangling = revision.isLink(place) && !existsSync(revision.placeOf(place)) && /\.(ya?ml|json)$/i.test(place);
    return isDangling
      ? [[place, `this link changed, and in ${revision.name} it leads to no file of the repository`]]
      : [];
  });
}

/** A template also changes with the helpers and values of its chart, its parents and their subcharts. */
function changeTest({ changed }: Revision): (real: string) => boolean {
  const shared = [...changed].filter((path) => /^(_.*|values\.yaml)$/.test(basename(path)));
  const changedCharts = new Set(shared.flatMap((path) => chartsAbove(path, DISK).slice(-1)));
  return (real) =>
    ancestors(real).some((path) => changed.has(path)) ||
    (changedCharts.size > 0 &&
      chartOfTemplate(real, DISK) !== undefined &&
      changedCharts.has(chartsAbove(real, DISK).at(-1) ?? ''));
}

/** Whether the run would have found a file, had it not been deleted, replaced by a link, or dropped by git. */
export function inRunTest(paths: readonly string[], exclude: readonly string[]): (place: string) => boolean {
  const tops = paths.map((path) => ({
    places: [realPath(path), placeOf(path)],
    isExcluded: excludedBy(exclude, path),
  }));
  return (place) =>
    tops.some(({ places, isExcluded }) =>
      places.some((top) => {
        const isSkipped = relative(top, place)
          .split(sep)
          .some((step) => SKIPPED_FOLDERS.includes(step));
        return isWithin(place, top) && !isSkipped && !isExcluded(place, false);
      }),
    );
}
