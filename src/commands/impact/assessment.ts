import { dirname } from 'node:path';
import maxBy from 'lodash/maxBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { likeness } from '../../files/paths.js';
import { indexBy } from '../../index-by.js';
import { isSameJson, objectAt, stringAt, type JsonObject } from '../../json.js';
import { leavesFlagOn } from '../../kubernetes/crd/update.js';
import { nameOf, V1BETA1, type Crd } from '../../kubernetes/definition.js';
import { substitute } from '../../kubernetes/objects/substitutions.js';
import type { Releases } from '../../kubernetes/server.js';
import type { LoadedCrd } from '../../load/input.js';
import { Collector } from '../../report/collector.js';
import { finding, observe, type Finding, type Observation } from '../../report/finding.js';
import type { Fate } from '../../report/results.js';
import type { Item } from '../../sources/manifest/objects.js';
import { judgeAdmission } from '../../verify/index.js';
import { findingsOn } from '../crd-findings.js';
import { NameHolders, newClaims } from '../name-clashes.js';
import { findingsOnObject, onEachRelease } from '../objects/answers.js';
import { decodeAll, placeOfCrd, type KnownCrd } from '../objects/crd-index.js';
import { dependsOnWebhook, judgeFate, type StoredObject, type Upgrade } from './fate.js';
import { describeChangedDefaults, describeUnknownManagers, describeUnknownValues } from './undecided.js';

/** The gravest first. */
const FATES: [Fate, code: Finding['code']][] = [
  ['losesData', 'object-loses-data'],
  ['notServed', 'object-not-served'],
  ['cannotBeEdited', 'object-stuck'],
  ['cannotBeCreated', 'object-not-creatable'],
  ['undecided', 'not-provable'],
  ['undecided', 'default-may-change'],
  ['undecided', 'limit-exceeded'],
  ['undecided', 'unknown-kind'],
  ['getsDefaults', 'object-defaulted'],
  ['invalidAlready', 'object-invalid-already'],
];

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** One form in which a CRD is applied. */
interface Applied extends Upgrade {
  source: KnownCrd;
  /** Set once the user has been told that a webhook decides. */
  isSaid?: true;
}

/** What applying some CRDs does to a cluster: to the CRDs that it has, and then to each object that is added. */
export class Assessment {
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
  unknownValues = 0;
  private readonly upgrades = new Map<string, Applied[]>();

  constructor(
    private readonly releases: Releases,
    private readonly collector: Collector,
  ) {}

  /** `others` are the cluster's further CRDs, as far as their names go. */
  addCrds(live: readonly KnownCrd[], found: readonly LoadedCrd[], others: readonly JsonObject[] = []): void {
    const liveByName = indexBy(live, ({ crd }) => [crd.name]);
    // Where the cluster's CRDs are given in several forms, as by overlays, each is followed by the one in the same place.
    const liveFor = ({ json, input }: LoadedCrd): Crd | undefined =>
      maxBy(liveByName.get(nameOf(json))?.toReversed(), (copy) =>
        likeness(dirname(copy.input.real), dirname(input.real)),
      )?.crd;
    const holders = new NameHolders();
    const all = [...others, ...[...live, ...found].map(({ json }) => json)];
    for (const json of new Map(all.map((each) => [nameOf(each), each])).values()) holders.add(json);

    for (const each of found) {
      const before = liveFor(each);
      this.collector.addVerdict(each.input.path, [
        ...findingsOn(each, () => judgeAdmission(each.json, this.releases, before)),
        ...(before ? [] : [describeNotInstalled(each)]),
        ...holders.clashesOf(each, newClaims(each.json, before?.json)),
      ]);
    }
    // Of two copies in one directory, the last is applied last. One in another directory may be applied in its place.
    const applied = uniqBy(
      found.toReversed(),
      ({ json, input }) => `${dirname(input.real)} ${nameOf(json)}`,
    ).toReversed();
    // Admission has named what cannot be decoded.
    for (const source of decodeAll(applied)) {
      const before = liveFor(source);
      if (before) this.addUpgrade(before, source);
    }
  }

  private addUpgrade(live: Crd, source: KnownCrd): void {
    const others = this.upgrades.get(live.name) ?? [];
    if (
      others.some(
        (other) =>
          isSameJson(other.live.json.spec, live.json.spec) && isSameJson(other.source.json.spec, source.json.spec),
      )
    )
      return;
    const staysOn = leavesFlagOn(live, source.crd) && !wasAppliedWithFlag(live.json);
    this.upgrades.set(live.name, [...others, { live, next: { ...source.crd, keepsUnknownFields: staysOn }, source }]);
    const message = `nothing is pruned yet, since the cluster keeps preserveUnknownFields: true; to see what pruning would drop, set it to false`;
    if (staysOn)
      this.collector.add(
        source.input.path,
        findingsOn(source, () => [observe('pruning-off', ['spec'], message, { severity: 'note' })]),
      );
  }

  isUpgraded(crd: Crd): boolean {
    return this.upgrades.has(crd.name);
  }

  addObject(path: string, item: Item, crd: Crd, how: Omit<StoredObject, 'object'>): void {
    const { readIn, usedIn } = how;
    const upgrades = this.upgrades.get(crd.name);
    if (!upgrades) return void this.untouched.set(crd.name, (this.untouched.get(crd.name) ?? 0) + 1);
    const { object, unknown } = substitute(item.object, readIn.schema);
    this.unknownValues += unknown.length;
    const judge = (upgrade: Applied): Observation[] => {
      const stored = {
        ...how,
        object,
        readIn: upgrade.live.versions.find(({ name }) => name === readIn.name) ?? readIn,
      };
      const found = [
        ...onEachRelease(this.releases, (server) => judgeFate(server, upgrade, stored)),
        ...describeUnknownValues(upgrade, stored, unknown),
        ...describeUnknownManagers(upgrade, stored),
        ...describeChangedDefaults(upgrade, stored),
      ];
      const suffix = upgrades.length > 1 && found.length > 0 ? ` (by the CRD at ${placeOfCrd(upgrade.source)})` : '';
      return found.map((each) => ({ ...each, message: each.message + suffix }));
    };
    const leftToWebhook = upgrades.filter((upgrade) => this.isLeftToWebhook(upgrade, [readIn.name, usedIn]));
    this.addFindings(
      path,
      findingsOnObject(item, () => upgrades.flatMap(judge), crd.name),
      leftToWebhook.length > 0,
    );
  }

  addFindings(path: string, findings: readonly Finding[], isUndecided = false): void {
    const isHarmed = findings.some(({ severity }) => severity === 'error');
    const [fate = 'unaffected'] = FATES.find(([, code]) => findings.some((each) => each.code === code)) ?? [];
    this.fates[isUndecided && !isHarmed ? 'undecided' : fate]++;
    this.collector.addVerdict(path, findings);
  }

  /** Says so once for a CRD. No webhook is called for an object that is used in the version that it stays stored in. */
  private isLeftToWebhook(upgrade: Applied, versions: readonly string[]): boolean {
    const { live, next, source } = upgrade;
    const storedIn = [live, next].flatMap((crd) =>
      crd.versions.filter(({ storage }) => storage).map(({ name }) => name),
    );
    if (!dependsOnWebhook(upgrade) || new Set([...versions, ...storedIn]).size === 1) return false;
    const message = `a conversion webhook decides what becomes of the custom resources of ${live.name} in other versions than their own`;
    if (!upgrade.isSaid)
      this.collector.add(
        source.input.path,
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

function describeNotInstalled({ json, positionOf }: LoadedCrd): Finding {
  const crd = nameOf(json);
  return finding('crd-added', `${crd} is not installed, so it has no custom resources to check`, {
    crd,
    ...positionOf([]),
  });
}
