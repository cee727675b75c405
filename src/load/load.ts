import { basename, isAbsolute, relative } from 'node:path';
import memoize from 'lodash/memoize.js';
import once from 'lodash/once.js';
import uniq from 'lodash/uniq.js';
import { realPath } from '../files/paths.js';
import { apiVersionsOf } from '../kubernetes/api-groups.js';
import type { Collector } from '../report/collector.js';
import { isKustomizationFile } from '../sources/kustomize/model/kustomization.js';
import { findCrds } from '../sources/manifest/crd-places.js';
import type { Project } from './builds/project.js';
import { FileInput } from './file-input.js';
import { findProjects, isInLibraryChart } from './find-projects.js';
import type { Input, IsRelevant, LoadedCrd, LoadedObject } from './input.js';
import type { View } from './project-inputs.js';
import { ProjectLoader, type ProjectOptions } from './project-loader.js';
import { mayMatter, scanFound, type ScannedFile } from './scan.js';
import type { Tree } from './trees/tree.js';

export interface LoadOptions extends ProjectOptions {
  collector: Collector;
  /** The APIs of CRDs that are known from elsewhere, as a chart can ask for them. */
  servedApis?: readonly string[];
  /** Whether a kustomization is deployed even if another includes it. One that is among the paths always is. */
  isDeployed?: (project: Project) => boolean;
}

/** What some paths would deploy. Whatever cannot be read goes to the collector as an error. */
export class Loaded {
  constructor(
    readonly inputs: readonly Input[],
    private readonly collector: Collector,
  ) {}

  crds(): LoadedCrd[] {
    const crds: LoadedCrd[] = [];
    for (const input of this.inputs) {
      for (const found of input.crds()) {
        if ('code' in found) this.collector.add(input.path, [found]);
        else crds.push({ ...found, input });
      }
    }
    return crds;
  }

  /** All objects but the CRDs, one at a time. */
  *objects(isRelevant: IsRelevant): Iterable<LoadedObject> {
    for (const input of this.inputs) {
      for (const item of input.objects(isRelevant)) {
        if ('code' in item) this.collector.add(input.path, [item]);
        else if (findCrds(item.object, [0]).length === 0) yield { ...item, input };
      }
    }
  }
}

/**
 * Finds the files under some paths, builds the charts and kustomizations among them, and enters every file in the
 * account. A file that a build reads counts only as part of that build.
 */
export async function load(tree: Tree, paths: readonly string[], options: LoadOptions): Promise<Loaded> {
  const { collector, wantsOnlyCrds } = options;
  const { account } = collector;
  const { everyFileCounts } = tree;
  const files = scanFound(await tree.find(paths), account, everyFileCounts);
  const isExcluded = (path: string): boolean => tree.isExcluded(path, paths);
  const named = new Set(paths.map(realPath));
  const { deployed, patches } = findProjects(files, {
    isExcluded,
    isDeployed: (project) => named.has(project.directory) || options.isDeployed?.(project) === true,
    kustomizationFiles: () => tree.kustomizationFiles(paths),
  });

  const fileOptions = { account, wantsOnlyCrds, everyFileCounts, skipsTemplates: !options.builds.mayBuild };
  const projects = new ProjectLoader(files, viewOf(files, paths, isExcluded), fileOptions, options);
  const ofProjects = await Promise.all(deployed.map((project) => projects.load(project)));
  const ofFiles = files.flatMap((file) => {
    if (projects.asWritten.has(file.real)) return [];
    if (projects.covered.has(file.real)) account.read(file.path);
    else if (patches.has(file.real) && isKustomizationFile(file.path)) account.read(file.path);
    else if (patches.has(file.real)) account.ignore(file.path, 'patch');
    else if (isInLibraryChart(file)) account.ignore(file.path, 'template');
    else if (everyFileCounts || mayMatter(file)) return [new FileInput(file, fileOptions)];
    return [];
  });

  const servedApis = once(() => {
    const found = [...ofFiles, ...ofProjects.flat()].flatMap((input) => [...input.crds()]);
    return uniq([
      ...(options.servedApis ?? []),
      ...found.flatMap((crd) => ('code' in crd ? [] : apiVersionsOf(crd.json))),
    ]);
  });
  const served = await Promise.all(
    deployed.map((project, index) => projects.withOtherRenders(project, ofProjects[index] ?? [], servedApis)),
  );
  return new Loaded([...ofFiles, ...served.flat()], collector);
}

function viewOf(files: readonly ScannedFile[], paths: readonly string[], isExcluded: (path: string) => boolean): View {
  const shown = new Map(files.map(({ real, path }) => [real, path]));
  // Values and helpers bear on every template.
  const isWhole = memoize(({ inputs }: Project): boolean =>
    inputs.some((file) => shown.has(file) && /^(_.*|(Chart|values)\.yaml)$/.test(basename(file))),
  );
  return {
    shown: (real) => shown.get(real) ?? (paths.some(isAbsolute) ? real : relative('', real)),
    // Whoever names one template of a chart does not ask about the others.
    isLeftOut: (real, project) =>
      isExcluded(real) || (project.kind === 'chart' && !shown.has(real) && !isWhole(project)),
  };
}
