// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/validation/validation.go.
import { stringAt, toPointer, type JsonObject, type Path } from '../json.js';
import { CRD_KIND, decodeCrd, V1, type Conversion, type Crd, type Decoded, type Version } from './crd.js';
import { collectProblems, type Complain } from './problems.js';
import { checkSchema } from './structural.js';

const LABEL = /^[a-z]([-a-z\d]{0,61}[a-z\d])?$/;
const DOMAIN = /^(?=.{1,253}$)[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)+$/;
const COLUMN_TYPES = ['boolean', 'date', 'integer', 'number', 'string'];
const COLUMN_FORMATS = ['', 'byte', 'date', 'date-time', 'double', 'float', 'int32', 'int64', 'password'];
export const APPROVAL = 'api-approved.kubernetes.io';
/** kubebuilder's stand-in for a certificate: one newline. */
export const CA_PLACEHOLDER = 'Cg==';

/** Decodes a CRD as v1, with every reason for which a current server would refuse it, sorted by place. */
export function validateCrd(json: JsonObject): Decoded {
  const { crd, problems: undecodable } = decodeCrd(json, 'v1');
  const [problems, complain] = collectProblems();
  if (json.apiVersion !== V1) complain(['apiVersion'], `must be ${V1}`);
  if (json.kind !== CRD_KIND) complain(['kind'], `must be ${CRD_KIND}`);
  if (crd) {
    checkNames(crd, complain);
    checkVersions(crd, complain);
    checkConversion(crd.conversion, complain);
    if (crd.keepsUnknownFields) complain(['spec', 'preserveUnknownFields'], 'cannot be true', 'structure');
  }
  return {
    crd,
    problems: [...undecodable, ...problems].toSorted((a, b) => (toPointer(a.at) < toPointer(b.at) ? -1 : 1)),
  };
}

export function needsApproval(group: string): boolean {
  return /(^|\.)(k8s|kubernetes)\.io$/.test(group);
}

function checkNames({ json, name, group, names, scope }: Crd, complain: Complain): void {
  if (name !== `${names.plural}.${group}`)
    complain(['metadata', 'name'], `must be ${names.plural}.${group}, the plural and the group`);
  if (!DOMAIN.test(group)) complain(['spec', 'group'], 'must be a lower-case domain with at least one dot');
  if (scope !== 'Namespaced' && scope !== 'Cluster') complain(['spec', 'scope'], 'must be Namespaced or Cluster');
  for (const [key, value] of Object.entries(names)) {
    for (const word of [value].flat())
      checkLabel(/kind/i.test(key) ? word.toLowerCase() : word, ['spec', 'names', key], complain);
  }
  if (names.kind === names.listKind) complain(['spec', 'names', 'listKind'], 'must differ from kind');
  const approval = stringAt(json, 'metadata', 'annotations', APPROVAL);
  if (
    needsApproval(group) &&
    !approval.startsWith('unapproved') &&
    !(URL.canParse(approval) && new URL(approval).host)
  ) {
    complain(['metadata', 'annotations', APPROVAL], `must be a URL or start with "unapproved", in the group ${group}`);
  }
}

function checkLabel(word: string, at: Path, complain: Complain): void {
  if (!LABEL.test(word))
    complain(at, 'must be a DNS label: lower-case letters, digits and dashes, starting with a letter');
}

function checkVersions({ versions }: Crd, complain: Complain): void {
  if (versions.filter((version) => version.storage).length !== 1)
    complain(['spec', 'versions'], 'must have exactly one storage version');
  if (new Set(versions.map((version) => version.name)).size < versions.length)
    complain(['spec', 'versions'], 'must have unique names');
  for (const version of versions) {
    const { at, schema, deprecationWarning } = version;
    checkLabel(version.name, [...at, 'name'], complain);
    if (deprecationWarning !== undefined && (!version.deprecated || !/^\P{Cc}{1,256}$/u.test(deprecationWarning))) {
      complain([...at, 'deprecationWarning'], 'must be one line of at most 256 characters, on a deprecated version');
    }
    if (schema) checkSchema(schema, version.hasStatus, complain);
    else complain([...at, 'schema'], 'is required', 'structure');
    checkScale(version, complain);
    for (const column of version.columns) {
      if (!column.name) complain([...column.at, 'name'], 'is required');
      if (!COLUMN_TYPES.includes(column.type))
        complain([...column.at, 'type'], `must be one of ${COLUMN_TYPES.join(', ')}`);
      if (!COLUMN_FORMATS.includes(column.format))
        complain([...column.at, 'format'], `must be one of ${COLUMN_FORMATS.slice(1).join(', ')}`);
      if (!column.jsonPath.startsWith('.'))
        complain([...column.at, 'jsonPath'], 'must be a path that starts with a dot');
    }
  }
}

function checkScale({ at, scale }: Version, complain: Complain): void {
  if (!scale) return;
  const refuse = (key: string, under: string): void =>
    complain([...at, 'subresources', 'scale', key], `must be a path under ${under}`);
  if (!scale.specReplicasPath.startsWith('.spec.')) refuse('specReplicasPath', '.spec');
  if (!scale.statusReplicasPath.startsWith('.status.')) refuse('statusReplicasPath', '.status');
  if (!/^($|\.spec\.|\.status\.)/.test(scale.labelSelectorPath)) refuse('labelSelectorPath', '.spec or .status');
}

function checkConversion({ strategy, url, service, caBundle, reviewVersions }: Conversion, complain: Complain): void {
  const webhook = ['spec', 'conversion', 'webhook'];
  const config = [...webhook, 'clientConfig'];
  if (strategy !== 'Webhook') {
    if (strategy !== 'None') complain(['spec', 'conversion', 'strategy'], 'must be None or Webhook');
    if (url !== undefined || service || reviewVersions.length > 0) complain(webhook, 'needs strategy: Webhook');
    return;
  }
  if ((url === undefined) === (service === undefined)) complain(config, 'must have exactly one of url and service');
  if (url !== undefined && !/^https:\/\/[^/?#@]+(\/[^?#]*)?$/.test(url))
    complain([...config, 'url'], 'must be an https URL with no user, query or fragment');
  if (service) {
    const at = [...config, 'service'];
    if (!service.name) complain([...at, 'name'], 'is required');
    if (!service.namespace) complain([...at, 'namespace'], 'is required');
    if (service.port < 1 || service.port > 65_535) complain([...at, 'port'], 'must be between 1 and 65535');
    if (service.path && !service.path.startsWith('/')) complain([...at, 'path'], 'must start with /');
  }
  if (caBundle === CA_PLACEHOLDER)
    complain(
      [...config, 'caBundle'],
      'is a placeholder, with which the CRD is never established: remove it',
      'never-established',
    );
  else if (caBundle && !/^[a-z\d+/\r\n]*=?=?\s*$/i.test(caBundle)) complain([...config, 'caBundle'], 'must be base64');
  if (
    !reviewVersions.some((name) => name === 'v1' || name === 'v1beta1') ||
    new Set(reviewVersions).size < reviewVersions.length
  ) {
    complain([...webhook, 'conversionReviewVersions'], 'must list v1 or v1beta1, and no version twice');
  }
}
