import type { Span } from '../../yaml/documents.js';

/** Where a line of YAML can start inside other text: after a quote, an inserted value, `\n`, or the slash of sed. */
const LINE_START = String.raw`(?:["'\x60}/^]|%[sv]|\\n)`;
const KEY_THAT_MOVES = 'subresources|validation|additionalPrinterColumns|JSONPath|openAPIV3Schema|webhookClientConfig';
const PIECE = new RegExp(
  String.raw`${LINE_START} {2,}(?:- )?(?:(?:${KEY_THAT_MOVES}|properties|versions):|version: v\d+(?:alpha\d+|beta\d+)?(?![\w.]))|^ {2}(?:${KEY_THAT_MOVES}):`,
  'gm',
);

/**
 * Whether code has an indented key of a v1beta1 CRD outside the texts that hold CRDs. It then adds that to one of them,
 * or searches one for it, and there is no telling how.
 */
export function hasPieceOfCrd(host: string, crdTexts: readonly Span[]): boolean {
  const isOutside = (offset: number): boolean => !crdTexts.some(({ start, end }) => start <= offset && offset < end);
  return Array.from(host.matchAll(PIECE)).some(({ index, 0: piece }) => isOutside(index + piece.length - 1));
}
