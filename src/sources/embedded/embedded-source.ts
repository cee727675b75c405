import { oldFieldsIn } from '../../../transforms/plain/field-map.js';
import { isPatch, V1BETA1 } from '../../kubernetes/definition.js';
import { sourceWithNoCrds, type Source, type SourceCrd } from '../../migrate/source.js';
import { positionFinder } from '../../positions.js';
import { finding } from '../../report/finding.js';
import type { Language } from '../template/lexer.js';
import { CRD_API, type EmbeddedText, type HostLanguage } from './embedded-text.js';
import { findInCode, findInManifest } from './find-texts.js';
import { describeLeft, nest } from './nest.js';
import { findEmbeddedCrds } from './search.js';

/** A heredoc in the script of a ConfigMap in a Terraform heredoc is three deep. */
const DEEPEST = 4;

export interface Embedding {
  /** Left out where the host is a manifest. */
  hostLanguage?: HostLanguage;
  /** Set where the host is a template. */
  language?: Language;
  /** Whether CRDs that say v1 are wanted too. Those in code are often test data, and invalid on purpose. */
  includesV1: boolean;
  /** Opens the content of a string as a manifest. */
  open: (content: string, language: Language | undefined) => Source;
}

/** Adds to a source the CRDs in the strings and heredocs of its text. */
export function withEmbeddedCrds(hostText: string, host: Source, embedding: Embedding, depth = 1): Source {
  const { hostLanguage, language } = embedding;
  const mentions = hostText.split(CRD_API).length - 1;
  if (mentions <= host.crds.length || depth > DEEPEST) return host;

  const findTexts = (text: string): EmbeddedText[] =>
    hostLanguage ? findInCode(text, hostLanguage) : findInManifest(text, language);
  const positionAt = positionFinder(hostText);
  const claimed = new Set(host.claimedLines);
  // In a template, a CRD that the host's source has taken may have strings of its own.
  const isTaken = ({ start }: EmbeddedText): boolean => language !== undefined && claimed.has(positionAt(start).line);
  const parts = findTexts(hostText).map((text) => ({
    text,
    source: isTaken(text) ? sourceWithNoCrds(text.content) : openText(text, embedding, depth),
  }));
  return parts.length === 0 ? host : nest(hostText, host, parts, findTexts);
}

/** The source of a text whose CRDs can all be edited. Of any other text, each CRD is reported, and none is touched. */
function openText(text: EmbeddedText, embedding: Embedding, depth: number): Source {
  const { content } = text;
  const positionAt = positionFinder(content);
  const source = openContent(text, embedding, depth);
  const claimed = new Set(source.claimedLines);
  const found = findEmbeddedCrds(content, false, () => true);
  const isWhole = ({ variants }: SourceCrd): boolean => variants.some(({ json }) => !isPatch(json));
  const isAllRead = source.crds.every(isWhole) && found.every(({ offset }) => claimed.has(positionAt(offset).line));

  const fault = [...source.findings, ...source.unread].find(({ severity }) => severity === 'error');
  const obstacle = text.obstacle ?? fault?.message ?? (isAllRead ? undefined : 'it is not a whole manifest');
  const isExplained = source.findings.some(({ code }) => code === 'embedded-crd');
  if (obstacle === undefined || isExplained) {
    const isLeftAlone = (crd: SourceCrd): boolean => crd.isLeftAlone === true || !(embedding.includesV1 || isOld(crd));
    return { ...source, crds: source.crds.map((crd) => ({ ...crd, isLeftAlone: isLeftAlone(crd) })) };
  }

  // A manifest that is cut off in its first lines has no other sign of its CRD.
  const isCutOff =
    fault !== undefined && !embedding.hostLanguage && content.startsWith('apiVersion: apiextensions.k8s.io/');
  const atStart = { offset: 0, isV1beta1: source.crds.some(isOld) || (isCutOff && content.includes(V1BETA1)) };
  const offsets = found.length === 0 && (source.crds.length > 0 || isCutOff) ? [atStart] : found;
  const notCompared = `the CRD in this string was not compared: ${obstacle}`;
  return sourceWithNoCrds(
    content,
    offsets.filter(({ isV1beta1 }) => isV1beta1).map(({ offset }) => describeLeft(obstacle, positionAt(offset))),
    offsets.map(({ offset }) => finding('not-compared', notCompared, positionAt(offset))),
  );
}

function openContent({ content, hasInsertions }: EmbeddedText, embedding: Embedding, depth: number): Source {
  // The actions that stand for this text's insertions would be misread by the language of a text inside it.
  if (hasInsertions) return embedding.open(content, 'go');

  const manifest = embedding.open(content, embedding.language);
  const isScript =
    manifest.crds.length === 0 && findInCode(content, 'shell').length > 0 && manifest.documents.length === 0;
  const host = isScript ? sourceWithNoCrds(content) : manifest;
  return withEmbeddedCrds(content, host, { ...embedding, hostLanguage: isScript ? 'shell' : undefined }, depth + 1);
}

function isOld({ variants }: SourceCrd): boolean {
  return variants.some(({ json }) => json.apiVersion === V1BETA1 || oldFieldsIn(json).length > 0);
}
