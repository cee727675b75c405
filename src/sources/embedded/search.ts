import { CRD_KIND } from '../../kubernetes/definition.js';

// A search of the text finds the CRDs that no source can parse, so that none is passed over.

const API_VERSION = /api_?version(?:\W{1,8}|[^\w\n]{9,60})apiextensions\.k8s\.io\\*\/v1(beta1)?\b/gi;
const KIND = new RegExp(`kind(?:\\W{1,8}|[^\\w\\n]{9,60})(&\\w+ +)?${CRD_KIND}`, 'i');
const BODY = /metadata|spec\b/i;
const V1BETA1_TYPE = /\b\w*(?:v1beta1|V1beta1|V1Beta1)\.?CustomResourceDefinition[{(]/g;
/** What stands beside the API version in managedFields and owner references. */
const BOOKKEEPING = /^[^\n]*?(\n[^\n]*?){0,3}?(fieldsType|fieldsV1|blockOwnerDeletion|\buid\b)/;

export interface EmbeddedCrd {
  offset: number;
  isV1beta1: boolean;
  /** Whether code builds it from a type, such as a Go struct. */
  isType?: boolean;
}

/** Each place where the text gives the API version of a CRD, or with `isCode` builds a v1beta1 one from its type. */
export function findEmbeddedCrds(text: string, isCode: boolean, isWanted: (offset: number) => boolean): EmbeddedCrd[] {
  const manifests = [...text.matchAll(API_VERSION)]
    .filter(({ index }) => isWanted(index) && !isBookkeeping(text, index) && isCrdAt(text, index))
    .map(({ index, 1: beta }) => ({ offset: index, isV1beta1: beta !== undefined }));
  const literals = isCode ? [...text.matchAll(V1BETA1_TYPE)].filter(({ index }) => isWanted(index)) : [];
  return [...manifests, ...literals.map(({ index }) => ({ offset: index, isV1beta1: true, isType: true }))];
}

function isBookkeeping(text: string, offset: number): boolean {
  if (/last-applied-configuration\W*$/.test(text.slice(Math.max(0, offset - 200), offset))) return true;
  const upToMarker = BOOKKEEPING.exec(text.slice(offset, offset + 300))?.[0];
  return upToMarker !== undefined && !upToMarker.includes('metadata');
}

/** The other keys of the object may be close by in any syntax, or far away on the lines around this one. */
function isCrdAt(text: string, offset: number): boolean {
  const near = text.slice(Math.max(0, offset - 200), offset + 300);
  // An Ansible task that only asks for a CRD may stand just above one with a spec.
  const isAnsibleTask = text.startsWith('api_version:', offset);
  if (!isAnsibleTask && KIND.test(near) && BODY.test(near)) return true;
  const siblings = siblingLines(text, offset).join('\n');
  return KIND.test(siblings) && BODY.test(siblings);
}

/** The line at `offset`, and those with the same indentation up to the end of its block or document. */
function siblingLines(text: string, offset: number): string[] {
  const lineStart = text.lastIndexOf('\n', offset) + 1;
  const [own = '', ...below] = text.slice(lineStart).split('\n');
  const above = text.slice(0, lineStart).split('\n').toReversed();
  const indentOf = (line: string): number => line.search(/[^\s-]/);
  // The first line of a string may follow its opening quote, and then says nothing of the indentation.
  const startsLine = offset - lineStart <= indentOf(own) + 1;
  const indent = indentOf(startsLine ? own : (below[0] ?? ''));

  const siblings = [own];
  for (const lines of [above, below]) {
    for (const line of lines) {
      if (line.trim() === '---') break;
      if (line.trim() === '' || indentOf(line) > indent) continue;
      siblings.push(line);
      if (indentOf(line) < indent) break;
    }
  }
  return siblings;
}
