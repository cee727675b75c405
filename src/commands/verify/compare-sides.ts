import { dirname } from 'node:path';
import groupBy from 'lodash/groupBy.js';
import maxBy from 'lodash/maxBy.js';
import { canonicalJson, stringAt } from '../../json.js';
import type { Installation } from '../../load/changes/installation.js';
import type { SideFile } from '../../load/changes/side-files.js';
import { changeOfContent } from '../../load/not-compared.js';
import type { Settings } from '../../migrate/settings.js';
import type { SourceCrd } from '../../migrate/source.js';
import { explanationOf } from '../../report/codes.js';
import { finding, forReport, hasErrors } from '../../report/finding.js';
import { sortsServedBy } from '../../verify/index.js';
import { NameHolders, newClaims } from '../name-clashes.js';
import { compareSourceCrds, nameOfCrd, validateNewCrd } from './compare-crds.js';
import { Verdicts } from './verdicts.js';

export interface PairingOptions {
  /** Whether two files with one CRD each are compared even if the names differ. */
  pairsAnyName?: boolean;
  /** Set where the sides have only what changed. It gives the other files that may define a CRD of these groups. */
  unchanged?: (groups: ReadonlySet<string>) => SideFile[];
  /** Files outside the run that are gone, from which a CRD that seems new may have moved. */
  goneElsewhere?: () => SideFile[];
  installations?: readonly Installation[];
}

/** A CRD in a file, or in what a project installs. */
interface Copy {
  crd: SourceCrd;
  name: string;
  holder: Pick<SideFile, 'key' | 'path'>;
  /** Set where its whole project is new or gone. */
  isOfLoneProject?: boolean;
}

const PATCH = 'this kustomize patch for a CRD changed, and no kustomization that could be built applies it';

/** Pairs the CRDs of two sides by name, and compares them. */
export function compareSides(
  before: SideFile[],
  after: SideFile[],
  settings: Settings,
  options: PairingOptions = {},
): Verdicts {
  const comparison = new SideComparison(settings, options);
  const oldFiles = new Map(before.map((file) => [file.key, file]));
  const newFiles = new Map(after.map((file) => [file.key, file]));
  // File by file first, so that only the CRDs that moved are held in memory.
  for (const key of new Set([...newFiles.keys(), ...oldFiles.keys()]))
    comparison.compareFiles(oldFiles.get(key), newFiles.get(key));
  comparison.compareProjects();
  comparison.compareMoved(before);
  comparison.addToFiles();
  comparison.checkNames();
  return comparison.verdicts;
}

class SideComparison {
  readonly verdicts = new Verdicts();
  private readonly gone: Copy[] = [];
  private readonly added: Copy[] = [];
  private readonly holders = new NameHolders();
  private readonly names = new Set<string>();
  private readonly claiming: { copy: Copy; claims: ReturnType<typeof newClaims> }[] = [];
  private readonly installations: readonly Installation[];
  /** Many overlays give one CRD the same changes. */
  private readonly built = new Set<string>();

  constructor(
    private readonly settings: Settings,
    private readonly options: PairingOptions,
  ) {
    this.installations = options.installations ?? [];
  }

  compareFiles(before: SideFile | undefined, after: SideFile | undefined): void {
    const isSameFile = before?.fingerprint !== undefined && before.fingerprint === after?.fingerprint;
    const was = this.read(before, 0, isSameFile);
    const is = this.read(after, 1, isSameFile);
    const patch = is.hasPatch ? after : was.hasPatch && before;
    if (patch) this.verdicts.add(patch.path, [finding('patch-not-verified', PATCH)]);

    // What other values make of the same template, Helm has shown.
    if (!isSameFile && before?.template === after?.template && was.isRendered && is.isRendered) return;

    const [onlyOld] = was.crds;
    const [onlyNew] = is.crds;
    if (this.options.pairsAnyName && onlyOld && onlyNew && was.crds.length === 1 && is.crds.length === 1)
      return this.compare(onlyOld, onlyNew);
    const { gone, added } = pairByName(was.crds, is.crds, (original, copy) => this.compare(original, copy));
    // A CRD that seems to be missing may be in the part that could not be read, which has its own error.
    if (!is.isIncomplete) this.gone.push(...gone);
    if (!was.isIncomplete) this.added.push(...added);
  }

  compareProjects(): void {
    for (const { path, crds, findings } of this.installations.filter(({ addsToFiles }) => !addsToFiles)) {
      const isOfLoneProject = crds.includes(undefined);
      const [was = [], is = []] = crds.map((some) =>
        some?.map((crd) => ({ crd, name: nameOfCrd(crd), holder: { key: path, path }, isOfLoneProject })),
      );
      this.verdicts.hadCrds ||= was.length > 0;
      for (const copy of is) this.note(copy.crd);
      for (const each of findings) this.verdicts.add(each.path, [each.finding]);
      const { gone, added } = pairByName(was, is, (original, copy) => this.compareBuilt(original, copy));
      this.added.push(...added);
      // A CRD that a project stops installing is lost to its users, wherever else it may now be.
      if (isOfLoneProject) this.gone.push(...gone);
      else for (const copy of gone) this.reportMissing(copy, `${path} no longer holds it`);
    }
  }

  compareMoved(oldFiles: readonly SideFile[]): void {
    const nearest = (copy: Copy, others: readonly Copy[]): Copy | undefined =>
      maxBy(
        others.filter(({ name }) => name === copy.name),
        (other) => likeness(copy.holder.key, other.holder.key),
      );
    const paired = new Set<Copy>();
    for (const copy of this.gone) {
      const moved = nearest(copy, this.added);
      if (moved) this.compare(copy, moved);
      else if (!copy.isOfLoneProject || !this.isStillDefined(copy))
        this.reportMissing(copy, 'the second side has no such CRD');
      if (moved) paired.add(moved);
    }

    const others = this.added.filter((copy) => !paired.has(copy));
    if (others.length === 0) return;
    const copiesIn = (files: readonly SideFile[]): Copy[] =>
      files.flatMap((file) =>
        copiesOf(file, file.read().crds).filter((copy) => others.some(({ name }) => name === copy.name)),
      );
    const moved = [...this.gone, ...copiesIn(this.options.goneElsewhere?.() ?? [])];
    const earlier = copiesIn([...this.unchanged(others), ...oldFiles]);
    for (const copy of others) {
      // A further copy in one folder may be the one that is applied last. One in another folder has its own users.
      const beside = earlier.findLast(
        ({ name, holder }) =>
          !copy.isOfLoneProject && name === copy.name && dirname(holder.key) === dirname(copy.holder.key),
      );
      const original = beside ?? nearest(copy, moved);
      if (original) this.compare(original, copy);
      else this.addNew(copy, copy.isOfLoneProject === true && earlier.some(({ name }) => name === copy.name));
    }
  }

  /** What charts do with their own values, as far as their templates have not shown it. */
  addToFiles(): void {
    for (const { path, crds, findings } of this.installations.filter(({ addsToFiles }) => addsToFiles)) {
      const [was = [], is = []] = crds.map((some) =>
        some?.map((crd) => ({ crd, name: nameOfCrd(crd), holder: { key: path, path } })),
      );
      this.verdicts.hadCrds ||= was.length + findings.length > 0;
      const { added } = pairByName(was, is, (original, copy) => {
        if (jsonOf(original) !== jsonOf(copy))
          this.verdicts.addUnlessKnown(path, copy.name, compareSourceCrds(original.crd, copy.crd, this.settings));
      });
      for (const copy of added) this.verdicts.addUnlessKnown(path, copy.name, validateNewCrd(copy.crd, this.settings));
      for (const each of findings) this.verdicts.replaceAlike(each.path, each.finding);
    }
  }

  checkNames(): void {
    for (const file of this.unchanged(this.claiming.map(({ copy }) => copy)))
      for (const crd of file.read().crds) this.note(crd);
    for (const { copy, claims } of this.claiming) {
      const [variant] = copy.crd.variants;
      if (variant) this.verdicts.add(copy.holder.path, this.holders.clashesOf(variant, claims));
    }
  }

  private unchanged(copies: readonly Copy[]): SideFile[] {
    const groups = new Set(copies.map(({ crd }) => stringAt(crd.variants[0]?.json, 'spec', 'group')));
    return groups.size > 0 ? (this.options.unchanged?.(groups) ?? []) : [];
  }

  private isStillDefined(copy: Copy): boolean {
    return (
      this.names.has(copy.name) ||
      this.unchanged([copy]).some((file) => file.read().crds.some((crd) => nameOfCrd(crd) === copy.name))
    );
  }

  private reportMissing({ name, holder, crd }: Copy, cause: string): void {
    const message = `all objects of ${name} are lost if it is deleted: ${cause}`;
    const { file = holder.path } = crd.variants[0]?.positionOf([]) ?? {};
    this.verdicts.add(file, [
      finding('crd-missing', message, { crd: name, impact: 'breaking', change: 'CRD: removed' }),
    ]);
  }

  private compareBuilt(before: Copy, after: Copy): void {
    if (this.options.unchanged && jsonOf(before) === jsonOf(after)) return this.verdicts.addEqual(after.name);
    const specs = [before, after].map(({ crd }) =>
      canonicalJson([crd.variants[0]?.json.apiVersion, crd.variants[0]?.json.spec]),
    );
    const identity = `${after.name} ${specs.join()}`;
    const differsInSpec = specs[0] !== specs[1];
    if (differsInSpec && this.built.has(identity)) return;
    this.built.add(identity);
    this.compare(before, after);
  }

  private compare(before: Copy, after: Copy): void {
    for (const sort of before.crd.variants.flatMap(({ json }) => sortsServedBy(json))) this.verdicts.sorts.add(sort);
    this.verdicts.addComparison(
      after.crd.variants[0]?.positionOf([])?.file ?? after.holder.path,
      after.name,
      compareSourceCrds(before.crd, after.crd, this.settings),
    );
    this.noteClaims(after, before);
  }

  /** A new overlay of a CRD that was there is no news, and has no users yet. */
  private addNew(copy: Copy, isOverlay: boolean): void {
    const findings = validateNewCrd(copy.crd, { ...this.settings, breaking: this.settings.breaking && !isOverlay });
    this.verdicts.addVerdict(copy.crd.variants[0]?.positionOf([])?.file ?? copy.holder.path, findings);
    if (!isOverlay) this.noteClaims(copy, undefined);
  }

  private noteClaims(copy: Copy, before: Copy | undefined): void {
    const claims = newClaims(copy.crd.variants[0]?.json ?? {}, before?.crd.variants[0]?.json);
    if (claims.length > 0) this.claiming.push({ copy, claims });
  }

  private note(crd: SourceCrd): void {
    this.names.add(nameOfCrd(crd));
    this.holders.add(crd.variants[0]?.json ?? {});
  }

  private read(
    file: SideFile | undefined,
    side: 0 | 1,
    isSameFile: boolean,
  ): { crds: Copy[]; isIncomplete: boolean; hasPatch: boolean; isRendered: boolean } {
    if (!file) return { crds: [], isIncomplete: false, hasPatch: false, isRendered: false };
    const content = file.read();
    this.verdicts.hadCrds ||= side === 0 && content.crds.length > 0;
    if (side === 1) for (const crd of content.crds) this.note(crd);
    const { place = '' } = file;
    const builders = this.installations.filter(({ covered }) => covered[side].has(place));
    const isBuilt = (crd: SourceCrd): boolean =>
      !crd.isEmbedded && builders.some(({ covered }) => covered[side].get(place)?.has(nameOfCrd(crd)));

    // What cannot be compared has not changed, if the file has not. A file that cannot be read at all still fails.
    const isRendered = builders.some(({ addsToFiles }) => addsToFiles);
    const isExcused = isSameFile || isRendered;
    const change = changeOfContent(file.path, file.fingerprint ?? '');
    const unread = content.unread
      .filter(({ code }) => !isExcused || explanationOf(code)?.isFailure)
      .map((each) => ({ change, ...each }));
    this.verdicts.add(file.path, unread);
    return {
      crds: copiesOf(
        file,
        content.crds.filter((crd) => !isBuilt(crd)),
      ),
      isIncomplete:
        (!isSameFile && isExcused && content.unread.length > 0) || hasErrors(forReport(unread, this.settings.allow)),
      hasPatch: content.hasPatch === true && !isSameFile && builders.length === 0,
      isRendered,
    };
  }
}

function copiesOf(holder: SideFile, crds: readonly SourceCrd[]): Copy[] {
  return crds.map((crd) => ({ crd, name: nameOfCrd(crd), holder }));
}

function jsonOf({ crd }: Copy): string {
  return canonicalJson(crd.variants[0]?.json);
}

/** How many folders two paths share, at any depth. */
function likeness(a: string, b: string): number {
  const steps = new Set(a.split('/'));
  return b.split('/').filter((step) => steps.has(step)).length;
}

/** Copies of one name pair up in order. The last copy wins when they are applied, so the last two always do. */
function pairByName(
  before: Copy[],
  after: Copy[],
  compare: (original: Copy, copy: Copy) => void,
): { gone: Copy[]; added: Copy[] } {
  const oldCopies = groupBy(before, ({ name }) => `CRD ${name}`);
  const newCopies = groupBy(after, ({ name }) => `CRD ${name}`);
  for (const [key, copies] of Object.entries(newCopies)) {
    const originals = oldCopies[key] ?? [];
    for (const [index, copy] of copies.entries()) {
      const isLast = index === copies.length - 1;
      const original = (isLast ? undefined : originals[index]) ?? originals.at(-1);
      if (original) compare(original, copy);
    }
  }
  return {
    gone: before.filter(({ name }) => !newCopies[`CRD ${name}`]),
    added: after.filter(({ name }) => !oldCopies[`CRD ${name}`]),
  };
}
