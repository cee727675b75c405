import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isFile, isWithin } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { isSameJson, type Json } from '../../json.js';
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
}

function dependenciesIn(file: string): Json {
  return settingsIn(textOf(file, DISK)).dependencies ?? null;
}
