import { finding, type Finding } from '../../report/finding.js';
import type { Lines } from './lines.js';

const SETTING =
  /crdVersions=[{"]?(?:v1[,;])?v1beta1\b|trivialVersions=true|\bCRD_OPTIONS\s*[?:+]?=(?!.*crdVersions=v1(?!\w)).*preserveUnknownFields|--crd-version[= ]v1beta1|\bcrdVersion:\s*v1beta1/g;
/** A call that leaves the API version to controller-gen, which wrote v1beta1 until v0.4. */
const PLAIN_CALL = /controller[-_]gen\b(?!.*crdVersions)[^\s]*(?:[ \t]+[^\s;|&]+){0,6}?[ \t]+["']?crd(?![\w/.-])/gi;
/** An annotation, a line of go.mod or a pin in a Makefile. */
const CURRENT_VERSION =
  /controller[-_](?:gen|tools)\b.{0,40}?(?:v0\.(?:[4-9]|\d\d)\.|@latest)|CONTROLLER_\w+_VERSION\W+v0\.(?:[4-9]|\d\d)\./;

const SETTING_MESSAGE =
  'this setting generates v1beta1 CRDs over the migrated ones; ask for v1, which for controller-gen is crd:crdVersions=v1 without trivialVersions and preserveUnknownFields';
const CALL_MESSAGE =
  'before v0.4, this call of controller-gen writes v1beta1 CRDs over the migrated ones; give it crd:crdVersions=v1, or pin a later version';

export function callsGenerator(text: string): boolean {
  return text.search(PLAIN_CALL) >= 0;
}

export function showsCurrentGenerator(text: string): boolean {
  return CURRENT_VERSION.test(text);
}

/** `isCurrent` says that another file of the run shows a controller-gen that writes v1 by itself. */
export function findGenerators(lines: Lines, isCurrent: boolean): Finding[] {
  const describe = (pattern: RegExp, message: string): Finding[] =>
    lines.offsetsOf(pattern).map((offset) => finding('generator-setting', message, lines.positionAt(offset)));
  const calls = isCurrent || showsCurrentGenerator(lines.text) ? [] : describe(PLAIN_CALL, CALL_MESSAGE);
  return [...describe(SETTING, SETTING_MESSAGE), ...calls];
}
