import type { Surroundings } from '../migrate/migrate-source.js';
import type { Dialect } from '../yaml/scalars.js';
import type { HostLanguage } from './embedded/embedded-text.js';
import { hostLanguageOf } from './embedded/find-texts.js';
import type { Chart } from './helm/chart/chart.js';
import type { LeftoversContext } from './leftovers/leftovers-context.js';
import { STORED_RELEASE } from './release/stored-release.js';

// The one decision of what may hold a CRD. Files, pipes, git revisions, archives and the library's text all take it.

/** What is known of a text before it is parsed. It is plain data, so that a worker can be sent it. */
export interface TextContext extends Surroundings, LeftoversContext {
  /** Whether it has to be parsed: a manifest, or code with a `hostLanguage`. Any other text is only searched. */
  mayHoldCrd: boolean;
  hostLanguage?: HostLanguage;
  /** Set where its name or its place says that it is a template. */
  language?: 'go' | 'jinja';
  chart?: Chart;
  /** Set for the Chart.yaml of a chart with CRDs, where that limits the Kubernetes version. */
  isChartFile?: boolean;
  /** Set for a file in the crds/ directory of a chart, which Helm installs as it is. */
  isInChartCrds?: boolean;
  /** Where something else is made from the text of this file, and would change with it. */
  reusedBy?: string;
  dialect?: Dialect;
  /** Set where the documents that hold no CRD are read later, one at a time. */
  skipsOtherObjects?: boolean;
}

export interface Whereabouts {
  /** The file's name without its directory. Empty for a pipe or the library's text. */
  name: string;
  /** Whether the user gave this very text, and did not just name a directory above it. */
  isNamed: boolean;
  isChartTemplate: boolean;
}

export const GIVEN_TEXT: Whereabouts = { name: '', isNamed: true, isChartTemplate: false };

export const MANIFEST_NAME = /\.(ya?ml|json)(\.(j2|jinja2?|tpl|tmpl|gotmpl|template|in))?$|^Kustomization$/i;
const PROSE_NAME = /\.(md|mdx|markdown|rst|adoc|txt|html?)$/i;
const LOCK_FILE = /\.lock$|^(go\.(work\.)?sum|modules\.txt|Godeps\.json|package-lock\.json|pnpm-lock\.yaml)$/;
const NEVER_MANIFEST =
  /\.(md|mdx|markdown|rst|adoc|html?|go|py|rb|java|rs|[cm]?[jt]sx?|sh|bash|bats|ps1|mk|tf|hcl|cue|jsonnet|libsonnet|patch|diff|orig|rej|bak|log)$|^(GNU)?Makefile|^Dockerfile|^NOTES\.txt$|~$/i;
const STARTS_LIKE_MANIFEST = /^\uFEFF?\s*[{[]\s*["{]|^["']?apiVersion["']? *: *(&\w+ +)?["']?apiextensions/m;
/** A file that is cut off there has no other sign of its last CRD. */
const ENDS_IN_HEAD_OF_CRD = /apiVersion\W+apiext[\w./]*\W*(k\w*\W*\w*)?$/;
const ESCAPE = /\\(?:x([\da-f]{2})|(?:u|U0000)([\da-f]{4})|(\/)|\r?\n[ \t]*)|\0+/gi;

export function classify(text: string, { name, isNamed, isChartTemplate }: Whereabouts): TextContext {
  const isManifestByName = MANIFEST_NAME.test(name);
  if (!isManifestByName && !isNamed && text.slice(0, 8000).includes('\0')) return { kind: 'binary', mayHoldCrd: false };

  if (LOCK_FILE.test(name)) return { kind: 'lock', mayHoldCrd: false };

  const hasSign = hasSignOfCrd(text);
  const hostLanguage = isManifestByName || PROSE_NAME.test(name) ? undefined : hostLanguageOf(name, text);
  // Code with bytes that did not decode could not be written back.
  if (hostLanguage) return { kind: 'code', hostLanguage, mayHoldCrd: hasSign && !text.includes('\uFFFD') };

  const couldBeManifest = !NEVER_MANIFEST.test(name) && !text.startsWith('#!');
  const looksLikeManifest = isChartTemplate || isNamed || (hasSign && STARTS_LIKE_MANIFEST.test(text));
  if (!isManifestByName && !(couldBeManifest && looksLikeManifest)) return { kind: otherKind(name), mayHoldCrd: false };

  // A chart's template may guard or look up a CRD that is written elsewhere.
  const asksTheCluster = isChartTemplate && /Capabilities|apiextensions/.test(text);
  const jinja = /\.(j2|jinja2?)$/i.test(name) ? 'jinja' : undefined;
  return {
    kind: 'manifest',
    mayHoldCrd: hasSign || isNamed || asksTheCluster || ENDS_IN_HEAD_OF_CRD.test(text.slice(-100)),
    language: isChartTemplate ? 'go' : jinja,
  };
}

function otherKind(name: string): TextContext['kind'] {
  if (PROSE_NAME.test(name)) return 'prose';
  return /^change(log|s)/i.test(name) ? 'changelog' : 'code';
}

/** Words that every CRD has, wherever they stand and however they are escaped. Only the parser can say more. */
export function hasSignOfCrd(text: string): boolean {
  return hasPlainSignOfCrd(text) || hasPlainSignOfCrd(withoutEscapes(text));
}

function withoutEscapes(text: string): string {
  return text.replaceAll(ESCAPE, (_escape, byte?: string, unit?: string, slash?: string) => {
    const hex = byte ?? unit;
    return hex === undefined ? (slash ?? '') : String.fromCodePoint(Number.parseInt(hex, 16));
  });
}

function hasPlainSignOfCrd(plain: string): boolean {
  const namesKind = plain.includes('CustomResourceDefinition');
  const namesApi = plain.includes('apiextensions.k8s.io/');
  if (namesKind && namesApi) return true;
  if (plain.includes('customResourceDefinitions') || STORED_RELEASE.test(plain)) return true;
  // One of the two may be misspelt, or come from a template.
  return (namesKind || namesApi) && /\bplural["']?\s*:/.test(plain);
}

/** Less than a sign: a CRD that is cut off has this too, and so has a Crossplane definition. */
export function namesCrdApi(text: string): boolean {
  const start = text.length < 40 ? text.trim() : '';
  return text.includes('apiextensions') || (start !== '' && 'apiVersion: apiextensions'.startsWith(start));
}
