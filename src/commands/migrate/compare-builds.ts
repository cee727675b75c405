import { InputError } from '../../errors.js';
import { startsWith, toField, valueAt, type Json, type JsonObject, type Path } from '../../json.js';
import { nameOf, V1BETA1 } from '../../kubernetes/definition.js';
import {
  crdsIn,
  describeObject,
  differences,
  splitOutput,
  type Built,
  type BuiltObject,
} from '../../load/builds/built-objects.js';
import type { Project, Stage, Workshop } from '../../load/builds/project.js';
import { sideFileOfText, type SideFile } from '../../load/changes/side-files.js';
import type { Settings } from '../../migrate/settings.js';
import { forReport } from '../../report/finding.js';
import { describeProblem, verifyCrd } from '../../verify/index.js';
import { compareSides } from '../verify/compare-sides.js';

export interface NotBuilt {
  kind: 'not-built';
  cause: string;
  /** What the program said. */
  detail?: string;
}

export type BuildVerdict = { kind: 'same' } | NotBuilt | { kind: 'differs'; cause: string };

/** How often the original is built again, to see whether a value that differs is a random one. */
const REBUILDS = 3;

const LONGEST_MESSAGE = 200;

class BuildFailure extends Error {}

/** Builds projects before and after. Many hold the same CRDs, so it remembers what it has verified. */
export class BuildComparer {
  private readonly verified = new Map<string, string | undefined>();

  constructor(
    private readonly workshop: Workshop,
    private readonly settings: Settings,
  ) {}

  /** `mustBeDone` says that nothing in the project is known to be left, so that it may hold no v1beta1 CRD. */
  async compare(project: Project, mustBeDone: boolean): Promise<BuildVerdict> {
    let original: Built;
    let onOldCluster: Built;
    try {
      original = await this.build(project, 'original');
      onOldCluster = project.asksTheCluster ? await this.build(project, 'original-on-old') : original;
    } catch (error) {
      return { kind: 'not-built', cause: 'the original does not build', detail: messageOf(error) };
    }
    try {
      const migrated = await this.build(project, 'migrated');
      const cause =
        this.faultInCrds(onOldCluster, original, migrated, mustBeDone) ??
        (await this.faultInOthers(project, original, migrated));
      return cause ? { kind: 'differs', cause } : { kind: 'same' };
    } catch (error) {
      return { kind: 'differs', cause: `it does not build any more (${messageOf(error)})` };
    }
  }

  private async build(project: Project, stage: Stage): Promise<Built> {
    const { output, failure } = await project.build(stage, this.workshop);
    if (output === undefined) throw new BuildFailure(failure);
    return splitOutput(output);
  }

  private faultInCrds(onOldCluster: Built, original: Built, migrated: Built, mustBeDone: boolean): string | undefined {
    const textsOf = ({ crds }: Built): Set<string> => new Set(crds.map(({ text }) => text));
    const [wasBuilt, isBuilt] = [textsOf(original), textsOf(migrated)];
    const isUntouched = ({ text }: BuiltObject): boolean => wasBuilt.has(text) && isBuilt.has(text);
    const key = JSON.stringify([
      mustBeDone,
      ...[onOldCluster, migrated].map(({ crds }) =>
        crds.filter((crd) => mustBeDone || !isUntouched(crd)).map(({ text }) => text),
      ),
    ]);
    if (this.verified.has(key)) return this.verified.get(key);

    const before = new Map(onOldCluster.crds.flatMap(crdsIn).map((crd) => [nameOf(crd), crd]));
    const after = migrated.crds.flatMap((object) =>
      crdsIn(object).map((crd) => ({ crd, isUntouched: isUntouched(object) })),
    );
    const lost = [...before.keys()].find((name) => !after.some(({ crd }) => nameOf(crd) === name));
    let fault = lost !== undefined && mustBeDone ? `a current cluster does not get the CRD ${lost}` : undefined;
    for (const { crd, isUntouched: isSame } of after) {
      if (!isSame) fault ??= this.faultInCrd(before.get(nameOf(crd)), crd);
      else if (mustBeDone && crd.apiVersion === V1BETA1) fault ??= `the CRD ${nameOf(crd)} is still v1beta1`;
    }
    if (original.crds.length !== migrated.crds.length)
      fault ??= `it gives ${migrated.crds.length} CRDs, not ${original.crds.length}`;
    this.verified.set(key, fault);
    return fault;
  }

  private faultInCrd(before: JsonObject | undefined, after: JsonObject): string | undefined {
    const { refusals, observations } = verifyCrd(before ?? after, after, this.settings);
    const findings = forReport(
      [...refusals.map((problem) => describeProblem(problem)), ...observations],
      this.settings.allow,
    );
    const error = findings.find(({ severity }) => severity === 'error');
    return error && `in the CRD ${nameOf(after)}, ${error.message}`;
  }

  private async faultInOthers(project: Project, original: Built, migrated: Built): Promise<string | undefined> {
    if (original.others.length !== migrated.others.length) {
      return `it gives ${migrated.others.length} other objects, not ${original.others.length}`;
    }
    let changes = changesBetween(original, migrated).filter(({ index, path }) => {
      const [before, after] = [original, migrated].map(({ others }) => valueAt(others[index]?.value(), path));
      return !this.isMigratedString(before, after);
    });
    for (let round = 0; round < REBUILDS && changes.length > 0 && project.asksTheCluster; round++) {
      const random = changesBetween(original, await this.build(project, 'original'));
      changes = changes.filter(
        (change) => !random.some(({ index, path }) => index === change.index && startsWith(change.path, path)),
      );
    }
    const [first] = changes;
    // The values are left out, since the object may be a Secret.
    return first && `${describeObject(original.others[first.index]?.value() ?? {})} differs in ${toField(first.path)}`;
  }

  /** A CRD inside a ConfigMap is meant to change, as long as it verifies. */
  private isMigratedString(before: Json | undefined, after: Json | undefined): boolean {
    if (typeof before !== 'string' || typeof after !== 'string') return false;
    const asSide = (text: string): SideFile[] => [sideFileOfText(JSON.stringify({ text }))];
    const verdicts = compareSides(asSide(before), asSide(after), this.settings);
    return verdicts.compared > 0 && verdicts.toFiles(this.settings).every(({ status }) => status !== 'blocked');
  }
}

/** Both programs print their objects in a fixed order. */
function changesBetween(before: Built, after: Built): { index: number; path: Path }[] {
  return before.others.flatMap((object, index) => {
    const other = after.others[index];
    return object.text === other?.text
      ? []
      : differences(object.value(), other?.value()).map((path) => ({ index, path }));
  });
}

function messageOf(error: unknown): string {
  if (!(error instanceof BuildFailure || error instanceof InputError)) throw error;
  // Both programs put the cause last, after each base or chart that led to it.
  return error.message.length > LONGEST_MESSAGE ? `...${error.message.slice(-LONGEST_MESSAGE)}` : error.message;
}
