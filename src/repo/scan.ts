import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { FileHints } from '../document/read-file.js';
import type { Finding } from '../findings/finding.js';
import { v1Plurals } from '../template/structure.js';
import { decode, describeReadError, hashOf, readBytes } from './encoding.js';
import { ancestors, type FoundFile } from './find-files.js';
import { mayHaveLeftovers } from './leftovers.js';

/** What a search of the text tells about a file, before anything is parsed. */
export interface ScannedFile extends FoundFile {
  hash: string;
  size: number;
  error?: Finding;
  /** Whether it is YAML or JSON, as far as its name and first line say. */
  isManifest: boolean;
  mayHoldCrd: boolean;
  /** Whether some of its CRDs lack a plural, as patches do, or it is a list of operations on v1beta1 fields. */
  mayBePatch: boolean;
  mayHaveLeftovers: boolean;
  /** The API groups that its CRDs define, and those that its objects use. */
  definedGroups: string[];
  usedGroups: string[];
  hints: FileHints;
}

const MANIFEST_NAME = /\.(ya?ml|json)(\.(j2|jinja2?|tpl|tmpl|gotmpl|template|in))?$|^Kustomization$/i;
const NEVER_MANIFEST =
  /\.(md|mdx|markdown|rst|adoc|html?|go|py|rb|java|rs|[cm]?[jt]sx?|sh|bash|bats|ps1|mk|tf|hcl|cue|jsonnet|libsonnet|patch|diff|orig|rej|bak|log|crd-migrate-\w+)$|^(GNU)?Makefile|^Dockerfile|~$/i;
const CRD_KIND_LINE = /kind["']?\s*:\s*["']?CustomResourceDefinition/g;
const STARTS_A_MANIFEST = /^\uFEFF?\s*\{|^apiVersion: *["']?apiextensions/m;
const STALE_OPERATION =
  /path["']?: *["']?\/spec\/(validation|conversion\/(webhookClientConfig|conversionReviewVersions)|subresources|additionalPrinterColumns)/;

export function scanFiles(files: readonly FoundFile[]): ScannedFile[] {
  const v1ByChart = new Map<string | undefined, string[]>();
  const scanned = files.map((file) => {
    const chart = chartOf(file.real);
    const [facts, text] = scan(file, chart !== undefined);
    if (chart !== undefined && facts.mayHoldCrd)
      v1ByChart.set(chart, [...(v1ByChart.get(chart) ?? []), ...v1Plurals(text).map(detached)]);
    return { chart, facts };
  });
  return scanned.map(({ chart, facts }) => ({
    ...facts,
    hints: { ...facts.hints, v1InChart: v1ByChart.get(chart) },
  }));
}

function scan(file: FoundFile, inTemplates: boolean): [ScannedFile, string] {
  const name = basename(file.path);
  const hints = {
    isTemplate: inTemplates || /\.(j2|jinja2?)$/.test(name),
    isInCrdsFolder: !inTemplates && /[/\\]crds[/\\]/.test(file.real),
  };
  const nothing = {
    ...file,
    error: undefined,
    hash: '',
    size: 0,
    hints,
    definedGroups: [],
    usedGroups: [],
    mayBePatch: false,
    mayHaveLeftovers: false,
  };
  let [text, hash] = ['', ''];
  try {
    if (file.error) throw file.error as Error;
    const bytes = readBytes(file.path);
    [text, hash] = [decode(bytes, true).text, hashOf(bytes)];
  } catch (error) {
    // A large or unreadable file that is no manifest is none of our business.
    const matters = file.isExplicit || file.error !== undefined || MANIFEST_NAME.test(name);
    return [
      { ...nothing, isManifest: false, mayHoldCrd: false, error: matters ? describeReadError(error) : undefined },
      '',
    ];
  }
  const isBinary = text.slice(0, 8000).includes('\0');
  const crdCount = isBinary ? 0 : (text.match(CRD_KIND_LINE)?.length ?? 0);
  const looksLikeOne =
    !NEVER_MANIFEST.test(name) &&
    !text.startsWith('#!') &&
    (inTemplates || file.isExplicit || (crdCount > 0 && STARTS_A_MANIFEST.test(text)));
  const isManifest = MANIFEST_NAME.test(name) || looksLikeOne;
  const mayHoldCrd =
    isManifest &&
    (file.isExplicit ||
      (crdCount > 0 && /apiextensions\.k8s\.io\/|apiVersion\W+\{\{/.test(text)) ||
      text.includes('customResourceDefinitions:'));
  const groups = (pattern: RegExp): string[] => [
    ...new Set(Array.from(text.matchAll(pattern), (match) => detached(match[1] ?? ''))),
  ];
  const facts: ScannedFile = {
    ...nothing,
    hash,
    size: text.length,
    isManifest,
    mayHoldCrd,
    mayBePatch:
      isManifest &&
      !hints.isTemplate &&
      (mayHoldCrd ? crdCount > (text.match(/\bplural["']?\s*:\s*["']?\w/g)?.length ?? 0) : STALE_OPERATION.test(text)),
    mayHaveLeftovers: !isBinary && mayHaveLeftovers(text),
    definedGroups: mayHoldCrd ? groups(/\bgroup["']?: *["']?([\w-]+\.[\w.-]+)/g) : [],
    usedGroups:
      isManifest && !hints.isTemplate
        ? groups(/apiVersion\\?["']?: *\\?["']?(?!apiextensions\.k8s)([\w-]+\.[\w.-]+)\//g)
        : [],
  };
  return [facts, text];
}

/** A slice keeps the whole text that it came from in memory. */
function detached(slice: string): string {
  return Buffer.from(slice).toString();
}

/** The folder of the Helm chart whose `templates` hold this file. */
export function chartOf(file: string): string | undefined {
  const templates = ancestors(file).find(
    (folder) => basename(folder) === 'templates' && existsSync(join(dirname(folder), 'Chart.yaml')),
  );
  return templates && dirname(templates);
}
