import { existsSync, realpathSync } from 'node:fs';
import countBy from 'lodash/countBy.js';
import isEqual from 'lodash/isEqual.js';
import uniqBy from 'lodash/uniqBy.js';
import { set } from '../../../transforms/core/contract.js';
import { verifyFilled } from '../../document/convert.js';
import { nameOf } from '../../document/crd-places.js';
import { describeFailure } from '../../document/migrate-document.js';
import { observe } from '../../findings/finding.js';
import { objectAt, stringAt } from '../../json.js';
import type { ScannedFile } from '../scan.js';
import { aimFor, applyPatch, isStale, mayPatchCrds, reportUntied, retarget, selects } from './apply-patch.js';
import { Editable, type EditableDocument } from './editable.js';
import { addOperations, removeEntries, type Applied } from './extra-patch.js';
import { applyOperation } from './json-patch.js';
import type { Kustomization, PatchEntry } from './kustomization.js';
import { selectsCrds, selectsOnlyBeta, staleReferences } from './references.js';
import { shortfall } from './rewrite-patch.js';
import type { Target, Workspace } from './workspace.js';

/** Follows what kustomize would build, from the old files and from the new, and rewrites patches on the way. */
export class Builds {
  private readonly byFolder: Map<string, Kustomization>;
  private readonly built = new Map<Kustomization, Target[]>();
  private readonly uses: Record<string, number>;
  /** The files that kustomizations list as patches. */
  readonly patchFiles: Set<ScannedFile>;

  constructor(
    readonly kustomizations: readonly Kustomization[],
    private readonly workspace: Workspace,
    private readonly findByName: (name: string, near: ScannedFile) => Target[],
  ) {
    this.byFolder = new Map(kustomizations.map((kustomization) => [kustomization.folder, kustomization]));
    const listed = kustomizations.flatMap(({ patches }) =>
      patches.flatMap(({ source }) => ('file' in source && source.file ? [source.file] : [])),
    );
    this.uses = countBy(listed, 'real');
    this.patchFiles = new Set(listed);
  }

  /** Most kustomizations say nothing of CRDs, and their CRDs are left to the ordinary run. */
  concernsCrds(kustomization: Kustomization): boolean {
    return (
      kustomization.patches.some((entry) => this.patchText(entry)) || this.referenceHolders(kustomization).length > 0
    );
  }

  /** The CRDs that a kustomization builds. */
  build(kustomization: Kustomization): Target[] {
    const known = this.built.get(kustomization);
    if (known) return known;
    // A cycle, which kustomize refuses, ends here.
    this.built.set(kustomization, []);
    const targets = new Map(
      kustomization.resources.flatMap((path) => this.resource(path)).map((target) => [target.name, target]),
    );
    this.updateReferences(kustomization, [...targets.values()]);
    const applied = new Map<string, Applied[]>();
    try {
      for (const entry of kustomization.patches) this.applyEntry(kustomization, entry, targets, applied);
      const dropped = [...applied].flatMap(
        ([name, patches]) => this.settle(kustomization, name, targets, patches) ?? [],
      );
      removeEntries(kustomization, dropped);
    } catch (error) {
      kustomization.document.report([describeFailure(error)]);
      this.workspace.tie(kustomization.file, ...[...targets.values()].map(({ file }) => file));
    }
    const result = kustomization.isComponent
      ? kustomization.resources.flatMap((path) => this.resource(path))
      : [...targets.values()];
    this.built.set(kustomization, result);
    return result;
  }

  private resource(path: string): Target[] {
    const file = this.workspace.fileAt(path);
    if (file) return this.workspace.targetsIn(file);
    const inner = existsSync(path) ? this.byFolder.get(realpathSync.native(path)) : undefined;
    return inner ? this.build(inner) : [];
  }

  /** The text of a patch that may be for CRDs. */
  private patchText({ source, document, target }: PatchEntry): Editable | undefined {
    if (target && !mayPatchCrds(null, target)) return undefined;
    if ('inline' in source) {
      const text = stringAt(document.value, ...source.inline);
      return (target ?? text.includes('CustomResourceDefinition')) ? new Editable(text) : undefined;
    }
    const mayBeOne = source.file && (target ?? (source.file.mayHoldCrd || source.file.mayHaveLeftovers));
    const editable = mayBeOne && source.file ? this.workspace.open(source.file)?.editable : undefined;
    return editable?.findings.length || editable?.documents.some(({ value }) => mayPatchCrds(value, target))
      ? editable
      : undefined;
  }

  private applyEntry(
    kustomization: Kustomization,
    entry: PatchEntry,
    targets: Map<string, Target>,
    applied: Map<string, Applied[]>,
  ): void {
    const { source, document, listedIn, target: selector } = entry;
    const editable = this.patchText(entry);
    const file = 'file' in source ? source.file : listedIn;
    if (!editable || !file) {
      if (selectsCrds(selector) && selectsOnlyBeta(selector)) {
        document.report([
          observe('patch-blocked', entry.at, 'this patch for a v1beta1 CRD is not among the files of this run'),
        ]);
        this.workspace.tie(
          listedIn,
          ...[...targets.values()].filter((target) => selects(null, selector, target)).map((target) => target.file),
        );
      }
      return;
    }
    // A patch that cannot be read may be for any of these CRDs.
    if (editable.file.findings.length > 0)
      this.workspace.tie(file, ...[...targets.values()].map((target) => target.file));

    for (const patch of editable.documents.filter(({ value }) => mayPatchCrds(value, selector))) {
      const name = selector ? stringAt(selector, 'name') : nameOf(patch.value);
      // A component patches whatever includes it.
      if (kustomization.isComponent && name && !targets.has(name))
        for (const target of this.findByName(name, file).slice(0, 1)) targets.set(name, target);
      const stale = isStale(patch.value, selector);
      const selected = [...targets.values()].filter((target) => selects(patch.value, selector, target));
      if (selected.length === 0 && stale) {
        reportUntied(patch, name);
        if (selector) this.workspace.tie(file, listedIn);
      }
      for (const target of selected.filter(({ isMigrated }) => stale || isMigrated)) {
        this.workspace.tie(file, listedIn, target.file);
        if (target.isMigrated) retarget(entry, target);
        const patched = applyPatch(patch, target, true);
        if (objectAt(patch.value).$patch === 'delete') targets.delete(target.name);
        else targets.set(target.name, patched);
        const ownFile = 'file' in source && this.uses[file.real] === 1 ? file : undefined;
        if (!isEqual(patched.state.before.spec, target.state.before.spec))
          applied.set(target.name, [...(applied.get(target.name) ?? []), { entry, patch, ownFile }]);
      }
    }
    if ('inline' in source) this.storeInline(editable, document, source.inline);
  }

  private storeInline(editable: Editable, document: EditableDocument, at: PatchEntry['at']): void {
    const text = editable.print();
    if (text !== editable.text) document.edit([set(at, text, 'the CRD is v1 now')]);
    document.report(editable.findings.map((finding) => ({ ...finding, at })));
  }

  /** Adds what the rewritten patches leave undone, then verifies the CRD as it is built. */
  private settle(
    kustomization: Kustomization,
    name: string,
    targets: Map<string, Target>,
    applied: Applied[],
  ): PatchEntry | undefined {
    const target = targets.get(name);
    const aim = target && aimFor(target);
    if (!target || !aim) return undefined;
    const operations = shortfall(target.state, aim);
    const dropped =
      operations.length > 0 ? addOperations(kustomization, target, operations, applied, this.workspace) : undefined;
    const { before } = target.state;
    const after = operations.reduce((crd, operation) => applyOperation(crd, operation) ?? crd, target.state.after);
    targets.set(name, { ...target, state: { before, after } });

    const errors = verifyFilled(before, after, target.settings).filter(({ severity }) => severity === 'error');
    const at = applied.at(-1)?.entry.at ?? [];
    kustomization.document.report(
      errors.map((error) => ({ ...error, at, crd: name, message: `with its patches, ${error.message}` })),
    );
    if (!errors.some(({ code }) => code === 'invalid-crd')) this.workspace.excuseInvalidBase(target);
    return dropped;
  }

  private referenceHolders({ file, configurations }: Kustomization): [ScannedFile, EditableDocument][] {
    return uniqBy([file, ...configurations], 'real').flatMap((holder) =>
      (this.workspace.open(holder)?.editable.documents ?? [])
        .filter(({ value }) => [...staleReferences(value)].length > 0)
        .map((document): [ScannedFile, EditableDocument] => [holder, document]),
    );
  }

  private updateReferences(kustomization: Kustomization, targets: readonly Target[]): void {
    for (const [holder, document] of this.referenceHolders(kustomization)) {
      const edits = [...staleReferences(document.value)];
      if (targets.length > 0 || kustomization.isComponent) {
        document.decide(edits);
        this.workspace.tie(holder, ...targets.filter(({ isMigrated }) => isMigrated).map(({ file }) => file));
      } else if (holder !== kustomization.file || kustomization.patches.length === 0) {
        const message =
          'this refers to a v1beta1 CRD that is not among the files of this run; change it when that CRD is migrated';
        document.report(edits.map(({ path }) => observe('patch-blocked', path, message, { severity: 'warning' })));
      }
    }
  }
}
