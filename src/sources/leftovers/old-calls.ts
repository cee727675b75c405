import { finding, type Finding } from '../../findings/finding.js';
import type { Lines } from './lines.js';

/** A Go or Java type of the old API is no call: `v1beta1.JSON` works against any cluster. */
const CALLS = [
  // A URL, but not as a key of an OpenAPI document.
  /apis\/apiextensions\.k8s\.io\/v1beta1(?![^\s"']*["']?: *(?:\{|\r?\n))/,
  /(?:typed|externalversions)\/apiextensions\/v1beta1["']/,
  /\bApiextensionsV1beta1(?:Api)?[()]/,
  /\b[aA]piextensions\(\)\s*\.[vV]1beta1\(/,
  /\bapiextensions\.v1beta1\.CustomResourceDefinition\(/,
  /(?:customresourcedefinitions?|crds?)\.v1beta1\.apiextensions/,
  // Ansible's modules and lookups, and Python's dynamic client.
  /\bapi_version["']? *[:=] *["']?apiextensions\.k8s\.io\/v1beta1/,
];
const ANY_CALL = new RegExp(CALLS.map(({ source }) => source).join('|'), 'g');
const MESSAGE = 'this uses the v1beta1 API for CRDs, which Kubernetes 1.22 removed; move it to v1';

export function findOldCalls(lines: Lines): Finding[] {
  return lines
    .offsetsOf(ANY_CALL)
    .filter((offset) => !lines.before(offset).includes('selfLink'))
    .map((offset) => finding('old-api-call', MESSAGE, lines.positionAt(offset)));
}
