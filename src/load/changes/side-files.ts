import { readText } from '../../files/read.js';
import { objectAt } from '../../json.js';
import { isPatch } from '../../kubernetes/definition.js';
import type { Source, SourceCrd } from '../../migrate/source.js';
import { finding, type Finding } from '../../report/finding.js';
import { ConfigText } from '../../sources/kustomize/model/config-text.js';
import { unclaimedCrds } from '../../sources/leftovers/unclaimed-crds.js';
import { compositesAt, crdsOfComposite } from '../../sources/manifest/composite.js';
import { readForSearch } from '../../sources/migrate-file.js';
import { openSource } from '../../sources/open-source.js';
import { classify, GIVEN_TEXT, type TextContext } from '../../sources/text-kind.js';
import type { ScannedFile } from '../scan.js';

/** A file on one side of a comparison. */
export interface SideFile {
  /** Files with the same key are compared first. */
  key: string;
  path: string;
  /** Its real path in the second tree, by which a project knows it. */
  place?: string;
  /** Equal for two files that are sure to give the same CRDs. */
  fingerprint?: string;
  /** The same, but for the values of a chart. */
  template?: string;
  read(): SideContent;
}

export interface SideContent {
  crds: SourceCrd[];
  /** One finding for each part that may hold a CRD, and is not in `crds`. */
  unread: readonly Finding[];
  /** Whether it holds a kustomize patch for a CRD. */
  hasPatch?: boolean;
}

const OPERATION_ON_CRD =
  /path\W+\/spec\/(versions?|conversion|scope|names|validation|subresources|additionalPrinterColumns|preserveUnknownFields)\b/;
const KUSTOMIZE_SETTINGS = /^(patches|patchesStrategicMerge|transformers):|^apiVersion: builtin$/m;
const EMBEDDED = 'this CRD is not a manifest of its own, so it was not compared; give its YAML to verify by itself';
/** What git-crypt and Git LFS leave in a checkout where they cannot do their work. */
const UNFILTERED = /^(.GITCRYPT|version https:\/\/git-lfs)/;
const NOT_FILTERED = 'this is encrypted, or only points at its content; unlock git-crypt, or install Git LFS';

export function contentOfSource({ crds, unread }: Source, composites: readonly SourceCrd[] = []): SideContent {
  const whole = crds.filter(({ variants }) => !variants.every(({ json }) => isPatch(json)));
  return { crds: [...whole, ...composites], unread, hasPatch: whole.length < crds.length };
}

export function contentOfText(text: string, context: TextContext): SideContent {
  const source = openSource(text, context);
  const composites = context.kind === 'manifest' ? compositesIn(text) : { crds: [], unread: [] };
  const { crds, unread, hasPatch } = contentOfSource(source, composites.crds);
  const isInstalled = context.kind === 'manifest' || context.kind === 'code';
  const unclaimed = isInstalled ? unclaimedCrds(text, context.kind, source.claimedLines) : [];
  const hasInlinePatch = unclaimed.length > 0 && KUSTOMIZE_SETTINGS.test(text);
  const embedded = hasInlinePatch ? [] : unclaimed;
  const isOperations = context.kind === 'manifest' && OPERATION_ON_CRD.test(text) && crds.length === 0;
  return {
    crds,
    unread: [
      ...unread,
      ...composites.unread,
      ...embedded.map(({ position }) => finding('not-compared', EMBEDDED, position)),
    ],
    hasPatch: hasPatch === true || isOperations || hasInlinePatch,
  };
}

function compositesIn(text: string): SideContent {
  if (!/^["' ]*kind["']? *: *["']?CompositeResourceDefinition\b|"kind": *"CompositeResourceDefinition"/m.test(text))
    return { crds: [], unread: [] };
  const { documents, fault } = new ConfigText('', text);
  const isTemplated = /^\s*\{\{/m.test(text);
  if (fault ?? isTemplated)
    return {
      crds: [],
      unread: [
        finding('not-compared', 'this Crossplane definition is no plain YAML; compare what it renders', {
          line: fault?.line,
        }),
      ],
    };
  const crds = documents.flatMap((document) =>
    compositesAt(document.value, []).flatMap((at) =>
      crdsOfComposite(objectAt(document.value, ...at), (path) => document.positionOf([...at, ...path])),
    ),
  );
  return { crds, unread: [] };
}

/** Whether a comparison has to look into a file. */
export function mayMatter({ fault, context, hasSignOfCrd, mayHaveLeftovers }: ScannedFile): boolean {
  return fault !== undefined || context.kind === 'manifest' || hasSignOfCrd || mayHaveLeftovers;
}

export function sideFileOf(file: ScannedFile, key: string, place?: string): SideFile {
  const { path, context, fault, hash } = file;
  const read = (): SideContent => {
    const source = fault ?? (context.mayHoldCrd ? readText(file) : readForSearch(file));
    if ('text' in source && UNFILTERED.test(source.text))
      return { crds: [], unread: [finding('not-compared', NOT_FILTERED)] };
    return 'text' in source ? contentOfText(source.text, context) : { crds: [], unread: [source] };
  };
  // A template gives what its helpers and values make of it.
  const template = fault ? undefined : hash + JSON.stringify([context.chart?.helpers]);
  const fingerprint = template && template + JSON.stringify([context.chart?.values]);
  return { key, path, place, fingerprint, template, read };
}

export function sideFileOfText(text: string): SideFile {
  return { key: '', path: '', fingerprint: text, read: () => contentOfText(text, classify(text, GIVEN_TEXT)) };
}

/** A file whose lines are not those of its path, as in a git revision. They go into the messages, after `label`. */
export function labelled(file: SideFile, label: string): SideFile {
  const underLabel = ({ line, column: _column, message, ...rest }: Finding): Finding => ({
    ...rest,
    message: `${label}${line ? `, line ${line}` : ''}: ${message}`,
  });
  const read = (): SideContent => {
    const content = file.read();
    return { ...content, unread: content.unread.map(underLabel) };
  };
  return { ...file, read };
}
