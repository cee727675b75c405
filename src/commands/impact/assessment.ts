import { objectAt, stringAt, type JsonObject } from '../../json.js';
import { leavesFlagOn } from '../../kubernetes/crd/update.js';
import { nameOf, V1BETA1, type Crd, type Version } from '../../kubernetes/definition.js';
import type { Releases } from '../../kubernetes/server.js';
import { finding, observe, type Finding } from '../../report/finding.js';
import type { Fate } from '../../report/results.js';
import { NameHolders, newClaims } from '../name-clashes.js';
import { judgeAdmission } from '../objects/admission.js';
import { findingsOnObject, onEachRelease } from '../objects/answers.js';
import { FileFindings } from '../objects/file-findings.js';
import { decodeAll, findingsOn, type FoundCrd, type KnownCrd } from '../objects/known-crds.js';
import type { Item, Manifest } from '../objects/manifests.js';
import { dependsOnWebhook, judgeFate, type Upgrade } from './fate.js';

/** The gravest first. */
const FATES: [Fate, code: Finding['code']][] = [
  ['losesData', 'object-loses-data'],
  ['notServed', 'object-not-served'],
  ['cannotBeEdited', 'object-stuck'],
  ['cannotBeCreated', 'object-not-creatable'],
  ['undecided', 'not-provable'],
  ['undecided', 'limit-exceeded'],
  ['undecided', 'unknown-kind'],
  ['getsDefaults', 'object-defaulted'],
  ['invalidAlready', 'object-invalid-already'],
];

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const NOT_RENDERED =
  'a template has no one content; pipe `helm template --include-crds` into `crd-migrate impact`, as -';

/** What applying some CRDs does to a cluster: to the CRDs that it has, and then to each object that is added. */
export class Assessment {
  readonly findings = new FileFindings();
  readonly fates: Record<Fate, number> = {
    unaffected: 0,
    losesData: 0,
    notServed: 0,
    cannotBeEdited: 0,
    cannotBeCreated: 0,
    undecided: 0,
    getsDefaults: 0,
    invalidAlready: 0,
  };
  /** How many objects each CRD has that is not applied. */
  readonly untouched = new Map<string, number>();
  private readonly upgrades = new Map<string, Upgrade & { source: KnownCrd }>();

  constructor(private readonly releases: Releases) {}

  /** Of two copies of a CRD, the last is applied last. */
  addCrds(live: readonly KnownCrd[], found: readonly FoundCrd[]): void {
    const liveByName = new Map(live.map(({ crd }) => [crd.name, crd]));
    const holders = new NameHolders();
    for (const json of new Map([...live, ...found].map((each) => [nameOf(each.json), each.json])).values())
      holders.add(json);

    for (const each of found) {
      const before = liveByName.get(nameOf(each.json));
      this.findings.addVerdict(each.manifest, [
        ...(each.isTemplate ? [finding('not-compared', NOT_RENDERED, each.positionOf([]))] : []),
        ...findingsOn(each, () => judgeAdmission(each, this.releases, before)),
        ...holders.clashesOf(each, newClaims(each.json, before?.json)),
      ]);
    }
    // Admission has named what cannot be decoded.
    for (const source of decodeAll(found, () => undefined)) {
      const before = liveByName.get(source.crd.name);
      if (before) this.addUpgrade(before, source);
    }
  }

  private addUpgrade(live: Crd, source: KnownCrd): void {
    const staysOn = leavesFlagOn(live, source.crd) && !wasAppliedWithFlag(live.json);
    this.upgrades.set(live.name, { live, next: { ...source.crd, keepsUnknownFields: staysOn }, source });
    const message = `nothing is pruned yet, since the cluster keeps preserveUnknownFields: true; to see what pruning would drop, set it to false`;
    if (staysOn)
      this.findings.add(
        source.manifest,
        findingsOn(source, () => [observe('pruning-off', ['spec'], message, { severity: 'note' })]),
      );
  }

  isUpgraded(crd: Crd): boolean {
    return this.upgrades.has(crd.name);
  }

  addObject(manifest: Pick<Manifest, 'path'>, item: Item, crd: Crd, readIn: Version, usedIn = readIn.name): void {
    const upgrade = this.upgrades.get(crd.name);
    if (!upgrade) return void this.untouched.set(crd.name, (this.untouched.get(crd.name) ?? 0) + 1);
    const stored = { object: item.object, readIn, usedIn };
    const findings = findingsOnObject(
      item,
      () => onEachRelease(this.releases, (server) => judgeFate(server, upgrade, stored)),
      crd.name,
    );
    this.addFindings(manifest, findings, this.isLeftToWebhook(upgrade, [readIn.name, usedIn]));
  }

  addFindings(manifest: Pick<Manifest, 'path'>, findings: readonly Finding[], isUndecided = false): void {
    const isHarmed = findings.some(({ severity }) => severity === 'error');
    const [fate = 'unaffected'] = FATES.find(([, code]) => findings.some((each) => each.code === code)) ?? [];
    this.fates[isUndecided && !isHarmed ? 'undecided' : fate]++;
    this.findings.addVerdict(manifest, findings);
  }

  /** Says so once for a CRD. No webhook is called for an object that is used in the version that it stays stored in. */
  private isLeftToWebhook(
    upgrade: Upgrade & { source: KnownCrd; isSaid?: true },
    versions: readonly string[],
  ): boolean {
    const { live, next, source } = upgrade;
    const storedIn = [live, next].flatMap((crd) =>
      crd.versions.filter(({ storage }) => storage).map(({ name }) => name),
    );
    if (!dependsOnWebhook(upgrade) || new Set([...versions, ...storedIn]).size === 1) return false;
    const message = `a conversion webhook decides what becomes of the objects of ${live.name} in other versions than their own`;
    if (!upgrade.isSaid)
      this.findings.add(
        source.manifest,
        findingsOn(source, () => [observe('webhook-decides', ['spec', 'conversion'], message)]),
      );
    upgrade.isSaid = true;
    return true;
  }
}

/** Applying a manifest removes a field that the one before it had. */
function wasAppliedWithFlag(live: JsonObject): boolean {
  if (live.apiVersion === V1BETA1 && !live.status) return objectAt(live, 'spec').preserveUnknownFields === true;
  return stringAt(live, 'metadata', 'annotations', LAST_APPLIED).includes('"preserveUnknownFields":true');
}
