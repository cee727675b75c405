import isEmpty from 'lodash/isEmpty.js';
import memoize from 'lodash/memoize.js';
import { isSameJson, objectAt, stringAt, toField, type JsonObject } from '../../json.js';
import { isCustomResource, mentionsCustomResource, qualifiedKindOf } from '../../kubernetes/api-groups.js';
import { nameOf, type Crd, type Version } from '../../kubernetes/definition.js';
import { handle } from '../../kubernetes/objects/handle.js';
import { asStored, versionOf } from '../../kubernetes/objects/storage.js';
import { substitute } from '../../kubernetes/objects/substitutions.js';
import { unknownFields } from '../../kubernetes/objects/unknown-fields.js';
import type { Releases } from '../../kubernetes/server.js';
import type { Input, LoadedCrd, LoadedObject } from '../../load/input.js';
import type { Loaded } from '../../load/load.js';
import type { Collector } from '../../report/collector.js';
import { finding, hasErrors, type Observation } from '../../report/finding.js';
import type { PathsResult } from '../../report/results.js';
import { describeUnavailable, judgeAdmission } from '../../verify/index.js';
import { findingsOn } from '../crd-findings.js';
import { atField, describeViolation, findingsOnObject, onEachRelease } from '../objects/answers.js';
import { CrdIndex, decodeAll, didYouMean, placeOfCrd, type KnownCrd } from '../objects/crd-index.js';
import { isDeployed, Skipped } from '../objects/skipped-kinds.js';
import { describeSize, warnOfNulls } from './transport.js';

/** What a git revision had. */
export interface Earlier {
  /** The object of that name, where it was there. If it has moved, and may have been any of several, all of those. */
  find(object: JsonObject, input: Input): JsonObject[];
  crdOf(known: KnownCrd): Crd | undefined;
}

export interface ValidationOptions {
  releases: Releases;
  collector: Collector;
  requireCrds?: boolean;
}

export type Counts = Required<Pick<PathsResult, 'validated' | 'skippedKinds' | 'unknownValues'>>;

const ONLY_BUILT_IN = 'no custom resource was checked: the paths have only built-in kinds';
const NO_CRD_KNOWN = 'no custom resource was checked: the CRD of none is known; give it with --crds';

/** Judges CRDs, and then the custom resources that they define. */
export class Validation {
  /** Those under the paths that could be decoded. */
  readonly crds: KnownCrd[];
  private readonly references: KnownCrd[];
  private readonly index: CrdIndex;
  private readonly skipped = new Skipped();
  private objects = 0;
  private unknownValues = 0;
  private earlier: Earlier | undefined;

  /** Says so once, where the copies of a CRD differ. It returns what to add to a finding. */
  private readonly noteCopy = memoize((known: KnownCrd, copies: readonly KnownCrd[]): string => {
    const other = copies.find(
      ({ json }) => !isSameJson(objectAt(json, 'spec').versions, objectAt(known.json, 'spec').versions),
    );
    if (!other) return '';
    const message = `custom resources were judged by this copy of ${known.crd.name}, and the one at ${placeOfCrd(other)} differs`;
    this.options.collector.add(known.input.path, [
      finding('crd-copies-differ', message, { crd: known.crd.name, ...known.positionOf([]) }),
    ]);
    return ` (by the CRD at ${placeOfCrd(known)})`;
  });

  /** `references` are given only to judge by. */
  constructor(
    private readonly found: readonly LoadedCrd[],
    references: readonly LoadedCrd[],
    private readonly options: ValidationOptions,
  ) {
    // Admission names what cannot be decoded.
    this.crds = decodeAll(found);
    this.references = decodeAll(references, options.collector);
    this.index = new CrdIndex([...this.references, ...this.crds], { preferred: new Set(this.references) });
  }

  readonly isRelevant = (text: string): boolean =>
    this.index.isMentionedIn(text) || (this.options.requireCrds === true && mentionsCustomResource(text));

  run(loaded: Loaded, earlier?: Earlier): Counts {
    const { collector } = this.options;
    this.earlier = earlier;
    this.judgeCrds();
    for (const item of loaded.objects(this.isRelevant)) this.judgeItem(item);

    const validated = {
      crds: new Set(this.found.map(({ json }) => nameOf(json))).size,
      objects: this.objects,
      skipped: this.skipped.total,
    };
    const skippedKinds = this.skipped.toKinds();
    if (validated.crds + validated.objects === 0 && validated.skipped > 0 && !hasErrors(collector.all))
      collector.add('', [
        finding('no-object-checked', isEmpty(skippedKinds.customResources) ? ONLY_BUILT_IN : NO_CRD_KNOWN),
      ]);
    return { validated, skippedKinds, unknownValues: this.unknownValues };
  }

  private judgeCrds(): void {
    const { collector, releases } = this.options;
    const decoded = new Map(this.crds.map((known) => [known.positionOf, known]));
    for (const each of this.found) {
      const known = decoded.get(each.positionOf);
      const live = known && this.earlier?.crdOf(known);
      collector.addVerdict(
        each.input.path,
        findingsOn(each, () => judgeAdmission(each.json, releases, live, known?.original)),
      );
    }
    for (const each of this.references) {
      const lacking = (): Observation[] =>
        describeUnavailable(each.crd, releases).map((one) => ({ ...one, severity: 'warning' }));
      collector.add(each.input.path, findingsOn(each, lacking));
    }
  }

  private judgeItem(item: LoadedObject): void {
    const { object, input } = item;
    const { collector } = this.options;
    const found = this.index.lookUp(object, input);
    if (found.known) {
      const { known, version, copies } = found;
      const suffix = copies.length > 1 ? this.noteCopy(known, copies) : '';
      const judge = (): Observation[] =>
        this.judgeObject(item, known, version).map((each) => ({ ...each, message: each.message + suffix }));
      this.objects++;
      return collector.addVerdict(input.path, findingsOnObject(item, judge, known.crd.name));
    }
    const miss =
      this.describeRequired(item, found.miss) ??
      (input.isNamed && !item.isEmbedded ? describeMissingType(object) : undefined);
    if (found.miss?.severity === 'error') this.objects++;
    else if (miss?.severity !== 'error') this.skipped.add(item);
    if (miss)
      collector.add(
        input.path,
        findingsOnObject(item, () => [miss]),
      );
  }

  private describeRequired(item: LoadedObject, miss: Observation | undefined): Observation | undefined {
    if (!this.options.requireCrds || !isDeployed(item) || !isCustomResource(item.object)) return miss;
    const message = miss?.message ?? `no CRD is known for ${qualifiedKindOf(item.object)}; give it with --crds`;
    return { ...finding('unknown-kind', message), at: miss?.at ?? ['kind'] };
  }

  private judgeObject(item: LoadedObject, known: KnownCrd, version: Version): Observation[] {
    const { crd } = known;
    const { object: body, unknown } = substitute(item.object, version.schema);
    this.unknownValues += unknown.length;
    const earlier = this.storedAs(item, known);
    const ofFields = unknownFields(crd, version, body).map(({ path, known: names }) => {
      const hint = didYouMean(String(path.at(-1)), names);
      return atField('unknown-field', path, `${toField(path)} is no field of ${crd.names.kind}${hint}`);
    });
    const judgeRequest = (stored: JsonObject | undefined): Observation[] =>
      onEachRelease(this.options.releases, (server) => {
        const verb = stored ? 'update' : 'create';
        const request = { verb, version: version.name, body, findsEveryFault: true } as const;
        const { violations = [], undecided = [] } = handle(server, crd, stored, request);
        const lead = stored ? 'as an update, ' : '';
        return [
          ...violations.map((violation) => describeViolation('invalid-object', violation, lead)),
          ...[...new Set(undecided)].map((what) =>
            atField('not-provable', [], `undecided: ${what} cannot be evaluated`),
          ),
        ];
      });
    const ofValues = earlier.length > 0 ? earlier.flatMap(judgeRequest) : judgeRequest(undefined);
    const errors = [...ofFields, ...ofValues, ...describeSize(body)];
    return errors.length > 0 ? errors : warnOfNulls(this.options.releases.newest, crd, version, body);
  }

  /** What the cluster holds, if the earlier object was applied under the earlier CRD. */
  private storedAs({ object, input }: LoadedObject, known: KnownCrd): JsonObject[] {
    // Helm deletes a hook, and creates it again.
    const isHook =
      input.project?.kind === 'chart' && stringAt(object, 'metadata', 'annotations', 'helm.sh/hook') !== '';
    const isCreated = isHook || nameOf(object) === '';
    const manifests = isCreated ? [] : (this.earlier?.find(object, input) ?? []);
    return manifests.flatMap((manifest) => {
      const crd = this.earlier?.crdOf(known) ?? known.crd;
      const version = versionOf(crd, manifest);
      if (!version) return [];
      const old = substitute(manifest, version.schema).object;
      // A manifest's status is never stored beside the subresource.
      const { status: _status, ...rest } = old;
      return [asStored(crd, version, version.hasStatus ? rest : old)];
    });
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
