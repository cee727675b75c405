import { REMOVED_APIS } from '../../kubernetes/removed-apis.js';
import { finding, type Finding } from '../../report/finding.js';
import { splitDocuments } from '../../yaml/documents.js';
import type { Lines } from './lines.js';

const BETA_API_VERSION =
  /(?<key>apiVersion|api_version)(?<=^(?<indent>[ -]*)"?\w+)"?: *["']?(?<group>[\w.]+)\/v1beta1/gm;

export function findRemovedObjects({ text, positionAt }: Lines): Finding[] {
  return [...text.matchAll(BETA_API_VERSION)].flatMap(({ index, groups }) => {
    const { key, indent = '', group = '' } = groups ?? {};
    const api = REMOVED_APIS.get(group);
    if (!api) return [];
    const kind = siblingValue(text, index, indent, 'kind') ?? '';
    // Below the top level, an apiVersion and a kind with no metadata only refer to an object.
    const isObject = indent === '' || siblingValue(text, index, indent, 'metadata') !== undefined;
    const isAnsibleCall = key === 'api_version';
    if (!(isObject || isAnsibleCall) || !api.kinds.includes(kind)) return [];
    const message = `Kubernetes 1.22 also removed ${kind} in ${group}/v1beta1; move it to ${api.movedTo ?? group}/v1`;
    return [finding('removed-api', message, positionAt(index))];
  });
}

/** The first word of another key of the object whose apiVersion is at `offset`. The text may be a template. */
function siblingValue(text: string, offset: number, indent: string, key: string): string | undefined {
  const windowStart = Math.max(0, offset - 2000);
  const window = text.slice(windowStart, offset + 2000);
  const document = splitDocuments(window).find(({ end }) => end > offset - windowStart);
  // In a list, the keys above the apiVersion may be those of the item before, but for the line just above it.
  const lineAbove = window.lastIndexOf('\n', offset - windowStart - indent.length - 2) + 1;
  const firstLine = indent.includes('-') ? offset - windowStart : lineAbove;
  const start = indent ? firstLine : document?.start;
  return new RegExp(`^[ -]{${indent.length}}"?${key}"?: *["']?(\\w*)`, 'm').exec(
    window.slice(start, document?.end),
  )?.[1];
}
