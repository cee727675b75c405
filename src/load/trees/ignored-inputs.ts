import { cpSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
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

const LOCAL = 'file://';
const DEPENDENCY_FILES = ['Chart.yaml', 'Chart.lock', 'requirements.yaml', 'requirements.lock'];

/**
 * No revision has the files that git ignores, and many projects do not build without them. So the checked-out revision gets
 * today's where they can stand in. `former` is the directory that the project had.
 */
export function lendIgnoredInputs(revision: Revision, project: ProjectFiles, former = project.directory): void {
  const { kind, directory } = project;
  const ignored = project.inputs.filter((file) => revision.isIgnored(file));
  if (ignored.length === 0) return;
  const earlier = revision.placeOf(former);
  if (kind === 'chart') addLocalDependencies(revision, earlier);
  const hasSameDependencies = DEPENDENCY_FILES.every(
    (name) =>
      revision.isIgnored(join(directory, name)) ||
      isSameJson(remoteDependenciesIn(join(earlier, name)), remoteDependenciesIn(join(directory, name))),
  );
  const isRemoteDependency = (file: string): boolean =>
    isWithin(file, join(directory, 'charts')) &&
    !localNamesIn(directory).some((name) => isOfDependency(file, directory, name));
  // What we judge must not seem unchanged only because it was copied.
  const isJudged = (text: string): boolean => hasSignOfCrd(text) || mentionsCustomResource(text);
  const mayStandIn = (file: string): boolean =>
    kind === 'chart' ? hasSameDependencies && isRemoteDependency(file) : !isJudged(textOf(file, DISK));
  for (const file of ignored.filter(mayStandIn))
    copyInto(
      revision,
      file,
      isWithin(file, directory) ? join(earlier, relative(directory, file)) : revision.placeOf(file),
    );
}

/** A `file://` dependency is in the revision itself, and may have changed under the same version. */
function addLocalDependencies(revision: Revision, chart: string): void {
  const present = DISK.filesUnder(join(chart, 'charts'));
  for (const dependency of dependenciesIn(join(chart, 'Chart.yaml')).filter(isLocal)) {
    const name = stringAt(dependency, 'name');
    const source = realPath(resolve(chart, stringAt(dependency, 'repository').slice(LOCAL.length)));
    const isChart = isCheckedOut(revision, source) && isFile(join(source, 'Chart.yaml'));
    if (isChart && !isWithin(realPath(chart), source) && !present.some((file) => isOfDependency(file, chart, name)))
      copyInto(revision, source, join(chart, 'charts', name));
  }
}

/** A symlink of the revision may lead into the user's own files. */
function copyInto(revision: Revision, source: string, place: string): void {
  if (isCheckedOut(revision, place) && !lstatSync(place, { throwIfNoEntry: false }))
    cpSync(source, place, { recursive: true });
}

function isCheckedOut(revision: Revision, path: string): boolean {
  return isWithin(realPath(path), realPath(revision.placeOf(revision.top)));
}

/** In its directory under charts/, or its archive there. */
function isOfDependency(file: string, chart: string, name: string): boolean {
  const [entry = ''] = relative(join(chart, 'charts'), file).split(sep);
  return entry === name || (entry.startsWith(`${name}-`) && /^v?\d/.test(entry.slice(name.length + 1)));
}

function isLocal(dependency: Json): boolean {
  return stringAt(dependency, 'repository').startsWith(LOCAL);
}

function localNamesIn(chart: string): string[] {
  return dependenciesIn(join(chart, 'Chart.yaml'))
    .filter(isLocal)
    .map((each) => stringAt(each, 'name'));
}

function remoteDependenciesIn(file: string): Json[] {
  return dependenciesIn(file).filter((dependency) => !isLocal(dependency));
}

function dependenciesIn(file: string): Json[] {
  return listAt(settingsIn(textOf(file, DISK)), 'dependencies');
}

/** For a chart that is new, the directory of one with its name that is gone. Otherwise its own. */
export function formerDirectoryOf({ kind, directory }: ProjectFiles, revision: Revision): string {
  const file = join(directory, 'Chart.yaml');
  if (kind !== 'chart' || revision.has(file)) return directory;
  const nameIn = (path: string): string => stringAt(settingsIn(textOf(path, DISK)), 'name');
  const gone = [...revision.changed].filter((path) => basename(path) === 'Chart.yaml' && !isFile(path));
  return dirname(gone.find((path) => nameIn(revision.placeOf(path)) === nameIn(file)) ?? file);
}
