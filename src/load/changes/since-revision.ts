import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import memoize from 'lodash/memoize.js';
import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import { ancestors, isFile, isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { chartOfTemplate, chartsAbove } from '../../sources/helm/chart/chart.js';
import { MANIFEST_NAME } from '../../sources/text-kind.js';
import { mayMatter, scanFiles, type ScannedFile } from '../scan.js';
import { changedFiles } from '../trees/changed-files.js';
import { findFiles, type FoundFile } from '../trees/find-files.js';
import { lendIgnoredInputs } from '../trees/ignored-inputs.js';
import { filesInRevision, reportUnavailable, withWorkingPaths } from '../trees/revision-tree.js';
import { Revision } from '../trees/revision.js';
import { findInstallations } from './installations.js';
import { labelled, sideFileOf, type SideFile, type Sides, type SidesOptions } from './side-files.js';
import { touchedProjects } from './touched-projects.js';
import { inRunTest, type Trees } from './trees.js';

/** The files of a git revision and of the working tree. Those that did not change are passed over. */
export async function loadSinceRevision(
  revision: Revision,
  paths: readonly string[],
  options: SidesOptions,
): Promise<Sides> {
  const { collector } = options;
  const trees = treesOf(revision, paths, options.exclude);
  const installations = await findInstallations(trees, options);
  const { files, ignored } = await findFiles(paths.filter(existsSync), options);
  const realDirectory = memoize(realPath);
  const byPlace = new Map(files.map((file) => [join(realDirectory(dirname(file.path)), basename(file.path)), file]));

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

  const asInRevision = (some: readonly string[]): SideFile[] =>
    sideFiles([...filesInRevision(revision, some)], trees).map((file) => labelled(file, `in ${revision.name}`));
  const reals = new Set(files.map(({ real }) => real));
  const asNow = (place: string): [string, FoundFile][] => {
    // Of a link and its target only one is found, and a file that git now ignores is not found at all.
    const isLinked = reals.has(place) || (isFile(place) && realPath(place) !== place);
    const bytes = revision.leftOut.has(place) ? revision.readLeftOut(place) : undefined;
    const file =
      byPlace.get(place) ??
      (isLinked || bytes ? { path: trees.shown(place), real: realPath(place), bytes } : undefined);
    return file ? [[place, { ...file, isNamed: false }]] : [];
  };

  const compared = new Set(toCompare);
  const others = [...byPlace].filter(([place]) => !compared.has(place));
  const [before, after] = [asInRevision(toCompare), sideFiles(toCompare.flatMap(asNow), trees)];

  const { account } = collector;
  for (const { path, reason } of ignored) account.ignore(path, reason);
  for (const { path } of [...before, ...after]) account.found(path);
  const sidePaths = new Set(after.map(({ path }) => path));
  for (const [place, { path }] of byPlace)
    if (!sidePaths.has(path)) account.ignore(path, compared.has(place) ? 'not-a-manifest' : 'unchanged');
  reportUnavailable(revision, paths, (place) => trees.isInRun(place), collector);
  return {
    before,
    after,
    installations,
    unchanged: (groups) =>
      sideFiles(
        others,
        trees,
        ({ definedGroups, context }) =>
          context.mayHoldCrd && (context.language !== undefined || definedGroups.some((group) => groups.has(group))),
      ),
    holdsCrd: () => holdsCrd(files),
    goneElsewhere: () => asInRevision(elsewhere.filter((place) => !existsSync(place) && !revision.leftOut.has(place))),
  };
}

/** Most commits change no CRD, and must not wait for all to be read. So files that are named like one are tried first. */
function holdsCrd(files: readonly FoundFile[]): boolean {
  const likelyFirst = sortBy(
    files,
    ({ path }) => !MANIFEST_NAME.test(path),
    ({ path }) => !/crd|xrd|definition/i.test(path),
    // For a file in a chart, the whole chart is read.
    ({ path }) => /chart|helm|templates/.test(path),
  );
  const hasCrd = (file: ScannedFile): boolean => file.hasSignOfCrd && sideFileOf(file, '').read().crds.length > 0;
  return likelyFirst.some((file) => scanFiles([file]).some(hasCrd));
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
    later: (path) => revision.inWorkingTree(path),
    prepare: () => revision.checkOut(),
    lendIgnoredInputs: (project, former) => lendIgnoredInputs(revision, project, former),
    describeEarlierFailure: (reason) => `in a checkout of ${revision.name}, ${withWorkingPaths(revision, reason)}`,
    isChanged,
    isInRun,
    shown: (path) => relative('', path),
    kustomizations,
    // One that is gone may have moved into the run.
    charts: charts.filter((chart) => isAsked(chart) || !isFile(join(chart, 'Chart.yaml'))),
  };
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
