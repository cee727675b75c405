import { basename, join } from 'node:path';
import pick from 'lodash/pick.js';
import { entryPath, realPath } from '../files/paths.js';
import { DISK } from '../files/tree.js';
import { nameOf } from '../kubernetes/definition.js';
import type { PlacedFinding } from '../report/collector.js';
import { chartOfTemplate } from '../sources/helm/chart/chart.js';
import { textsOf } from '../sources/helm/chart/texts.js';
import type { Item } from '../sources/manifest/objects.js';
import { Builds } from './builds/builds.js';
import { isRendered, modelChart } from './builds/chart-model.js';
import type { BuiltDocument } from './builds/output.js';
import type { BuildRequest, Project } from './builds/project.js';
import { FileInput, type FileOptions } from './file-input.js';
import type { FoundCrd, Input, IsRelevant } from './input.js';
import { ProjectInputs, type View } from './project-inputs.js';
import { mayMatter, type ScannedFile } from './scan.js';
import { mayHoldCrds, unbuiltInput } from './unbuilt.js';

export interface ProjectOptions {
  builds: Builds;
  /** The cluster that charts are rendered for. */
  cluster?: Pick<BuildRequest, 'minor'>;
  /** The oldest release of a range, for a chart that asks for the release. */
  oldestMinor?: number;
  /** Set where no objects will be asked for. */
  wantsOnlyCrds?: boolean;
  /** For a project whose content the caller knows already. */
  isSkipped?: (project: Project) => boolean;
}

/** Builds the projects of a run, and falls back on our own models and on the files as they are written. */
export class ProjectLoader {
  /** The real paths of the files that a project answers for. */
  readonly covered = new Set<string>();
  /** Those of a chart that is not built. They have inputs of their own, which enter them in the account. */
  readonly asWritten = new Set<string>();
  private readonly inputs: ProjectInputs;

  constructor(
    private readonly files: readonly ScannedFile[],
    private readonly view: View,
    private readonly fileOptions: FileOptions,
    private readonly options: ProjectOptions,
  ) {
    this.inputs = new ProjectInputs(view);
  }

  async load(project: Project, request: Partial<BuildRequest> = {}): Promise<Input[]> {
    const { builds, cluster, wantsOnlyCrds, isSkipped } = this.options;
    const isIdle =
      isSkipped?.(project) === true || (wantsOnlyCrds === true && builds.mayBuild && !mayHoldCrds(project));
    const built = isIdle ? undefined : await builds.build(project, { ...cluster, ...request });
    if (isIdle) return this.cover(project, [this.inputs.built(project, { crds: [], documents: [] })]);
    if (built?.documents)
      return this.cover(project, [this.inputs.built(project, built), ...this.switchedOff(project, built.documents)]);

    const cause = built?.failure.reason ?? project.obstacle ?? project.missingProgram ?? '';
    const mayModel = builds.mayBuild && !built && !project.obstacle;
    return project.kind === 'chart'
      ? this.unbuiltChart(project, cause, mayModel)
      : this.unbuiltKustomization(project, cause, mayModel);
  }

  /**
   * A chart may print a custom resource only for a cluster that serves its API, and a CRD only for one that does not yet.
   * So its CRDs are those of `first`, and its other objects come from further renders, also as an upgrade and for an older release.
   */
  async withOtherRenders(project: Project, first: Input[], servedApis: () => readonly string[]): Promise<Input[]> {
    const { builds, cluster, oldestMinor, wantsOnlyCrds, isSkipped } = this.options;
    const canRender = project.kind === 'chart' && builds.mayBuild && !project.missingProgram;
    if (!canRender || wantsOnlyCrds || isSkipped?.(project)) return first;
    const texts = project.inputs.flatMap((file) => textsOf(file, DISK)).map(({ text = '' }) => text);
    const mentions = (word: string): boolean => texts.some((text) => text.includes(word));
    const apiVersions = mentions('APIVersions') ? servedApis().filter((api) => mentions(api.split('/')[0] ?? '')) : [];
    const served = apiVersions.length > 0 ? await this.load(project, { apiVersions }) : first;

    const requests = [
      ...(mentions('.KubeVersion') && oldestMinor !== undefined && oldestMinor !== cluster?.minor
        ? [{ minor: oldestMinor }]
        : []),
      ...(mentions('.IsUpgrade') || mentions('.IsInstall') ? [{ isUpgrade: true }] : []),
    ];
    const built = await Promise.all(
      requests.map((request) => builds.build(project, { ...cluster, apiVersions, ...request })),
    );
    const more = built.flatMap((each) => {
      // A chart may well reject an older release, or an upgrade that has only its own values.
      if (!each || each.failure?.isDeliberate) return [];
      if (!each.failure) return [this.inputs.built(project, each)];
      const cause = `as an upgrade or for an older release, ${each.failure.reason}`;
      return [unbuiltInput(project, this.view.shown(project.file), { cause, hasUnseenSource: false })];
    });
    return served === first && more.length === 0 ? first : withObjectsOf(first, [...served, ...more]);
  }

  private unbuiltKustomization(project: Project, cause: string, mayModel: boolean): Input[] {
    if (!this.options.builds.mayBuild) return [];
    const modelled = mayModel ? this.inputs.modelled(project) : undefined;
    // The model does not make ConfigMaps from files, so those are read by themselves.
    const sources = new Set(modelled && this.inputs.modelOf(project).files);
    for (const file of modelled ? [...project.patches, ...sources] : []) this.covered.add(file);
    const hasUnseenSource = (): boolean => this.inputs.modelOf(project).hasUnseenSource;
    return [
      modelled ?? unbuiltInput(project, this.view.shown(project.file), { cause, hasUnseenSource: hasUnseenSource() }),
    ];
  }

  /** Its files are judged as they are written, and the templates of its CRDs as our model renders them. */
  private unbuiltChart(project: Project, cause: string, mayModel: boolean): Input[] {
    const modelled = modelChart(project.directory, this.options.cluster);
    const inputs = this.filesOf(project).map((file): Input => {
      const input = new FileInput(file, {
        ...this.fileOptions,
        everyFileCounts: false,
        skipsTemplates: true,
        needsCrds: mayModel,
      });
      const isSwitchedOff = ({ json }: FoundCrd): boolean =>
        modelled.crds.some(
          ({ crd, file: own, isInstalled }) =>
            own === file.real && isInstalled === false && nameOf(crd.variants[0]?.json) === nameOf(json),
        );
      this.asWritten.add(file.real);
      return {
        ...pick(input, 'path', 'real', 'isNamed'),
        project,
        crds: () =>
          [...input.crds()].map((found) =>
            'code' in found ? found : { ...found, isSwitchedOff: isSwitchedOff(found) },
          ),
        objects: (isRelevant) => input.objects(isRelevant),
      };
    });
    if (!this.options.builds.mayBuild) return inputs;
    const unbuilt = { cause, hasUnseenSource: modelled.lacksDependency, modelled: mayModel ? modelled : undefined };
    return [...inputs, unbuiltInput(project, this.view.shown(project.file), unbuilt)];
  }

  /** Other values may switch these CRDs on, so they are still there to be validated and to judge by. */
  private switchedOff(project: Project, documents: readonly BuiltDocument[]): Input[] {
    const printed = new Set(
      documents.filter(({ mayHoldCrd }) => mayHoldCrd).map(({ source }) => realPath(join(project.directory, source))),
    );
    const files =
      project.kind === 'chart'
        ? this.filesOf(project).filter((file) => file.hasSignOfCrd && !printed.has(file.real))
        : [];
    return files.map((file) => ({
      ...pick(file, 'path', 'real', 'isNamed'),
      project,
      crds: () =>
        [...new FileInput(file, this.fileOptions).crds()].flatMap((found) =>
          'code' in found ? [] : [{ ...found, isSwitchedOff: true }],
        ),
      objects: () => [],
    }));
  }

  /** The templates and CRDs of a chart. Its other files, such as examples, are manifests like any other. */
  private filesOf({ inputs }: Project): ScannedFile[] {
    const own = new Set(inputs);
    return this.files.filter((file) => own.has(file.real) && mayMatter(file) && isPartOfChart(file.path));
  }

  private cover(project: Project, inputs: Input[]): Input[] {
    const files = project.kind === 'chart' ? project.reads.filter(isPartOfChart).map(realPath) : project.inputs;
    for (const file of files) this.covered.add(file);
    return inputs;
  }
}

/** The CRDs of `first`, and each distinct object of `renders` once. */
function withObjectsOf(first: readonly Input[], renders: readonly Input[]): Input[] {
  function* distinct(index: number, isRelevant: IsRelevant): Iterable<Item | PlacedFinding> {
    const keyOf = (item: Item | PlacedFinding): string => JSON.stringify('code' in item ? item : item.object);
    const earlier = renders.slice(0, index).filter(({ real }) => real === renders[index]?.real);
    const seen = new Set(earlier.flatMap((input) => Array.from(input.objects(isRelevant), keyOf)));
    for (const item of renders[index]?.objects(isRelevant) ?? []) if (!seen.has(keyOf(item))) yield item;
  }
  return [
    ...first.map((input) => ({ ...input, objects: () => [] })),
    ...renders.map((input, index): Input => ({
      ...input,
      crds: () => [],
      objects: (isRelevant) => distinct(index, isRelevant),
    })),
  ];
}

function isPartOfChart(path: string): boolean {
  const file = entryPath(path);
  return isRendered(file) || chartOfTemplate(file, DISK) !== undefined || /^(Chart|values)\.yaml$/.test(basename(file));
}
