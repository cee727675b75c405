import uniqBy from 'lodash/uniqBy.js';
import { finding, type Finding } from '../findings/finding.js';
import { REMOVED_APIS } from '../kubernetes/removed-apis.js';
import { positionFinder, type Position } from '../positions.js';
import { splitDocuments } from '../yaml/documents.js';
import { findEmbeddedCrds } from './embedded/embedded-crds.js';
import type { TextContext } from './text-kind.js';

type Kind = TextContext['kind'];

const API_CALL =
  /apis\/apiextensions\.k8s\.io\/v1beta1|apis\/apiextensions\/v1beta1["']|\bApiextensionsV1beta1(?:Api)?\(|\bapiextensions(?:\(\))?\.v1beta1\b|(?:customresourcedefinitions?|crds?)\.v1beta1\.apiextensions/g;
const GENERATOR_SETTING =
  /crdVersions=[{"]?(?:v1[,;])?v1beta1\b|trivialVersions=true|\bCRD_OPTIONS\s*[?:+]?=(?!.*crdVersions=v1(?!\w)).*preserveUnknownFields|--crd-version[= ]v1beta1|\bcrdVersion:\s*v1beta1/g;
const BETA_API_VERSION = /apiVersion(?<=^(?<indent>[ -]*)"?apiVersion)"?: *["']?(?<group>[\w.]+)\/v1beta1/gm;

const EMBEDDED =
  'a v1beta1 CRD that is left to you, since it is not a manifest of its own; `crd-migrate -` converts YAML from standard input';
const OLD_CALL = 'this uses the v1beta1 API for CRDs, which Kubernetes 1.22 removed; move it to v1';
const GENERATOR =
  'this setting generates v1beta1 CRDs over the migrated ones; ask for v1, which for controller-gen is crd:crdVersions=v1 without trivialVersions and preserveUnknownFields';

export function mayHaveLeftovers(text: string): boolean {
  return /v1beta1|trivialVersions|CRD_OPTIONS/i.test(text);
}

/** What a person still has to do in a text. The CRDs and patches on `claimedLines` were dealt with. */
export function findLeftovers(text: string, kind: Kind, claimedLines: readonly number[]): Finding[] {
  if (kind === 'binary' || !mayHaveLeftovers(text)) return [];
  const lines = new Lines(text);
  const matchesOf = (pattern: RegExp): number[] =>
    Array.from(text.matchAll(pattern), ({ index }) => index).filter((offset) => !lines.isComment(offset));

  const embedded = unclaimedCrds(text, kind, claimedLines).filter(({ isV1beta1 }) => isV1beta1);
  const calls = matchesOf(API_CALL).filter((offset) => !lines.before(offset).includes('selfLink'));
  const settings = kind === 'prose' || kind === 'changelog' ? [] : matchesOf(GENERATOR_SETTING);
  const severity = kind === 'prose' ? 'warning' : 'error';
  const findings = [
    ...embedded.map(({ position }) => finding('embedded-crd', EMBEDDED, { ...position, severity })),
    ...calls.map((offset) => finding('old-api-call', OLD_CALL, lines.positionAt(offset))),
    ...settings.map((offset) => finding('generator-setting', GENERATOR, lines.positionAt(offset))),
    ...(kind === 'manifest' ? findRemovedApis(text, lines) : []),
  ];
  return uniqBy(findings, ({ code, line }) => `${code} ${line}`);
}

/** The CRDs in a text that its source does not yield. */
export function unclaimedCrds(
  text: string,
  kind: Kind,
  claimedLines: readonly number[],
): { position: Position; isV1beta1: boolean }[] {
  const lines = new Lines(text);
  const claimed = new Set(claimedLines);
  const isUnclaimed = (offset: number): boolean =>
    !claimed.has(lines.positionAt(offset).line) && !lines.isComment(offset);
  const found = findEmbeddedCrds(text, kind === 'code' || kind === 'changelog', isUnclaimed);
  return found.map(({ offset, isV1beta1 }) => ({ position: lines.positionAt(offset), isV1beta1 }));
}

class Lines {
  readonly positionAt: (offset: number) => Position;

  constructor(private readonly text: string) {
    this.positionAt = positionFinder(text);
  }

  /** What stands before `offset` on its line. A whole JSON file may be one line, so only so much of it. */
  before(offset: number): string {
    return this.text.slice(offset - Math.min(this.positionAt(offset).column - 1, 400), offset);
  }

  isComment(offset: number): boolean {
    return /^\s*(#|\/\/)/.test(this.before(offset));
  }
}

function findRemovedApis(text: string, lines: Lines): Finding[] {
  return [...text.matchAll(BETA_API_VERSION)].flatMap(({ index, groups }) => {
    const { indent = '', group = '' } = groups ?? {};
    const api = REMOVED_APIS.get(group);
    if (!api) return [];
    const kind = siblingValue(text, index, indent, 'kind') ?? '';
    // Below the top level, an apiVersion and a kind with no metadata only refer to an object.
    const isObject = indent === '' || siblingValue(text, index, indent, 'metadata') !== undefined;
    if (!isObject || !api.kinds.includes(kind)) return [];
    const message = `Kubernetes 1.22 also removed ${kind} in ${group}/v1beta1; move it to ${api.movedTo ?? group}/v1`;
    return [finding('removed-api', message, lines.positionAt(index))];
  });
}

/** The first word of another key of the object whose apiVersion is at `offset`. The text may be a template. */
function siblingValue(text: string, offset: number, indent: string, key: string): string | undefined {
  const windowStart = Math.max(0, offset - 2000);
  const window = text.slice(windowStart, offset + 2000);
  const document = splitDocuments(window).find(({ end }) => end > offset - windowStart);
  // In a list, the keys above the apiVersion may be those of the item before.
  const start = indent ? offset - windowStart : document?.start;
  return new RegExp(`^[ -]{${indent.length}}"?${key}"?: *["']?(\\w*)`, 'm').exec(
    window.slice(start, document?.end),
  )?.[1];
}
