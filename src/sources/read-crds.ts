import type { Json } from '../json.js';
import { isPatch } from '../kubernetes/definition.js';
import { checkSize } from '../limits.js';
import { sourceWithNoCrds, type Source, type SourceCrd } from '../migrate/source.js';
import { describeFailure } from '../report/failure.js';
import { finding, type Finding } from '../report/finding.js';
import { unclaimedCrds } from './leftovers/unclaimed-crds.js';
import { COMPOSITE_KIND, crdsOfComposite, isComposite } from './manifest/composite.js';
import { objectSource } from './manifest/manifest-source.js';
import { objectsInText, objectsInValue, type Item } from './manifest/objects.js';
import { openSource } from './open-source.js';
import type { TextContext } from './text-kind.js';

/** The CRDs of a text, for a command that does not edit them. */
export interface CrdContent {
  crds: SourceCrd[];
  /** Documents that give only a part of a CRD, as a kustomize patch does. */
  partial: SourceCrd[];
  /** One finding for each part that may hold a CRD, and is in neither list. */
  unread: readonly Finding[];
  /** Whether it holds a kustomize patch for a CRD, of any form. */
  hasPatch: boolean;
}

const OPERATION_ON_CRD =
  /path\W+\/spec\/(versions?|conversion|scope|names|validation|subresources|additionalPrinterColumns|preserveUnknownFields)\b/;
const KUSTOMIZE_SETTINGS = /^(patches|patchesStrategicMerge|transformers):|^apiVersion: builtin$/m;
const DEFINES_COMPOSITE =
  /^[-"' ]*kind["']? *: *["']?CompositeResourceDefinition\b|"kind": *"CompositeResourceDefinition"/m;
/** What git-crypt and Git LFS leave in a checkout where they cannot do their work. */
const UNFILTERED = /^(.GITCRYPT|version https:\/\/git-lfs)/;

const EMBEDDED = 'this CRD is not a manifest of its own, so it was not read; give its YAML to the command by itself';
const NOT_FILTERED = 'this is encrypted, or only points at its content; unlock git-crypt, or install Git LFS';
const NOT_PLAIN = 'this Crossplane definition is no plain YAML; give the command what it renders';

/** Finds the CRDs in a manifest, a template, a program or the output of a build, and those that Crossplane would make. */
export function readCrds(text: string, context: TextContext): CrdContent {
  if (UNFILTERED.test(text)) return unreadContent(finding('not-compared', NOT_FILTERED));
  const source = openSource(text, context);
  const isManifest = context.kind === 'manifest';
  const content = contentOf(source, isManifest ? compositesIn(text) : []);
  const mayHaveMore = (isManifest || context.kind === 'code') && /apiextensions/i.test(text);
  const unclaimed = mayHaveMore ? unclaimedCrds(text, context.kind, source.claimedLines) : [];
  const hasInlinePatch = unclaimed.length > 0 && KUSTOMIZE_SETTINGS.test(text);
  const embedded = hasInlinePatch ? [] : unclaimed.map(({ position }) => finding('not-compared', EMBEDDED, position));
  const isOperations = isManifest && content.crds.length === 0 && OPERATION_ON_CRD.test(text);
  return {
    ...content,
    unread: [...content.unread, ...embedded],
    hasPatch: content.hasPatch || isOperations || hasInlinePatch,
  };
}

/** The same for a value that the caller has parsed. */
export function readCrdsOfValue(value: object): CrdContent {
  const source = openValue(value);
  const objects = source.documents.flatMap((document) => [...objectsInValue(document)]);
  return contentOf(
    source,
    objects.filter((item) => !('code' in item)),
  );
}

/** A value that the caller has parsed has met none of the limits yet. */
export function openValue(value: object): Source {
  try {
    checkSize(value as Json);
    return objectSource(value as Json);
  } catch (error) {
    return sourceWithNoCrds('', [describeFailure(error)]);
  }
}

export function unreadContent(cause: Finding): CrdContent {
  return { crds: [], partial: [], unread: [cause], hasPatch: false };
}

function contentOf(source: Source, objects: readonly (Item | Finding)[]): CrdContent {
  const isPartial = ({ variants }: SourceCrd): boolean => variants.every(({ json }) => isPatch(json));
  const partial = source.crds.filter(isPartial);
  const composites = objects.flatMap((item) =>
    'code' in item || item.isEmbedded || !isComposite(item.object) ? [] : crdsOfComposite(item.object, item.positionOf),
  );
  return {
    crds: [...source.crds.filter((crd) => !isPartial(crd)), ...composites],
    partial,
    unread: [...source.unread, ...objects.filter((item) => 'code' in item)],
    hasPatch: partial.length > 0,
  };
}

function compositesIn(text: string): (Item | Finding)[] {
  if (!text.includes(COMPOSITE_KIND) || !DEFINES_COMPOSITE.test(text)) return [];
  const found = [...objectsInText(text, (document) => document.includes(COMPOSITE_KIND))];
  const fault = found.filter((item) => 'code' in item).find(({ severity }) => severity === 'error');
  if (fault ?? /^\s*\{\{/m.test(text)) return [finding('not-compared', NOT_PLAIN, { line: fault?.line })];
  return found.filter((item) => !('code' in item));
}
