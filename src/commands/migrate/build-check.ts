import { InputError } from '../../errors.js';
import {
  differences,
  startsWith,
  stringAt,
  toField,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import { nameOf, V1BETA1 } from '../../kubernetes/definition.js';
import type { Builds, Built } from '../../load/builds/builds.js';
import type { BuiltCrd } from '../../load/builds/output.js';
import type { Project } from '../../load/builds/project.js';
import { givenSideFile, type SideFile } from '../../load/changes/side-files.js';
import type { Settings } from '../../migrate/settings.js';
import { Collector } from '../../report/collector.js';
import { forReport, type Finding } from '../../report/finding.js';
import { readOnlyCrd } from '../../sources/manifest/composite.js';
import { readDocuments } from '../../yaml/documents.js';
import { compareSides } from '../verify/compare-sides.js';

export interface NotBuilt {
  kind: 'not-built';
  cause: string;
  /** Why the program failed. */
  detail?: string;
}

export type BuildVerdict = { kind: 'same' } | NotBuilt | { kind: 'differs'; cause: string };

type Output = Built & { failure?: undefined };

/** How often the original is built again, to see whether a value that differs is a random one. */
const REBUILDS = 3;

/** Builds a project before and after its migration. Its CRDs go through `verify`, and all else must stay as it is. */
export class BuildCheck {
  /** Many projects hold the same CRDs. */
  private readonly verified = new Map<string, string | undefined>();

  constructor(
    private readonly builds: Builds,
    private readonly settings: Settings,
  ) {}

  /** `mustBeDone` says that nothing in the project is known to be left, so that it may hold no v1beta1 CRD. */
  async run(project: Project, mustBeDone: boolean): Promise<BuildVerdict> {
    const original = await this.builds.build(project);
    // A chart can ask which cluster it is for.
    const onOldCluster =
      original?.crds && project.kind === 'chart'
        ? await this.builds.build(project, { stage: 'original-on-old' })
        : original;
    if (!original || !onOldCluster)
      return { kind: 'not-built', cause: project.missingProgram ?? project.obstacle ?? '' };
    if (original.failure || onOldCluster.failure)
      return { kind: 'not-built', cause: 'the original does not build', detail: onOldCluster.failure?.reason };

    const migrated = await this.builds.build(project, { stage: 'migrated' });
    if (!migrated?.crds) return { kind: 'differs', cause: `it does not build any more (${migrated?.failure.reason})` };
    const cause =
      this.faultInCrds(onOldCluster, original, migrated, mustBeDone) ??
      (await this.faultInOthers(project, original, migrated));
    return cause ? { kind: 'differs', cause } : { kind: 'same' };
  }

  private faultInCrds(
    onOldCluster: Output,
    original: Output,
    migrated: Output,
    mustBeDone: boolean,
  ): string | undefined {
    const wasBuilt = new Set(crdsOf(original).map(({ json }) => json));
    // A CRD that the migration did not touch is not its concern, unless it should have.
    const isLeft = ({ json }: BuiltCrd): boolean => wasBuilt.has(json) && !(mustBeDone && json.apiVersion === V1BETA1);
    const after = crdsOf(migrated).filter((crd) => !isLeft(crd));
    const [compared, present] = [after, crdsOf(migrated)].map((crds) => new Set(crds.map(({ json }) => nameOf(json))));
    const before = crdsOf(onOldCluster).filter(
      ({ json }) => compared?.has(nameOf(json)) || (mustBeDone && !present?.has(nameOf(json))),
    );

    const key = JSON.stringify(
      [before, after].map((crds) => crds.map(({ json, document }) => [nameOf(json), document.text])),
    );
    if (!this.verified.has(key)) {
      const [error] = this.verify(
        before.map(({ json }) => json),
        after.map(({ json }) => json),
      ).errors;
      const isLost = error?.code === 'crd-missing';
      this.verified.set(
        key,
        isLost
          ? `a current cluster does not get the CRD ${error.crd}`
          : error && `in the CRD ${error.crd}, ${error.message}`,
      );
    }
    const [was, is] = [crdsOf(original).length, crdsOf(migrated).length];
    return this.verified.get(key) ?? (was === is ? undefined : `it gives ${is} CRDs, not ${was}`);
  }

  private async faultInOthers(project: Project, original: Output, migrated: Output): Promise<string | undefined> {
    const [was, is] = [othersOf(original), othersOf(migrated)];
    if (was.length !== is.length) return `it gives ${is.length} other objects, not ${was.length}`;
    let changes = changesBetween(was, is).filter(
      ({ before, after, path }) => !this.isMigratedString(valueAt(before, path), valueAt(after, path)),
    );
    for (let round = 0; round < REBUILDS && changes.length > 0 && project.kind === 'chart'; round++) {
      const again = await this.builds.build(project);
      const random = again?.crds ? changesBetween(was, othersOf(again)) : [];
      changes = changes.filter(
        (change) => !random.some(({ index, path }) => index === change.index && startsWith(change.path, path)),
      );
    }
    const [first] = changes;
    // The values are left out, since the object may be a Secret.
    return first && `${stringAt(first.before, 'kind')} ${nameOf(first.before)} differs in ${toField(first.path)}`;
  }

  /** A CRD inside a ConfigMap is meant to change, as long as it verifies. */
  private isMigratedString(before: Json | undefined, after: Json | undefined): boolean {
    if (typeof before !== 'string' || typeof after !== 'string') return false;
    const { compared, errors } = this.verify(JSON.stringify({ text: before }), JSON.stringify({ text: after }));
    return compared > 0 && errors.length === 0;
  }

  private verify(before: string | JsonObject[], after: string | JsonObject[]): { compared: number; errors: Finding[] } {
    const side = (given: string | JsonObject[]): SideFile[] => {
      if (typeof given === 'string') return [givenSideFile(given)];
      const crds = given.map((json) => readOnlyCrd(json, () => undefined));
      return [{ key: '', path: '', read: () => ({ crds, partial: [], unread: [], hasPatch: false }) }];
    };
    const collector = new Collector();
    const { names } = compareSides({ before: side(before), after: side(after) }, this.settings, collector);
    return {
      compared: names.size,
      errors: forReport(collector.all, this.settings.allow).filter(({ severity }) => severity === 'error'),
    };
  }
}

function crdsOf({ crds }: Output): BuiltCrd[] {
  return crds.filter(({ isEmbedded }) => !isEmbedded);
}

function othersOf(output: Output): string[] {
  const withCrds = new Set(crdsOf(output).map(({ document }) => document));
  return output.documents.filter((document) => !withCrds.has(document)).map(({ text }) => text);
}

/** Both programs print their objects in a fixed order. Most are the same text before and after, and are never parsed. */
function changesBetween(
  olds: readonly string[],
  news: readonly string[],
): { index: number; path: Path; before: Json; after: Json }[] {
  return olds.flatMap((text, index) => {
    if (text === news[index]) return [];
    const [before, after] = [readOrKeep(text), readOrKeep(news[index] ?? '')];
    return differences(before, after).map((path) => ({ index, path, before, after }));
  });
}

/** A text that is no YAML differs as a whole. */
function readOrKeep(text: string): Json {
  try {
    return readDocuments(text)[0]?.root.value ?? null;
  } catch (error) {
    if (error instanceof InputError) return [text];
    throw error;
  }
}
