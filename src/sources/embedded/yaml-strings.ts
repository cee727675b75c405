import { objectAt } from '../../json.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import { lineEndOf, type SourceDocument, type Span } from '../../yaml/documents.js';
import { writeScalar } from '../../yaml/scalars.js';
import type { SyntaxNode } from '../../yaml/tree.js';
import { keyOf } from '../template/lines.js';
import type { Template } from '../template/template.js';
import { CRD_API, type EmbeddedText } from './embedded-text.js';
import { decodeAll, LITERAL } from './quoted-text.js';

/** kubectl's record of the past, and the patches of kustomize, which its own source rewrites. */
const NOT_MANIFESTS =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration|patch|patches\w*|transformers|description)$/;

/** The strings of plain YAML or JSON that mention CRDs. */
export function findYamlStrings(host: string, documents: readonly SourceDocument[]): EmbeddedText[] {
  return documents.flatMap((document) =>
    stringsIn(document.root).flatMap((node) => {
      const span = { start: document.start + node.start, end: Math.min(document.start + node.end, document.end) };
      return readString(host, span, node.value as string);
    }),
  );
}

function stringsIn(node: SyntaxNode): SyntaxNode[] {
  if (node.kind === 'scalar') return typeof node.value === 'string' && CRD_API.test(node.value) ? [node] : [];
  if (objectAt(node.value).kind === CRD_KIND) return [];
  return node.entries.flatMap((entry) => (NOT_MANIFESTS.test(String(entry.key)) ? [] : stringsIn(entry.node)));
}

function readString(host: string, span: Span, value: string): EmbeddedText[] {
  const style = host.charAt(span.start);
  const body = { start: host.indexOf('\n', span.start) + 1, end: span.end };
  // Folding turns line ends into spaces, which is all the same to JSON.
  const isJson = /^\s*[[{]/.test(value);
  if (style === '|' || (style === '>' && isJson)) return decodeAll(host, [{ ...body, ...LITERAL }]);

  const encode = (content: string): string =>
    style === '>' ? unfold(host, span, body, content) : writeScalar(content, style === "'" ? "'" : '"', false);
  return [{ ...span, content: value, hasInsertions: false, toHost: () => span.start, encode }];
}

/** A folded block becomes a literal one, in which lines can be added. */
function unfold(host: string, span: Span, body: Span, content: string): string {
  const margin = /^\s*?( *)\S/.exec(host.slice(body.start, body.end))?.[1] ?? '';
  const lines = content.replace(/\n$/, '').split('\n');
  const header = host.slice(span.start + 1, body.start);
  return `|${header}${lines.map((line) => (line && margin + line) + lineEndOf(host)).join('')}`;
}

/** A template has no tree, but its lines show where each literal block is. */
export function findTemplateStrings({ text, lines }: Template): EmbeddedText[] {
  const bodies: Span[] = [];
  let body: Span | undefined;
  for (const line of lines) {
    if (line.kind === 'block-text' && body) body.end = line.end;
    if (line.kind !== 'content') continue;
    const opensBlock = /[:-][ \t]+\|[-+\d]*[ \t]*(#.*)?$/.test(line.skeleton) && !NOT_MANIFESTS.test(keyOf(line) ?? '');
    body = opensBlock ? { start: line.end, end: line.end } : undefined;
    if (body) bodies.push(body);
  }
  return bodies.flatMap((span) => decodeAll(text, [{ ...span, ...LITERAL }]));
}
