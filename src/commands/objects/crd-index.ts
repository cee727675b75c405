import { sep } from 'node:path';
import maxBy from 'lodash/maxBy.js';
import memoize from 'lodash/memoize.js';
import { closest } from '../../../transforms/plain/spelling.js';
import { indexBy } from '../../index-by.js';
import { stringAt, type JsonObject } from '../../json.js';
import { readOriginal, type Original } from '../../kubernetes/crd/original.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import type { Input, LoadedCrd } from '../../load/input.js';
import { Collector } from '../../report/collector.js';
import { finding, type Observation } from '../../report/finding.js';
import { describeProblem } from '../../verify/index.js';
import { findingsOn } from '../crd-findings.js';

/** A CRD that objects can be judged by. */
export interface KnownCrd extends LoadedCrd {
  crd: Crd;
  original: Original;
}

/** As the API server that has them understands them. With a collector, one that cannot be decoded is reported. */
export function decodeAll(all: readonly LoadedCrd[], collector?: Collector): KnownCrd[] {
  // Overlays that build a CRD alike share it.
  const decode = memoize(readOriginal);
  return all.flatMap((found) => {
    let known: KnownCrd[] = [];
    const findings = findingsOn(found, () => {
      const original = decode(found.json);
      const { crd, problems } = original;
      if (crd) known = [{ ...found, crd, original }];
      return crd || !collector
        ? []
        : problems.map((problem) => describeProblem(problem, 'no API server accepts this CRD'));
    });
    collector?.add(found.input.path, findings);
    return known;
  });
}

export type Lookup =
  | { known: KnownCrd; version: Version; copies: readonly KnownCrd[] }
  /** Without a finding, the object is none of our business. */
  | { known?: undefined; miss?: Observation };

/** Finds the CRD of an object. */
export class CrdIndex {
  private readonly byGroup: Map<string, KnownCrd[]>;

  /** The `preferred` win over other copies. With `takesUnserved`, an object may be of a version that is no longer served. */
  constructor(
    private readonly all: readonly KnownCrd[],
    private readonly options: { preferred?: ReadonlySet<KnownCrd>; takesUnserved?: boolean } = {},
  ) {
    this.byGroup = indexBy(all, ({ crd }) => [crd.group]);
  }

  /** Of several copies of a CRD, the one nearest to the object's file counts, and in one file the last. */
  lookUp(object: JsonObject, { real }: Pick<Input, 'real'>): Lookup {
    const kind = stringAt(object, 'kind');
    const [group = '', ...rest] = stringAt(object, 'apiVersion').split('/');
    const inGroup = this.byGroup.get(group);
    if (!inGroup) return { miss: this.describeOtherGroup(group, kind, rest.length > 0) };

    const copies = inGroup.filter(({ crd }) => crd.names.kind === kind);
    const known =
      copies.length > 1
        ? maxBy(this.bestOf(copies).toReversed(), ({ input }) => nearness(input.real, real))
        : copies[0];
    if (!known) {
      const kinds = inGroup.map(({ crd }) => crd.names.kind);
      return { miss: unknown('kind', `${group} has no kind "${kind}"${didYouMean(kind, kinds)}`) };
    }

    const name = rest.join('/');
    const versions = known.crd.versions.filter(({ served }) => served || this.options.takesUnserved);
    const version = versions.find((each) => each.name === name);
    if (version) return { known, version, copies };
    const names = versions.map((each) => each.name);
    const hint = didYouMean(name, names) || `; it has ${names.join(', ') || 'none'}`;
    return { miss: unknown('apiVersion', `${known.crd.name} serves no version "${name}"${hint}`) };
  }

  isMentionedIn(text: string): boolean {
    return [...this.byGroup.keys()].some((group) => text.includes(`${group}/`));
  }

  private bestOf(copies: readonly KnownCrd[]): readonly KnownCrd[] {
    const preferred = copies.filter((copy) => this.options.preferred?.has(copy));
    const some = preferred.length > 0 ? preferred : copies;
    const deployed = some.filter(({ isEmbedded, isSwitchedOff }) => !isEmbedded && !isSwitchedOff);
    return deployed.length > 0 ? deployed : some;
  }

  /** Another group may well have a kind of the same name. */
  private describeOtherGroup(group: string, kind: string, hasVersion: boolean): Observation | undefined {
    const groups = this.all.filter(({ crd }) => crd.names.kind === kind).map(({ crd }) => crd.group);
    if (groups.length === 0) return undefined;
    if (group === '') return unknown('apiVersion', `it has no apiVersion, which must start with ${groups[0]}/`);
    const hint = didYouMean(group, groups);
    if (hint) return { ...unknown('apiVersion', `no CRD has the group "${group}"${hint}`), severity: 'warning' };
    const lacksGroup = !hasVersion && !CORE_KINDS.test(kind);
    return lacksGroup ? unknown('apiVersion', `its apiVersion must start with ${groups[0]}/`) : undefined;
  }
}

const CORE_KINDS =
  /^(Binding|ConfigMap|Endpoints|Event|LimitRange|Namespace|Node|PersistentVolume(Claim)?|Pod(Template)?|ReplicationController|ResourceQuota|Secret|Service(Account)?)$/;

function unknown(key: string, message: string): Observation {
  return { ...finding('unknown-kind', message), at: [key] };
}

export function didYouMean(word: string, candidates: readonly string[]): string {
  const meant = closest(word, candidates);
  return meant === undefined ? '' : `; did you mean ${meant}?`;
}

function nearness(a: string, b: string): number {
  const [own, other] = [a.split(sep), b.split(sep)];
  const shared = own.findIndex((step, index) => step !== other[index]);
  return shared < 0 ? Infinity : shared - own.length / 1000;
}

/** "crds/widget.yaml:1" */
export function placeOfCrd({ input, positionOf }: LoadedCrd): string {
  const { file = input.path, line } = positionOf([]) ?? {};
  const place = line === undefined ? file : `${file}:${line}`;
  return input.project?.kind === 'kustomization' ? `${place}, as ${input.path} builds it` : place;
}
