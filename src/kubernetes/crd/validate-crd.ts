// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/validation/validation.go.
import partition from 'lodash/partition.js';
import { isObject, objectAt, stringAt, toPointer, valueAt, type JsonObject, type Path } from '../../json.js';
import { CRD_KIND, V1, type Crd, type Version } from '../definition.js';
import { parseUrl } from '../go/url.js';
import { schemaAtFieldPath } from '../schema/field-path.js';
import { isDns1035Label, isDns1123Subdomain } from '../schema/names.js';
import { metadataFaults } from '../schema/object-meta.js';
import { collectProblems, type Complain } from '../schema/problems.js';
import { altered } from '../schema/schema.js';
import { checkCosts } from './check-costs.js';
import { checkRules } from './check-rules.js';
import { decodeCrd, type Decoded } from './decode-crd.js';
import { checkDefaults } from './defaults.js';
import { checkSize } from './size.js';
import { checkSchema } from './structural.js';

const MOST_SELECTABLE_FIELDS = 8;
const PRINTABLE = /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]+$/u;
const COLUMN_TYPES = ['boolean', 'date', 'integer', 'number', 'string'];
const COLUMN_FORMATS = ['', 'byte', 'date', 'date-time', 'double', 'float', 'int32', 'int64', 'password'];
export const APPROVAL = 'api-approved.kubernetes.io';
/** kubebuilder's stand-in for a certificate: one newline. */
export const CA_PLACEHOLDER = 'Cg==';

/** Decodes a CRD as v1, with every reason for which a current API server would reject it, sorted by place. */
export function validateCrd(json: JsonObject): Decoded {
  const { crd, problems: undecodable } = decodeCrd(json, 'v1');
  const [problems, complain] = collectProblems();
  if (json.apiVersion !== V1) complain(['apiVersion'], `must be ${V1}`);
  if (json.kind !== CRD_KIND) complain(['kind'], `must be ${CRD_KIND}`);
  if (crd) {
    checkNames(crd, complain);
    for (const { path, message } of metadataFaults(objectAt(json, 'metadata')))
      complain(['metadata', ...path], message);
    checkSize(crd, complain);
    checkVersions(crd, complain);
    checkConversion(crd, complain);
    if (crd.keepsUnknownFields) complain(['spec', 'preserveUnknownFields'], 'cannot be true', 'structure');
  }
  const sorted = [...undecodable, ...problems].toSorted((a, b) => (toPointer(a.at) < toPointer(b.at) ? -1 : 1));
  const [doubts, certain] = partition(sorted, ({ kind }) => kind === 'undecided');
  return { crd, problems: certain, doubts };
}

export function needsApproval(group: string): boolean {
  return /(^|\.)(k8s|kubernetes)\.io$/.test(group);
}

function checkNames({ json, name, group, names, scope }: Crd, complain: Complain): void {
  if (name !== `${names.plural}.${group}`)
    complain(['metadata', 'name'], `must be ${names.plural}.${group}, the plural and the group`);
  if (!isDns1123Subdomain(group) || !group.includes('.'))
    complain(['spec', 'group'], 'must be a lower-case domain with at least one dot');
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
  if (!isDns1035Label(word))
    complain(at, 'must be a DNS label: lower-case letters, digits and dashes, starting with a letter');
}

function checkVersions({ versions }: Crd, complain: Complain): void {
  if (versions.filter((version) => version.storage).length !== 1)
    complain(['spec', 'versions'], 'must have exactly one storage version');
  if (new Set(versions.map((version) => version.name)).size < versions.length)
    complain(['spec', 'versions'], 'must have unique names');
  for (const version of versions) {
    const { at, deprecationWarning } = version;
    checkLabel(version.name, [...at, 'name'], complain);
    if (deprecationWarning !== undefined && !(version.deprecated && isFitForHeader(deprecationWarning))) {
      complain([...at, 'deprecationWarning'], 'must be at most 256 bytes of printable text, on a deprecated version');
    }
    checkVersionSchema(version, complain);
    checkSelectableFields(version, complain);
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

function isFitForHeader(warning: string): boolean {
  return PRINTABLE.test(warning) && Buffer.byteLength(warning) <= 256;
}

function checkVersionSchema({ at, schema, hasStatus }: Version, complain: Complain): void {
  if (!schema) return complain([...at, 'schema'], 'is required', 'structure');
  let isStructural = true;
  checkSchema(schema, hasStatus, (place, message, kind) => {
    isStructural &&= kind !== 'structure';
    complain(place, message, kind);
  });
  checkDefaults(schema.default === undefined ? schema : altered(schema, { embeddedResource: true }), complain);
  // Rules take their types from a structural schema.
  if (!isStructural) return;
  checkRules(schema, complain);
  for (const { at: place, message, kind } of checkCosts(schema)) complain(place, message, kind, true);
}

function checkSelectableFields({ at, schema, selectableFields }: Version, complain: Complain): void {
  if (selectableFields.length > MOST_SELECTABLE_FIELDS)
    complain([...at, 'selectableFields'], `must have at most ${MOST_SELECTABLE_FIELDS} entries`);
  for (const [index, path] of selectableFields.entries()) {
    const place = [...at, 'selectableFields', index, 'jsonPath'];
    const type = schema && !path.includes('[') ? schemaAtFieldPath(schema, path)?.type : undefined;
    if (!['string', 'boolean', 'integer'].includes(type ?? '') || path.startsWith('.metadata.'))
      complain(place, 'must be the path of a declared string, boolean or integer outside metadata');
    else if (selectableFields.indexOf(path) < index) complain(place, 'is listed twice');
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

function checkConversion({ conversion, json }: Crd, complain: Complain): void {
  const { strategy, url, service, caBundle, reviewVersions } = conversion;
  const webhook = ['spec', 'conversion', 'webhook'];
  const config = [...webhook, 'clientConfig'];
  if (strategy !== 'Webhook') {
    const hasClientConfig = isObject(valueAt(json, config));
    if (strategy !== 'None') complain(['spec', 'conversion', 'strategy'], 'must be None or Webhook');
    if (hasClientConfig || reviewVersions.length > 0) complain(webhook, 'needs strategy: Webhook');
    return;
  }
  if ((url === undefined) === (service === undefined)) complain(config, 'must have exactly one of url and service');
  if (url !== undefined && !isWebhookUrl(url))
    complain([...config, 'url'], 'must be an https URL with no user, query or fragment');
  if (service) {
    const at = [...config, 'service'];
    if (!service.name) complain([...at, 'name'], 'is required');
    if (!service.namespace) complain([...at, 'namespace'], 'is required');
    if (service.port < 1 || service.port > 65_535) complain([...at, 'port'], 'must be between 1 and 65535');
    if (!isServicePath(service.path ?? ''))
      complain(
        [...at, 'path'],
        'must start with /, and have only lower-case letters, digits, - and . between its slashes',
      );
  }
  if (caBundle === CA_PLACEHOLDER)
    complain(
      [...config, 'caBundle'],
      'is a placeholder, with which the CRD is never established: remove it',
      'never-established',
    );
  else if (caBundle && !isBase64(caBundle)) complain([...config, 'caBundle'], 'must be base64');
  for (const [index, name] of reviewVersions.entries())
    checkLabel(name, [...webhook, 'conversionReviewVersions', index], complain);
  if (
    !reviewVersions.some((name) => name === 'v1' || name === 'v1beta1') ||
    new Set(reviewVersions).size < reviewVersions.length
  ) {
    complain([...webhook, 'conversionReviewVersions'], 'must list v1 or v1beta1, and no version twice');
  }
}

function isBase64(text: string): boolean {
  const digits = text.replaceAll(/[\r\n]/g, '');
  return digits.length % 4 === 0 && /^[a-z\d+/]*=?=?$/i.test(digits);
}

function isWebhookUrl(text: string): boolean {
  const url = parseUrl(text);
  return url?.scheme === 'https' && url.host !== '' && !url.hasUser && url.query === '' && !/#./.test(text);
}

function isServicePath(path: string): boolean {
  if (path === '' || path === '/') return true;
  return path.startsWith('/') && path.slice(1).replace(/\/$/, '').split('/').every(isDns1123Subdomain);
}
