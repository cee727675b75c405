import { cpSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isFile, isWithin, realPath } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { isSameJson, listAt, stringAt, type Json } from '../../json.js';
import { mentionsCustomResource } from '../../kubernetes/api-groups.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import { hasSignOfCrd } from '../../sources/text-kind.js';
import type { Revision } from './revision.js';

/** As much of a chart or a kustomization as this needs. */
interface ProjectFiles {
  kind: 'chart' | 'kustomization';
  directory: string;
  inputs: readonly string[];
}

const DEPENDENCY_FILES = ['Chart.yaml', 'Chart.lock', 'requirements.yaml', 'requirements.lock'];

/**
 * No revision has the files that git ignores, and many projects do not build without them. So the checked-out revision gets
 * today's: the dependencies of a chart that lists the same ones as it did, and inputs of a kustomization such as `.env`.
 * `former` is the directory that the project had.
 */
export function lendIgnoredInputs(revision: Revision, project: ProjectFiles, former = project.directory): void {
  const { directory } = project;
  const ignored = project.inputs.filter((file) => revision.isIgnored(file));
  if (ignored.length === 0) return;
  const hasSameDependencies = DEPENDENCY_FILES.every(
    (name) =>
      revision.isIgnored(join(directory, name)) ||
      isSameJson(dependenciesIn(join(revision.placeOf(former), name)), dependenciesIn(join(directory, name))),
  );
  const mayStandIn = (file: string): boolean => {
    if (project.kind === 'chart') return hasSameDependencies && isWithin(file, join(directory, 'charts'));
    // What we judge must not seem unchanged only because it was copied.
    const text = textOf(file, DISK);
    return !hasSignOfCrd(text) && !mentionsCustomResource(text);
  };
  for (const file of ignored.filter(mayStandIn)) {
    const place = revision.placeOf(isWithin(file, directory) ? join(former, relative(directory, file)) : file);
    if (!isFile(place)) cpSync(file, place);
  }
  if (project.kind === 'chart' && !hasSameDependencies) addLocalDependencies(revision, revision.placeOf(former));
}

/** A dependency with a `file://` repository is in the revision itself, where `helm dependency build` would take it from. */
function addLocalDependencies(revision: Revision, chart: string): void {
  const present = DISK.filesUnder(join(chart, 'charts')).map((file) => relative(join(chart, 'charts'), file));
  for (const dependency of listAt(dependenciesIn(join(chart, 'Chart.yaml')))) {
    const [name, repository] = [stringAt(dependency, 'name'), stringAt(dependency, 'repository')];
    const source = realPath(resolve(chart, repository.replace(/^file:\/\//, '')));
    const isLocal = repository.startsWith('file://') && isWithin(source, realPath(revision.placeOf(revision.top)));
    const isLacking = /^[\w-]+$/.test(name) && !present.some((file) => new RegExp(`^${name}(/|-v?\\d)`).test(file));
    if (isLocal && isLacking && isFile(join(source, 'Chart.yaml')) && !isWithin(realPath(chart), source))
      cpSync(source, join(chart, 'charts', name), { recursive: true });
  }
}

function dependenciesIn(file: string): Json {
  return settingsIn(textOf(file, DISK)).dependencies ?? null;
}

/** For a chart that is new, the directory of one with its name that is gone. Otherwise its own. */
export function formerDirectoryOf({ kind, directory }: ProjectFiles, revision: Revision): string {
  const file = join(directory, 'Chart.yaml');
  if (kind !== 'chart' || revision.has(file)) return directory;
  const nameIn = (path: string): string => stringAt(settingsIn(textOf(path, DISK)), 'name');
  const gone = [...revision.changed].filter((path) => basename(path) === 'Chart.yaml' && !isFile(path));
  return dirname(gone.find((path) => nameIn(revision.placeOf(path)) === nameIn(file)) ?? file);
}
