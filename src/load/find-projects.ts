import { basename, dirname, join } from 'node:path';
import uniq from 'lodash/uniq.js';
import { ancestors, realPath } from '../files/paths.js';
import { DISK, textOf } from '../files/tree.js';
import { stringAt } from '../json.js';
import { chartOfTemplate, chartsAbove, settingsIn } from '../sources/helm/chart/chart.js';
import { isKustomizationFile, kustomizationIn, settingOf } from '../sources/kustomize/model/kustomization.js';
import { helmProject } from './builds/helm.js';
import { kustomizeProject } from './builds/kustomize.js';
import type { Project } from './builds/project.js';
import type { ScannedFile } from './scan.js';

export interface Projects {
  /** Those that no other includes, and that are deployed as they are built. */
  deployed: Project[];
  /** The real paths of the files that are no objects by themselves, in any kustomization or component. */
  patches: Set<string>;
}

/** The charts and kustomizations among some files, and those above them for which a file is a patch or a template. */
export function findProjects(files: readonly ScannedFile[], isExcluded: (path: string) => boolean): Projects {
  const onDisk = files.filter(({ bytes, error }) => bytes === undefined && error === undefined);
  const directoriesOf = (some: readonly ScannedFile[]): string[] =>
    uniq(uniq(some.map(({ path }) => dirname(path))).map(realPath));
  const own = directoriesOf(onDisk.filter(({ path }) => isKustomizationFile(path)));
  const reals = new Set(onDisk.map(({ real }) => real));
  const above = uniq(directoriesOf(onDisk).flatMap(ancestors)).filter(
    (directory) => !own.includes(directory) && kustomizationIn(directory),
  );
  const all = [...own, ...above]
    .filter(isKustomization)
    .map((directory) => kustomizeProject(directory))
    .filter(({ directory, patches }) => own.includes(directory) || patches.some((patch) => reals.has(patch)));
  const kustomizations = notIncluded(all.filter(({ file }) => !isExcluded(file) && kindOf(file) !== 'Component'));

  const named = directoriesOf(onDisk.filter(({ path }) => basename(path) === 'Chart.yaml'));
  const ofTemplates = onDisk.flatMap(
    ({ real, context }) => (context.language === 'go' && chartOfTemplate(real, DISK)) || [],
  );
  const directories = uniq([...named, ...ofTemplates]).filter(
    (directory) => !isExcluded(join(directory, 'Chart.yaml')),
  );
  const charts = directories.filter((directory) => {
    const file = join(directory, 'Chart.yaml');
    const isSubchart = chartsAbove(file, DISK).some((other) => other !== directory && directories.includes(other));
    return !isSubchart && settingsIn(textOf(file, DISK)).type !== 'library';
  });
  return {
    deployed: [...kustomizations, ...charts.map(helmProject)],
    patches: new Set(all.flatMap(({ patches }) => patches)),
  };
}

/** People also give that name to the file of a Flux Kustomization, which is a custom resource. */
function isKustomization(directory: string): boolean {
  const file = kustomizationIn(directory);
  const isObject = file !== undefined && settingsIn(textOf(file, DISK)).spec !== undefined;
  return file !== undefined && !isObject && chartOfTemplate(file, DISK) === undefined;
}

function kindOf(file: string): string {
  return stringAt(settingOf(settingsIn(textOf(file, DISK)), 'kind'));
}

/** Those that include each other count too, so that their build says what is wrong. */
function notIncluded(projects: readonly Project[]): Project[] {
  const includedBy = (some: readonly Project[]): Set<string> =>
    new Set(some.flatMap(({ file, inputs }) => inputs.filter((input) => input !== realPath(file))));
  const byAny = includedBy(projects);
  const byTops = includedBy(projects.filter(({ file }) => !byAny.has(realPath(file))));
  return projects.filter(({ file }) => !byTops.has(realPath(file)));
}
