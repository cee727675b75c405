import isEqual from 'lodash/isEqual.js';
import { admitFilled, verifyFilled } from './document/convert.js';
import { findCrds, isPatch, nameOf } from './document/crd-places.js';
import { describeFailure } from './document/migrate-document.js';
import { readFile, type FileHints } from './document/read-file.js';
import { applyAllowances, finding, hasErrors, type Finding, type Observation } from './findings/finding.js';
import type { Json, JsonObject } from './json.js';
import { decodeOriginal } from './kubernetes/admission.js';
import { locate, sizeFinding, sortFindings, withoutPlace } from './migrate.js';
import { toSettings, verifyOptions, type Settings, type VerifyOptions } from './options.js';
import { describeIgnoredKeys } from './verify/old-faults.js';
import { describeProblem } from './verify/verify-crd.js';

export interface VerifyResult {
  status: 'verified' | 'blocked';
  /** Lines refer to `after`, where that is text. */
  findings: Finding[];
}

/** A whole CRD, which knows the lines of its text. */
export interface FoundCrd {
  crd: JsonObject;
  locate(observations: readonly Observation[]): Finding[];
}

export interface FoundCrds {
  crds: FoundCrd[];
  findings: Finding[];
}

/** Says how the CRDs in `after` behave differently from those of the same name in `before`. Each is text or parsed. */
export function verify(before: string | object, after: string | object, options: VerifyOptions = {}): VerifyResult {
  const settings = toSettings(options, verifyOptions);
  const [was, is] = [crdsOf(before), crdsOf(after)];
  const unreadable = [
    ...was.findings.map(({ line, column: _column, ...rest }) => ({
      ...rest,
      message: `before${line ? `, line ${line}` : ''}: ${rest.message}`,
    })),
    ...is.findings,
  ];
  if (hasErrors(unreadable)) return { status: 'blocked', findings: unreadable };
  if (was.crds.length === 0) return { status: 'blocked', findings: [finding('unreadable', 'before holds no CRD')] };

  const { pairs, gone, added } = pairByName(was.crds, is.crds, was.crds.length === 1 && is.crds.length === 1);
  const findings = [
    ...gone.map(describeMissing),
    ...[...pairs, ...added.map((crd) => [undefined, crd] as const)].flatMap(([a, b]) => verifyPair(a, b, settings)),
  ];
  const allowed = sortFindings(applyAllowances(findings, settings.allow));
  return { status: hasErrors(allowed) ? 'blocked' : 'verified', findings: allowed };
}

export function crdsOf(input: string | object, hints?: FileHints): FoundCrds {
  if (typeof input !== 'string') {
    const tooLarge = sizeFinding(input as Json);
    if (tooLarge) return { crds: [], findings: [tooLarge] };
    return {
      crds: findCrds(input as Json).map(({ crd }) => ({ crd, locate: (found) => found.map(withoutPlace) })),
      findings: [],
    };
  }
  const file = readFile(input, hints);
  const crds = file.documents.flatMap((document) =>
    findCrds(document.root.value)
      .filter(({ crd }) => !isPatch(crd))
      .map((place): FoundCrd => ({
        crd: place.crd,
        locate: (found) =>
          locate(
            found.map((item) => ({ ...item, at: place.toDocument(item.at) ?? [] })),
            document,
            file,
          ),
      })),
  );
  return { crds, findings: file.findings };
}

/** CRDs of the same name pair up in order. With `anyName`, all do. */
export function pairByName<Item extends FoundCrd>(
  before: readonly Item[],
  after: readonly Item[],
  anyName = false,
): { pairs: [Item, Item][]; gone: Item[]; added: Item[] } {
  const added = [...after];
  const [pairs, gone]: [[Item, Item][], Item[]] = [[], []];
  for (const was of before) {
    const index = added.findIndex(({ crd }) => anyName || nameOf(crd) === nameOf(was.crd));
    const [is] = index < 0 ? [] : added.splice(index, 1);
    if (is) pairs.push([was, is]);
    else gone.push(was);
  }
  return { pairs, gone, added };
}

export function describeMissing({ crd }: FoundCrd): Finding {
  return finding(
    'crd-missing',
    `all objects of ${nameOf(crd)} are lost if it is deleted: the second side has no such CRD`,
    { crd: nameOf(crd) },
  );
}

/** A CRD that is new has only to be valid. */
export function verifyPair(before: FoundCrd | undefined, after: FoundCrd, settings: Settings): Finding[] {
  let observations: Observation[];
  try {
    if (before) {
      const original = decodeOriginal(before.crd);
      const ignored = isEqual(before.crd, after.crd) ? [] : describeIgnoredKeys(original.problems);
      observations = [...verifyFilled(before.crd, after.crd, settings, original), ...ignored];
    } else {
      observations = admitFilled(after.crd).map((problem) => describeProblem(problem));
    }
  } catch (error) {
    observations = [describeFailure(error)];
  }
  return after.locate(observations.map((observation) => ({ ...observation, crd: nameOf(after.crd) || undefined })));
}
