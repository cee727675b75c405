import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import memoize from 'lodash/memoize.js';
import uniq from 'lodash/uniq.js';
import { ancestors, entryPath, isFile } from '../../files/paths.js';
import { indexBy } from '../../index-by.js';
import type { JsonObject } from '../../json.js';
import { Collector } from '../../report/collector.js';
import { finding } from '../../report/finding.js';
import { isKustomizationFile, kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { MANIFEST_NAME } from '../../sources/text-kind.js';
import type { Project } from '../builds/project.js';
import { FileInput } from '../file-input.js';
import type { Input, IsRelevant } from '../input.js';
import { load, Loaded, type LoadOptions } from '../load.js';
import { scanFiles } from '../scan.js';
import { changedFiles } from '../trees/changed-files.js';
import { formerDirectoryOf, lendIgnoredInputs } from '../trees/ignored-inputs.js';
import { excludedBy } from '../trees/ignored.js';
import { filesInRevision, reportUnavailable, withWorkingPaths } from '../trees/revision-tree.js';
import { Revision } from '../trees/revision.js';
import type { Tree } from '../trees/tree.js';
import { inRunTest } from './trees.js';

export interface Held {
  /** The file or the project that had it. */
  place: string;
  /** The files that it was built from. */
  sources: readonly string[];
  /** Whether it lay in a file that was excluded, or that the kustomization beside it did not list. */
  wasSetAside: boolean;
  object: JsonObject;
}

/** What a git revision deployed, as far as that may differ from today. */
export interface EarlierState {
  held: Held[];
  /** Whether the revision had the same. */
  isUnchanged(input: Input): boolean;
  /** What a file or a project has today. */
  objectsNowIn(place: string): JsonObject[];
}

export interface EarlierOptions extends LoadOptions {
  exclude: readonly string[];
  isRelevant: IsRelevant;
}

const AS_CREATE = 'Without --against, its custom resources are judged as new ones.';

/** `inputs` are today's. Only the files that changed are read, and only the projects that they touch are built. */
export async function loadEarlierState(
  revision: Revision,
  paths: readonly string[],
  inputs: readonly Input[],
  options: EarlierOptions,
): Promise<EarlierState> {
  const changed = new Set(changedFiles(revision));
  const changedDirectories = new Set([...changed].flatMap(ancestors));
  const isTouched = memoize(({ kind, directory, reads }: Project): boolean =>
    kind === 'chart' ? changedDirectories.has(directory) : reads.some((path) => changed.has(path)),
  );
  const projects = uniq(inputs.flatMap(({ project }) => project ?? []));
  const touched = projects.filter(isTouched);
  const ofTouched = new Set(touched.flatMap(({ reads }) => reads));
  const byPlace = indexBy(inputs, ({ path, real }) => uniq([entryPath(path), real]));
  const isInRun = inRunTest(paths, options.exclude);

  const manifests = [...changed].filter((place) => byPlace.has(place) || MANIFEST_NAME.test(place));
  // Which kustomizations no other included, only all of them together can say.
  const needsProjects = touched.length > 0 || manifests.some(isKustomizationFile);
  if (needsProjects || manifests.some((place) => ancestors(dirname(place)).some(kustomizationIn))) revision.checkOut();
  const isNew = ({ file }: Project): boolean => !revision.has(file);
  for (const project of touched) lendIgnoredInputs(revision, project, formerDirectoryOf(project, revision));
  // A new overlay takes the place of its base only if no other included that.
  const others = touched.some(isNew) ? revision.listPresent().filter(isKustomizationFile) : [];
  const places = uniq([
    ...manifests,
    ...ofTouched,
    ...others,
    ...(needsProjects ? projects.map(({ file }) => file) : []),
  ]);
  const untouched = new Set(projects.filter((project) => !isTouched(project)).map(({ file }) => file));
  const isSkipped = (project: Project): boolean => {
    const file = revision.inWorkingTree(project.file);
    return untouched.has(file) || (existsSync(file) && !ofTouched.has(file) && !isInRun(file));
  };

  // What is deployed today, though another includes it, was deployed then too.
  const isDeployed = (project: Project): boolean => {
    const file = revision.inWorkingTree(project.file);
    return (
      projects.some((own) => own.file === file) &&
      projects.some((other) => other.file !== file && other.inputs.includes(file))
    );
  };
  const sourcesOf = memoize(({ project }: Input) => project?.inputs.map((file) => revision.inWorkingTree(file)) ?? []);
  const exclusions = paths.map((path) => excludedBy(options.exclude, path));
  const wasSetAside = memoize(
    ({ project, real }: Input): boolean =>
      exclusions.some((isExcluded) => isExcluded(revision.inWorkingTree(real), false)) ||
      (!project && options.builds.mayBuild && kustomizationIn(dirname(real)) !== undefined),
  );

  const collector = new Collector();
  const tree: Tree = {
    find: (some) => Promise.resolve({ files: [...filesInRevision(revision, some).values()], ignored: [] }),
    isExcluded: () => false,
    kustomizationFiles: () => [],
  };
  const loaded = await load(tree, places, { ...options, collector, isSkipped, isDeployed });
  const held = [
    ...loaded.crds().map(({ json, input }) => ({ object: json, input })),
    ...loaded.objects(options.isRelevant),
  ];

  // An update cannot be judged without what it replaces.
  reportUnavailable(revision, paths, isInRun, options.collector);
  const unknown = new Set<string>();
  for (const { path, findings } of collector.toReport((found) => found).files) {
    const fault = findings.find(({ severity }) => severity === 'error');
    if (!fault) continue;
    const place = revision.inWorkingTree(path);
    // A project that is gone may have become any that is new.
    const isGoneProject = !existsSync(place) && (isKustomizationFile(place) || basename(place) === 'Chart.yaml');
    const affected = isGoneProject
      ? inputs.filter(({ project }) => project && isNew(project))
      : (byPlace.get(place) ?? []).slice(0, 1);
    for (const each of affected.flatMap(({ project }) => project?.reads ?? [])) unknown.add(each);
    const message = `what this was in ${revision.name} is not known, so it was not judged as an update: in a checkout of that, ${fault.message}`;
    const unjudged = finding('not-compared', withWorkingPaths(revision, message), { advice: AS_CREATE });
    for (const input of affected) options.collector.add(input.path, [unjudged]);
  }

  return {
    held: held
      .map(({ object, input }) => ({
        object,
        place: revision.inWorkingTree(input.path),
        sources: sourcesOf(input),
        wasSetAside: wasSetAside(input),
      }))
      .filter(({ place }) => !unknown.has(place)),
    isUnchanged: ({ path, real, project }) =>
      revision.has(real) && !(project ? isTouched(project) : changed.has(real) || changed.has(entryPath(path))),
    objectsNowIn: (place) => {
      const file = (): Input[] =>
        scanFiles(isFile(place) && !isInRun(place) ? [{ path: place, real: place, isNamed: false }] : []).map(
          (each) => new FileInput(each, collector),
        );
      const now = new Loaded(byPlace.get(place) ?? file(), collector);
      return [
        ...now.crds().map(({ json }) => json),
        ...Array.from(
          now.objects(() => false),
          ({ object }) => object,
        ),
      ];
    },
  };
}
