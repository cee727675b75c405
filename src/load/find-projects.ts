import { basename, dirname, join } from 'node:path';
import once from 'lodash/once.js';
import uniq from 'lodash/uniq.js';
import { ancestors, realPath } from '../files/paths.js';
import { DISK, textOf } from '../files/tree.js';
import { chartOfTemplate, chartsAbove, settingsIn } from '../sources/helm/chart/chart.js';
import { isKustomizationFile, kustomizationIn, settingOf } from '../sources/kustomize/model/kustomization.js';
import { helmProject } from './builds/helm.js';
import { kustomizeProject } from './builds/kustomize.js';
import type { Project } from './builds/project.js';
import { directoriesOfControllers } from './deployed-paths.js';
import type { ScannedFile } from './scan.js';

export interface Projects {
  /** Those that are deployed as they are built. */
  deployed: Project[];
  /** The real paths of the files that are no objects by themselves, in any kustomization or component. */
  patches: Set<string>;
}

export interface Surroundings {
  isExcluded: (path: string) => boolean;
  /** Whether a kustomization is deployed even if another includes it. */
  isDeployed: (project: Project) => boolean;
  /** The kustomization files of the whole repository. */
  kustomizationFiles: () => string[];
}

/** The charts and kustomizations among some files, and those elsewhere for which a file is a patch or a template. */
export function findProjects(files: readonly ScannedFile[], surroundings: Surroundings): Projects {
  const { isExcluded, isDeployed } = surroundings;
  const onDisk = files.filter(({ bytes, error }) => bytes === undefined && error === undefined);
  const near = kustomizationsNear(onDisk);
  const all = [...near, ...kustomizationsElsewhere(onDisk, near, surroundings)];
  const buildable = all.filter((project) => !isExcluded(project.file) && !isComponent(project));
  const tops = notIncluded(buildable);
  const ofControllers = once(() => directoriesOfControllers(onDisk));
  const kustomizations = buildable.filter(
    (project) => tops.includes(project) || isDeployed(project) || ofControllers().has(project.directory),
  );
  return {
    deployed: [...kustomizations, ...deployedCharts(onDisk, isExcluded)],
    patches: new Set(all.flatMap(({ patches }) => patches)),
  };
}

/** Whether it is a template that only other charts render. */
export function isInLibraryChart({ real, context }: ScannedFile): boolean {
  const chart = context.language === 'go' ? chartOfTemplate(real, DISK) : undefined;
  return chart !== undefined && isLibrary(chart);
}

/** Those among the files, and those above them that have one of the files as a patch. */
function kustomizationsNear(files: readonly ScannedFile[]): Project[] {
  const own = directoriesOf(files.filter(({ path }) => isKustomizationFile(path)));
  const reals = new Set(files.map(({ real }) => real));
  const above = uniq(directoriesOf(files).flatMap(ancestors)).filter(
    (directory) => !own.includes(directory) && kustomizationIn(directory),
  );
  return [...own, ...above]
    .filter(isKustomization)
    .map((directory) => kustomizeProject(directory))
    .filter(({ directory, patches }) => own.includes(directory) || patches.some((patch) => reals.has(patch)));
}

/** A patch that overlays share, or that belongs to a component, is applied from another part of the repository. */
function kustomizationsElsewhere(
  files: readonly ScannedFile[],
  near: readonly Project[],
  { kustomizationFiles, isExcluded }: Surroundings,
): Project[] {
  const built = new Set(near.filter((project) => !isComponent(project)).flatMap(({ inputs }) => inputs));
  const loose = files.filter(
    ({ real, context }) => context.kind === 'manifest' && !built.has(real) && !isKustomizationFile(real),
  );
  if (loose.length === 0) return [];
  const [reals, names] = [new Set(loose.map(({ real }) => real)), new Set(loose.map(({ path }) => basename(path)))];
  const usesLoose = ({ patches }: Project): boolean => patches.some((patch) => reals.has(patch));
  const others = kustomizationFiles().filter(
    (file) => !isExcluded(file) && !near.some(({ directory }) => directory === dirname(file)),
  );
  const usersAmong = (some: readonly string[]): Project[] =>
    uniq(some.map(dirname))
      .filter(isKustomization)
      .map((directory) => kustomizeProject(directory))
      .filter(usesLoose);
  const fileNamesIn = (file: string): string[] => textOf(file, DISK).split(/[\s/"',[\]{}]+/);
  const direct = usersAmong(others.filter((file) => fileNamesIn(file).some((name) => names.has(name))));
  const isInComponent = [...near, ...direct].some((project) => isComponent(project) && usesLoose(project));
  return isInComponent ? usersAmong(others) : direct;
}

function deployedCharts(files: readonly ScannedFile[], isExcluded: (path: string) => boolean): Project[] {
  const named = directoriesOf(files.filter(({ path }) => isChartSettings(path)));
  const ofTemplates = files.flatMap(
    ({ real, context }) => (context.language === 'go' && chartOfTemplate(real, DISK)) || [],
  );
  // A subchart gets values from its parent, so whoever names one of its files means the whole.
  const parents = files.flatMap(({ real, isNamed }) =>
    isNamed && isOfChart(real) ? chartsAbove(real, DISK).slice(-1) : [],
  );
  const directories = uniq([...named, ...ofTemplates, ...parents]).filter(
    (directory) => !isExcluded(join(directory, 'Chart.yaml')),
  );
  const isSubchart = (directory: string): boolean =>
    chartsAbove(join(directory, 'Chart.yaml'), DISK).some(
      (other) => other !== directory && directories.includes(other),
    );
  return directories.filter((directory) => !isSubchart(directory) && !isLibrary(directory)).map(helmProject);
}

function isOfChart(file: string): boolean {
  return chartOfTemplate(file, DISK) !== undefined || (basename(file) === 'values.yaml' && isChartSettings(file));
}

function isChartSettings(path: string): boolean {
  return /^(Chart|values)\.yaml$/.test(basename(path)) && DISK.has(join(dirname(path), 'Chart.yaml'));
}

function isLibrary(chart: string): boolean {
  return settingsIn(textOf(join(chart, 'Chart.yaml'), DISK)).type === 'library';
}

function directoriesOf(files: readonly ScannedFile[]): string[] {
  return uniq(uniq(files.map(({ path }) => dirname(path))).map(realPath));
}

/** People also give that name to the file of a Flux Kustomization, which is a custom resource. */
function isKustomization(directory: string): boolean {
  const file = kustomizationIn(directory);
  const isObject = file !== undefined && settingsIn(textOf(file, DISK)).spec !== undefined;
  return file !== undefined && !isObject && chartOfTemplate(file, DISK) === undefined;
}

function isComponent({ file }: Project): boolean {
  return settingOf(settingsIn(textOf(file, DISK)), 'kind') === 'Component';
}

/** Those that include each other count too, so that their build says what is wrong. */
function notIncluded(projects: readonly Project[]): Project[] {
  const includedBy = (some: readonly Project[]): Set<string> =>
    new Set(some.flatMap(({ file, inputs }) => inputs.filter((input) => input !== realPath(file))));
  const byAny = includedBy(projects);
  const byTops = includedBy(projects.filter(({ file }) => !byAny.has(realPath(file))));
  return projects.filter(({ file }) => !byTops.has(realPath(file)));
}
