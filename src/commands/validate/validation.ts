import { objectAt, stringAt, toField, type JsonObject } from '../../json.js';
import { nameOf, type Crd, type Version } from '../../kubernetes/definition.js';
import { handle } from '../../kubernetes/objects/handle.js';
import { asStored, versionOf } from '../../kubernetes/objects/storage.js';
import { unknownFields } from '../../kubernetes/objects/unknown-fields.js';
import type { Releases } from '../../kubernetes/server.js';
import { finding, type Observation } from '../../report/finding.js';
import { describeUnavailable } from '../../verify/index.js';
import { judgeAdmission } from '../objects/admission.js';
import { atField, describeViolation, findingsOnObject, onEachRelease } from '../objects/answers.js';
import { FileFindings } from '../objects/file-findings.js';
import {
  CrdIndex,
  decodeAll,
  didYouMean,
  findingsOn,
  isCrd,
  isPatchIn,
  readCrds,
  type KnownCrd,
} from '../objects/known-crds.js';
import { itemsIn, templateIn, type Item, type Manifest } from '../objects/manifests.js';

/** What a git revision had. */
export interface Earlier {
  /** The object of that name, where it was there. */
  find(object: JsonObject, manifest: Manifest): JsonObject | undefined;
  crdOf(known: KnownCrd): Crd | undefined;
}

const NOTHING_CHECKED = 'no object was checked: the CRD of none is known; give it with --crds';
const NOT_RENDERED = 'objects in templates were skipped; pipe `helm template` into `crd-migrate validate -` for those';

/** Judges the CRDs and custom resources of some manifests. */
export class Validation {
  readonly findings = new FileFindings();
  readonly counts = { crds: 0, objects: 0, skipped: 0 };
  /** Those of the manifests that could be decoded. */
  readonly crds: KnownCrd[];
  /** Those that were given only to judge by. */
  readonly references: KnownCrd[];
  private readonly index: CrdIndex;

  constructor(
    manifests: readonly Manifest[],
    references: readonly Manifest[],
    private readonly releases: Releases,
    private readonly earlier?: Earlier,
  ) {
    const { add, addVerdict } = this.findings;
    const found = readCrds(manifests, add);
    // Admission names what cannot be decoded.
    this.crds = decodeAll(found, () => undefined);
    this.references = decodeAll(readCrds(references, add), add);
    this.counts.crds = found.length;
    const byJson = new Map(this.crds.map((known) => [known.json, known]));
    for (const each of found) {
      const known = byJson.get(each.json);
      addVerdict(
        each.manifest,
        findingsOn(each, () => judgeAdmission(each, releases, known && earlier?.crdOf(known))),
      );
    }

    for (const each of this.references) {
      const lacking = (): Observation[] =>
        describeUnavailable(each.crd, releases).map((one) => ({ ...one, severity: 'warning' }));
      add(each.manifest, findingsOn(each, lacking));
    }

    const own = new Set(this.crds.map(({ crd }) => crd.name));
    this.index = new CrdIndex([...this.references.filter(({ crd }) => !own.has(crd.name)), ...this.crds]);
    for (const manifest of manifests) this.judgeManifest(manifest);
    const { crds, objects, skipped } = this.counts;
    if (crds + objects === 0 && skipped > 0) add({ path: '' }, [finding('no-object-checked', NOTHING_CHECKED)]);
  }

  private judgeManifest(manifest: Manifest): void {
    const content = manifest.read();
    if (templateIn(manifest, content) !== undefined) {
      this.counts.skipped += Number(!manifest.mayHoldCrd);
      return this.findings.add(manifest, manifest.mayHoldCrd ? [] : [finding('not-rendered', NOT_RENDERED)]);
    }
    // A folder has other YAML too, and templates of all sorts. A fault matters in what may be an object of ours.
    const mayBeOurs = manifest.isNamed || !('text' in content) || this.index.isMentionedIn(content.text);
    for (const item of itemsIn(content)) {
      if (!('code' in item)) this.judgeItem(item, manifest);
      else if (mayBeOurs) this.findings.add(manifest, [item]);
      else this.counts.skipped += Number(item.severity === 'error');
    }
  }

  private judgeItem(item: Item, manifest: Manifest): void {
    const { object } = item;
    if (isCrd(object)) {
      this.counts.skipped += Number(isPatchIn(manifest, object));
      return;
    }
    const found = this.index.lookUp(object, manifest);
    if (found.known) {
      const { known, version } = found;
      const judge = (): Observation[] => this.judgeObject(object, known, version, manifest);
      this.counts.objects++;
      return this.findings.addVerdict(manifest, findingsOnObject(item, judge, known.crd.name));
    }
    const miss = found.miss ?? (manifest.isNamed ? describeMissingType(object) : undefined);
    this.counts[miss?.severity === 'error' ? 'objects' : 'skipped']++;
    if (miss)
      this.findings.add(
        manifest,
        findingsOnObject(item, () => [miss]),
      );
  }

  private judgeObject(body: JsonObject, known: KnownCrd, version: Version, manifest: Manifest): Observation[] {
    const { crd } = known;
    const stored = this.storedAs(body, known, manifest);
    const request = { verb: stored ? 'update' : 'create', version: version.name, body, findsEveryFault: true } as const;
    const ofFields = unknownFields(crd, version, body).map(({ path, known: names }) => {
      const hint = didYouMean(String(path.at(-1)), names);
      return atField('unknown-field', path, `${toField(path)} is no field of ${crd.names.kind}${hint}`);
    });
    const ofValues = onEachRelease(this.releases, (server) => {
      const { violations = [], undecided = [] } = handle(server, crd, stored, request);
      const lead = stored ? 'as an update, ' : '';
      return [
        ...violations.map((violation) => describeViolation('invalid-object', violation, lead)),
        ...[...new Set(undecided)].map((what) => atField('not-provable', [], `undecided: ${what} cannot be evaluated`)),
      ];
    });
    return [...ofFields, ...ofValues];
  }

  /** What the cluster holds, if the earlier object was applied under the earlier CRD. */
  private storedAs(object: JsonObject, known: KnownCrd, manifest: Manifest): JsonObject | undefined {
    const old = nameOf(object) === '' ? undefined : this.earlier?.find(object, manifest);
    if (!old) return undefined;
    const crd = this.earlier?.crdOf(known) ?? known.crd;
    const version = versionOf(crd, old);
    if (!version) return undefined;
    // A manifest's status is never stored beside the subresource.
    const { status: _status, ...rest } = old;
    return asStored(crd, version, version.hasStatus ? rest : old);
  }
}

/** kubectl sends nothing that lacks these. */
function describeMissingType(object: JsonObject): Observation | undefined {
  const missing = ['apiVersion', 'kind'].filter((key) => stringAt(object, key) === '');
  if (missing.length === 0) return undefined;
  const slip = Object.keys(objectAt(object)).find((key) => didYouMean(key, missing) !== '');
  const hint = slip === undefined ? '' : ` in place of ${slip}`;
  return atField('invalid-object', slip === undefined ? [] : [slip], `it must have ${missing.join(' and ')}${hint}`);
}
