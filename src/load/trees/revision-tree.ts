import { existsSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { UsageError } from '../../errors.js';
import { asArgument, isFile, isWithin, realPath } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import type { Collector } from '../../report/collector.js';
import { notCompared } from '../../report/not-compared.js';
import { chartOfTemplate, chartsAbove } from '../../sources/helm/chart/chart.js';
import { hasSignOfCrd, MANIFEST_NAME } from '../../sources/text-kind.js';
import type { FoundFile } from './find-files.js';
import { Revision } from './revision.js';

/** Runs `action` with a revision of the repository that holds all the paths. Throws a UsageError where there is none. */
export async function withRevision<Result>(
  name: string,
  paths: readonly string[],
  action: (revision: Revision) => Promise<Result>,
): Promise<Result> {
  const revision = new Revision(name, paths[0] ?? '.');
  try {
    for (const path of paths) {
      const real = realPath(path);
      if (!isWithin(real, revision.top)) throw new UsageError(`${path} is not in the git work tree ${revision.top}`);
      if (!existsSync(path) && !revision.hasAnyUnder(real))
        throw new UsageError(`${path} is neither in the working tree nor in ${name}`);
    }
    return await action(revision);
  } finally {
    revision.close();
  }
}

/** Checks out what a revision has at some places of the working tree, and gives each file by its place. */
export function filesInRevision(revision: Revision, places: readonly string[]): Map<string, FoundFile> {
  const needsOthers = places.some(
    (place) => realPath(place) !== place || chartsAbove(place, DISK).length > 0 || !existsSync(dirname(place)),
  );
  revision.checkOut(needsOthers ? undefined : places);
  const paths = places.map((place) => [place, revision.placeOf(place)] as const).filter(([, path]) => isFile(path));
  return new Map(paths.map(([place, path]) => [place, { path, real: realPath(path), isNamed: false }]));
}

/** Fails each place of the run that has changed, and that git could not give us as it was. */
export function reportUnavailable(
  revision: Revision,
  paths: readonly string[],
  isInRun: (place: string) => boolean,
  collector: Collector,
): void {
  for (const place of revision.changed) {
    const cause = whyUnavailable(revision, place);
    const isAsked = (): boolean => isInRun(place) || paths.some((path) => isWithin(realPath(path), place));
    if (cause && isAsked()) collector.add(relative('', place), [notCompared(cause, place, revision.describe(place))]);
  }
}

function whyUnavailable(revision: Revision, place: string): string | undefined {
  if (!revision.leadsElsewhere(place)) {
    const cause = revision.unavailable.get(place);
    const mayMatter = (): boolean =>
      MANIFEST_NAME.test(place) || chartOfTemplate(place, DISK) !== undefined || hasSignOfCrd(textOf(place, DISK));
    return cause && mayMatter()
      ? `this file changed, and git cannot check it out of ${revision.name}: ${cause}`
      : undefined;
  }
  if (revision.isEmptySubmodule(place) || [...revision.unavailable.keys()].some((each) => isWithin(each, place)))
    return 'this submodule changed, and its files are not here for both sides; run `git submodule update --init --recursive`, with its history';
  const isDangling = revision.isLink(place) && !existsSync(revision.placeOf(place)) && /\.(ya?ml|json)$/i.test(place);
  return isDangling ? `this link changed, and in ${revision.name} it leads to no file of the repository` : undefined;
}

/** A message about checked-out files, with the paths that they have in the working tree. */
export function withWorkingPaths(revision: Revision, message: string): string {
  const top = asArgument(revision.top).replace(/[/\\]$/, '');
  return message.replaceAll(asArgument(revision.placeOf(revision.top)), top);
}
