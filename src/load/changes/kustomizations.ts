import { dirname } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { isSameJson, type JsonObject, type Path } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import type { Position } from '../../positions.js';
import { notCompared } from '../../report/not-compared.js';
import { kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { readOnlyCrd } from '../../sources/manifest/composite.js';
import type { Builds, Built } from '../builds/builds.js';
import type { KustomizeModel } from '../builds/kustomize-model.js';
import { kustomizeProject } from '../builds/kustomize.js';
import type { Project } from '../builds/project.js';
import { formsOf, type Side } from './build-forms.js';
import { noteOnFailure, type FindingInFile, type Installation } from './installation.js';
import type { Lineage } from './moved-projects.js';
import type { Trees } from './trees.js';

/** Among the files that a project reads, the first that changed, and the first such patch or kustomization. */
interface Blamed {
  firstChanged: string;
  changedSetting: string | undefined;
}

export class Kustomizations {
  /** For each form that a build has been started for, whether it has worked. */
  private readonly builtForms = new Map<string, Promise<boolean>>();

  constructor(
    private readonly trees: Trees,
    private readonly builds: Builds,
    private readonly model: KustomizeModel,
  ) {}

  /** Undefined where nothing that it reads has changed, or it has nothing to do with the CRDs of the run. */
  async installationOf({ directory, former }: Lineage): Promise<Installation | undefined> {
    const { trees } = this;
    const now = this.projectIn(directory);
    const isTouched = !now || now.obstacle !== undefined || now.reads.some((path) => trees.isChanged(path));
    if (!isTouched) return undefined;
    trees.prepare();
    if (now) trees.lendIgnoredInputs(now, former);
    const was = this.projectIn(trees.earlier(former));
    const reads = [...(now?.reads ?? []), ...(was?.reads ?? []).map((path) => trees.later(path))];
    const changed = reads.filter((path) => trees.isChanged(path));
    if (!reads.some((path) => trees.isInRun(path))) return undefined;

    const before = was && {
      project: was,
      modelled: this.model.build(was.directory, was.inputs),
      toLater: (path: string) => trees.later(path),
    };
    const after = now && {
      project: now,
      modelled: this.model.build(directory, now.inputs),
      toLater: (path: string) => path,
    };
    const sides = [before, after].filter((side) => side !== undefined);
    if (sides.every(({ modelled }) => modelled.crds.length + modelled.unknowns.length === 0)) return undefined;
    const file = kustomizationIn(directory) ?? trees.later(kustomizationIn(trees.earlier(directory)) ?? directory);
    const [firstChanged] = changed;
    if (firstChanged === undefined) return this.ofUnseenInputs(file, before, after);

    const forms = (before && after && formsOf(before, after, trees)) ?? [];
    const earlier = forms.flatMap((form) => this.builtForms.get(form) ?? []);
    const isBuiltElsewhere = forms.length > 0 && earlier.length === forms.length;
    if (isBuiltElsewhere && !(await Promise.all(earlier)).includes(false)) return undefined;
    const building = Promise.all([before, after].map(async (side) => side && this.builds.build(side.project)));
    const works = building.then(
      (both) => both.every((built) => built?.crds),
      () => false,
    );
    for (const form of forms) if (!this.builtForms.has(form)) this.builtForms.set(form, works);

    const settings = sides.flatMap(({ project, toLater }) => project.patches.map(toLater));
    const blamed = { firstChanged, changedSetting: changed.find((path) => settings.includes(path)) };
    return this.compare(file, blamed, [before, after], await building);
  }

  private projectIn(directory: string): Project | undefined {
    return kustomizationIn(directory) && !this.model.isComponent(directory) ? kustomizeProject(directory) : undefined;
  }

  /** The chart that a kustomization inflates is none of its inputs. */
  private ofUnseenInputs(file: string, before: Side | undefined, after: Side | undefined): Installation | undefined {
    const findings = this.changedUnknowns(before, after);
    const path = this.trees.shown(file);
    return findings.length > 0
      ? { path, crds: [[], []], covered: [new Map(), new Map()], addsToFiles: false, findings }
      : undefined;
  }

  private compare(
    file: string,
    blamed: Blamed,
    [before, after]: readonly (Side | undefined)[],
    [builtBefore, builtAfter]: readonly (Built | undefined)[],
  ): Installation {
    const { trees } = this;
    // Both sides come from the program, or both from the model.
    const isBuilt = (!before || builtBefore?.crds !== undefined) && (!after || builtAfter?.crds !== undefined);
    const crdsOf = (side: Side | undefined, built: typeof builtBefore): JsonObject[] | undefined =>
      side &&
      (isBuilt && built?.crds ? built.crds.filter(({ isEmbedded }) => !isEmbedded) : side.modelled.crds)
        .map(({ json }) => json)
        .filter((json) => this.isAskedAbout(json, file, [before, after]));
    const [was, is] = [crdsOf(before, builtBefore), crdsOf(after, builtAfter)];

    const findings: FindingInFile[] = isBuilt ? [] : this.changedUnknowns(before, after);
    const isUncertain = !isBuilt && [before, after].some((side) => side?.modelled.isUncertain) && !isSameJson(was, is);
    const [unknown] = [after, before].flatMap((side) => side?.modelled.unknowns ?? []);
    if (isUncertain && unknown && findings.length === 0)
      findings.push(this.cannotCompare(file, `its CRDs changed, and ${unknown.cause}`, is));
    if (builtBefore?.crds && builtAfter?.failure)
      findings.push(
        this.cannotCompare(
          file,
          `it does not build any more: ${builtAfter.failure.reason}`,
          builtAfter.failure.fingerprint,
        ),
      );
    else {
      const earlier = builtBefore?.failure && trees.describeEarlierFailure(builtBefore.failure.reason);
      findings.push(...noteOnFailure(trees.shown(file), builtAfter?.failure?.reason ?? earlier));
    }

    const located = (json: JsonObject): ReturnType<typeof readOnlyCrd> =>
      readOnlyCrd(json, (path) => this.blame(after, nameOf(json), path, blamed));
    // A project that is new or gone answers only for the files in its own directory. Its bases have their own users.
    const answersFor = (path: string): boolean =>
      (before !== undefined && after !== undefined) || isWithin(path, dirname(file));
    return {
      path: trees.shown(file),
      crds: [was?.map((json) => readOnlyCrd(json, () => this.blame(undefined, '', [], blamed))), is?.map(located)],
      covered: [coveredBy(before, was, answersFor), coveredBy(after, is, answersFor)],
      addsToFiles: false,
      findings,
    };
  }

  /** A project outside the paths is built for the CRDs that it takes from inside them. */
  private isAskedAbout(json: JsonObject, file: string, sides: readonly (Side | undefined)[]): boolean {
    const comesFromRun = (side: Side | undefined): boolean =>
      side?.modelled.crds.some(
        (crd) => nameOf(crd.json) === nameOf(json) && this.trees.isInRun(side.toLater(crd.file)),
      ) === true;
    return this.trees.isInRun(file) || sides.some(comesFromRun);
  }

  /** The last place that wrote the value, in a file that changed. A patch that was taken away has no place. */
  private blame(side: Side | undefined, name: string, path: Path, { firstChanged, changedSetting }: Blamed): Position {
    const places = side?.modelled.crds.find(({ json }) => nameOf(json) === name)?.placesOf(path) ?? [];
    const [lastStep] = places.length > 1 ? places : [];
    // The first file that changed may be that of another CRD.
    const inOwnFile = changedSetting === undefined ? places[0] : undefined;
    const place = places.find(({ file }) => this.trees.isChanged(file)) ??
      lastStep ??
      inOwnFile ?? { file: changedSetting ?? firstChanged, line: 1, column: 1 };
    return { ...place, file: this.trees.shown(place.file) };
  }

  /** What the model cannot follow is no matter as long as it stays the same. A new project breaks no one. */
  private changedUnknowns(before: Side | undefined, after: Side | undefined): FindingInFile[] {
    if (!before || !after) return [];
    const onlyIn = (side: Side, other: Side): FindingInFile[] =>
      side.modelled.unknowns
        .filter(({ text }) => !other.modelled.unknowns.some((each) => each.text === text))
        .map(({ cause, text, place }) =>
          this.cannotCompare(
            side.toLater(place.file),
            `${cause}, and that has changed`,
            text,
            side === after ? place.line : undefined,
          ),
        );
    const added = onlyIn(after, before);
    return added.length > 0 ? added : onlyIn(before, after);
  }

  private cannotCompare(file: string, cause: string, content: unknown, line?: number): FindingInFile {
    const path = this.trees.shown(file);
    return {
      path,
      finding: notCompared(`what this installs was not compared: ${cause}`, path, JSON.stringify(content), line),
    };
  }
}

function coveredBy(
  side: Side | undefined,
  crds: readonly JsonObject[] | undefined,
  answersFor: (path: string) => boolean,
): Map<string, Set<string>> {
  const names = new Set(crds?.map(nameOf));
  return new Map(
    side?.project.reads
      .map(side.toLater)
      .filter(answersFor)
      .map((path) => [path, names]),
  );
}
