import { hash } from 'node:crypto';
import { sep } from 'node:path';
import { canonicalJson, isSameJson, type JsonObject } from '../../json.js';
import type { Sides } from '../../load/changes/side-files.js';
import type { Settings } from '../../migrate/settings.js';
import { REMOVAL } from '../../report/allowance.js';
import type { Collector, PlacedFinding } from '../../report/collector.js';
import { finding, type Finding } from '../../report/finding.js';
import { sortsServedBy } from '../../verify/index.js';
import { NameHolders, newClaims } from '../name-clashes.js';
import { compareSourceCrds, validateNewCrd } from './compare-crds.js';
import { pairCrds, unchangedFiles, type Copy, type Pairing } from './pair-crds.js';

/** What a comparison has looked at. Its findings are in the collector. */
export interface Compared {
  /** The names of the CRDs that were compared with an earlier form. */
  names: Set<string>;
  /** The sorts of object that those serve. */
  sorts: Set<string>;
  /** Whether the first side has any CRD, and whether the second has. */
  hasCrds: [boolean, boolean];
  /** Whether a file that it passed over has one. */
  hasUnchangedCrd: () => boolean;
  /** The CRDs that leave a Helm release, and stay only if the installed one has the annotation. */
  kept: Set<string>;
}

/** Compares each CRD of the second side with the one whose place it takes. */
export function compareSides(sides: Sides, settings: Settings, collector: Collector): Compared {
  const comparison = new Comparison(sides, settings, collector);
  for (const pairing of pairCrds(sides, settings.allow)) comparison.take(pairing);
  comparison.checkNames();
  return comparison.compared;
}

class Comparison {
  readonly compared: Compared = {
    names: new Set(),
    sorts: new Set(),
    hasCrds: [false, false],
    hasUnchangedCrd: () => this.sides.holdsCrd?.() === true,
    kept: new Set(),
  };
  private readonly holders = new NameHolders();
  private readonly claiming: { copy: Copy; claims: ReturnType<typeof newClaims> }[] = [];
  /** Many overlays give one CRD the same changes. */
  private readonly builtPairs = new Set<string>();
  /** What has been said anywhere, and what a project has said in each file. */
  private readonly said = new Set<string>();
  private readonly removed = new Set<string>();
  private readonly saidByProjects = new Set<string>();

  constructor(
    private readonly sides: Sides,
    private readonly settings: Settings,
    private readonly collector: Collector,
  ) {
    for (const name of (sides.installations ?? []).flatMap(({ kept = [] }) => kept)) this.compared.kept.add(name);
    // What a project says of a change names its cause, which the file by itself cannot.
    for (const { path, finding: own } of (sides.installations ?? []).flatMap(({ findings }) => findings)) {
      collector.add(path, [own]);
      this.saidByProjects.add(path + subjectOf(own));
      this.compared.hasCrds[0] ||= own.severity === 'error';
    }
  }

  take(pairing: Pairing): void {
    switch (pairing.kind) {
      case 'seen':
        this.collector.account.read(pairing.path);
        this.collector.add(pairing.path, pairing.findings ?? []);
        this.compared.hasCrds[pairing.side] ||= pairing.crds.length > 0;
        if (pairing.side === 1) for (const crd of pairing.crds) this.holders.add(crd.variants[0]?.json ?? {});
        return;
      case 'missing':
        return this.reportMissing(pairing);
      case 'added':
        return pairing.origin === 'chart'
          ? this.addNews(pairing.after, validateNewCrd(pairing.after.crd, this.settings))
          : this.validate(pairing.after, pairing.isOverlay === true);
      case 'paired':
        if (pairing.origin === 'chart') return this.compareRendered(pairing.before, pairing.after);
        if (pairing.origin === 'kustomization') return this.compareBuilt(pairing.before, pairing.after);
        return this.compare(pairing.before, pairing.after);
    }
  }

  checkNames(): void {
    for (const file of unchangedFiles(
      this.sides,
      this.claiming.map(({ copy }) => copy),
    ))
      for (const crd of file.read().crds) this.holders.add(crd.variants[0]?.json ?? {});
    for (const { copy, claims } of this.claiming) {
      const [variant] = copy.crd.variants;
      if (variant) this.collector.add(copy.holder.path, this.holders.clashesOf(variant, claims));
    }
  }

  private compare(before: Copy, after: Copy): void {
    this.noteCompared(before, after);
    this.addVerdict(fileOf(after), compareSourceCrds(before.crd, after.crd, this.settings));
    this.noteClaims(after, before);
  }

  private compareBuilt(before: Copy, after: Copy): void {
    if (this.sides.unchanged && isSameJson(jsonOf(before), jsonOf(after))) return this.noteCompared(before, after);
    const specs = [before, after]
      .map(jsonOf)
      .map(({ apiVersion, spec }) => hash('sha1', canonicalJson([apiVersion, spec])));
    const identity = `${after.name} ${specs.join()}`;
    if (specs[0] !== specs[1] && this.builtPairs.has(identity)) return;
    this.builtPairs.add(identity);
    this.compare(before, after);
  }

  private compareRendered(before: Copy, after: Copy): void {
    if (isSameJson(jsonOf(before), jsonOf(after))) return;
    this.addNews(after, compareSourceCrds(before.crd, after.crd, this.settings));
    this.noteCompared(before, after);
  }

  /** What a chart does with its own values, as far as its templates have not shown it. */
  private addNews({ name, holder }: Copy, findings: readonly PlacedFinding[]): void {
    if (!this.compared.names.has(name)) this.collector.addVerdict(holder.path, []);
    const news = findings.filter((each) => !this.said.has(subjectOf(each)));
    for (const each of news) this.said.add(subjectOf(each));
    this.collector.add(holder.path, news);
  }

  /** A new overlay of a CRD that was there is no news, and has no users yet. */
  private validate(copy: Copy, isOverlay: boolean): void {
    this.addVerdict(
      fileOf(copy),
      validateNewCrd(copy.crd, { ...this.settings, breaking: this.settings.breaking && !isOverlay }),
    );
    if (!isOverlay) this.noteClaims(copy, undefined);
  }

  private reportMissing({ before: copy, cause, origin, isOneCopy }: Extract<Pairing, { kind: 'missing' }>): void {
    const message = `all custom resources of ${copy.name} are lost if it is deleted: ${cause}`;
    const missing = finding('crd-missing', message, { crd: copy.name, impact: 'breaking', change: REMOVAL });
    // One CRD that leaves several overlays is one removal.
    const isSaid =
      this.saidByProjects.has(fileOf(copy) + subjectOf(missing)) ||
      (origin === 'kustomization' && this.removed.has(copy.name));
    this.removed.add(copy.name);
    // An exception for one copy must not accept the removal of the last.
    const change = isOneCopy ? `${REMOVAL} from ${copy.holder.key.split(sep).slice(-2).join('/')}` : REMOVAL;
    if (!isSaid) this.collector.add(fileOf(copy), [{ ...missing, change }]);
  }

  private addVerdict(path: string, findings: readonly PlacedFinding[]): void {
    for (const each of findings) this.said.add(subjectOf(each));
    this.collector.addVerdict(path, findings);
  }

  private noteCompared(before: Copy, after: Copy): void {
    this.compared.names.add(after.name);
    for (const sort of before.crd.variants.flatMap(({ json }) => sortsServedBy(json))) this.compared.sorts.add(sort);
  }

  private noteClaims(copy: Copy, before: Copy | undefined): void {
    const claims = newClaims(jsonOf(copy), before && jsonOf(before));
    if (claims.length > 0) this.claiming.push({ copy, claims });
  }
}

function jsonOf({ crd }: Copy): JsonObject {
  return crd.variants[0]?.json ?? {};
}

function fileOf({ crd, holder }: Copy): string {
  return crd.variants[0]?.positionOf([])?.file ?? holder.path;
}

function subjectOf({ code, crd, version, field, change, message }: Finding): string {
  return JSON.stringify([code, crd, version, field, change ?? message]);
}
