import { sep } from 'node:path';
import maxBy from 'lodash/maxBy.js';
import { closest } from '../../../transforms/plain/spelling.js';
import { indexBy } from '../../index-by.js';
import { stringAt, type JsonObject } from '../../json.js';
import { readOriginal } from '../../kubernetes/crd/original.js';
import { isPatch, nameOf, type Crd, type Version } from '../../kubernetes/definition.js';
import type { Variant } from '../../migrate/source.js';
import { withOwnValues } from '../../migrate/variants.js';
import { describeFailure } from '../../report/failure.js';
import { finding, locate, type Finding, type Observation } from '../../report/finding.js';
import { findCrds } from '../../sources/manifest/crd-places.js';
import { openSource } from '../../sources/open-source.js';
import { hasSignOfCrd } from '../../sources/text-kind.js';
import { describeProblem } from '../../verify/index.js';
import { itemsIn, templateIn, type Manifest } from './manifests.js';

/** A CRD in a manifest. Of a template, it is what the chart's own values give, as far as that is known. */
export interface FoundCrd extends Pick<Variant, 'json' | 'positionOf'> {
  manifest: Manifest;
  isTemplate: boolean;
}

/** One that objects can be judged by. */
export interface KnownCrd extends FoundCrd {
  crd: Crd;
}

export type Report = (manifest: Pick<Manifest, 'path'>, findings: readonly Finding[]) => void;

/** The document itself, even with a slip in its apiVersion or its kind. */
export function isCrd(object: JsonObject): boolean {
  return findCrds(object)[0]?.crd === object;
}

/** A patch for a CRD is no CRD, unless the user gives it as one. */
export function isPatchIn({ isNamed }: Manifest, crd: JsonObject): boolean {
  return !isNamed && isPatch(crd);
}

export function readCrds(manifests: readonly Manifest[], report: Report): FoundCrd[] {
  return manifests.flatMap((manifest) => {
    const content = manifest.mayHoldCrd || manifest.isNamed ? manifest.read() : { value: [] };
    const template = templateIn(manifest, content);
    if (template !== undefined) return crdsInTemplate(manifest, template, report);
    return [...itemsIn(content, mayBeCrd)].flatMap((item) => {
      if ('code' in item && item.severity === 'error') report(manifest, [item]);
      if ('code' in item || !isCrd(item.object) || isPatchIn(manifest, item.object)) return [];
      return [{ json: item.object, positionOf: item.positionOf, manifest, isTemplate: false }];
    });
  });
}

function mayBeCrd(text: string): boolean {
  return /CustomResourceDefinition|apiextensions/.test(text) || hasSignOfCrd(text);
}

function crdsInTemplate(manifest: Manifest, text: string, report: Report): FoundCrd[] {
  const { crds, unread } = openSource(text, manifest.context, 'none');
  report(manifest, unread);
  return crds.flatMap(({ variants }) => {
    const variant = withOwnValues(variants);
    return variant ? [{ json: variant.json, positionOf: variant.positionOf, manifest, isTemplate: true }] : [];
  });
}

/** What `judge` has to say of a CRD, at its lines. */
export function findingsOn(found: FoundCrd, judge: () => readonly Observation[]): Finding[] {
  const name = nameOf(found.json);
  try {
    return judge().map((observation) => locate(observation, found.positionOf(observation.at), name));
  } catch (error) {
    return [describeFailure(error, { crd: name || undefined, ...found.positionOf([]) })];
  }
}

/** As the server that has them understands them. One that cannot be decoded is reported. */
export function decodeAll(all: readonly FoundCrd[], report: Report): KnownCrd[] {
  return all.flatMap((found) => {
    let known: KnownCrd[] = [];
    const findings = findingsOn(found, () => {
      const { crd, problems } = readOriginal(found.json);
      if (crd) known = [{ ...found, crd }];
      return crd ? [] : problems.map((problem) => describeProblem(problem, 'no server takes this CRD'));
    });
    report(found.manifest, findings);
    return known;
  });
}

export type Lookup =
  | { known: KnownCrd; version: Version }
  /** Without a finding, the object is none of our business. */
  | { known?: undefined; miss?: Observation };

/** Finds the CRD of an object. */
export class CrdIndex {
  private readonly byGroup: Map<string, KnownCrd[]>;

  /** With `takesUnserved`, an object may be of a version that is no longer served. */
  constructor(
    private readonly all: readonly KnownCrd[],
    private readonly takesUnserved = false,
  ) {
    this.byGroup = indexBy(all, ({ crd }) => [crd.group]);
  }

  /** Of several copies of a CRD, the one nearest to the object's file counts, and in one file the last. */
  lookUp(object: JsonObject, { real }: Pick<Manifest, 'real'>): Lookup {
    const kind = stringAt(object, 'kind');
    const [group = '', ...rest] = stringAt(object, 'apiVersion').split('/');
    const inGroup = this.byGroup.get(group);
    if (!inGroup) return { miss: this.describeOtherGroup(group, kind, rest.length > 0) };

    const copies = inGroup.filter(({ crd }) => crd.names.kind === kind);
    const known =
      copies.length > 1 ? maxBy(copies.toReversed(), ({ manifest }) => nearness(manifest.real, real)) : copies[0];
    if (!known) {
      const kinds = inGroup.map(({ crd }) => crd.names.kind);
      return { miss: unknown('kind', `${group} has no kind "${kind}"${didYouMean(kind, kinds)}`) };
    }

    const name = rest.join('/');
    const versions = known.crd.versions.filter(({ served }) => served || this.takesUnserved);
    const version = versions.find((each) => each.name === name);
    if (version) return { known, version };
    const names = versions.map((each) => each.name);
    const hint = didYouMean(name, names) || `; it has ${names.join(', ') || 'none'}`;
    return { miss: unknown('apiVersion', `${known.crd.name} serves no version "${name}"${hint}`) };
  }

  isMentionedIn(text: string): boolean {
    return [...this.byGroup.keys()].some((group) => text.includes(`${group}/`));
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
