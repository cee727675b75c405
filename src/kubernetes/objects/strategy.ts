// Mirrors apiextensions-apiserver: pkg/registry/customresource/{strategy,status_strategy,validator}.go.
import { objectAt, stringAt, withPart, type JsonObject } from '../../json.js';
import type { Rule } from '../cel/rules.js';
import { validateRules } from '../cel/validate-rules.js';
import type { Crd, Version } from '../definition.js';
import { laterViolations } from '../schema/later-formats.js';
import { isDns1123Subdomain } from '../schema/names.js';
import { metadataFaults, namespaceFaults, type Fault } from '../schema/object-meta.js';
import { Correlation } from '../schema/ratcheting.js';
import type { Keyword } from '../schema/schema.js';
import { readsUnknownValue, violations, type Violation } from '../schema/validate-value.js';
import { supports, type Server } from '../server.js';
import { SCALE_KEYS, scaleViolations } from './scale.js';

/** The resource that a request goes to. */
export interface Endpoint {
  server: Server;
  crd: Crd;
  version: Version;
  /** Whether to go on where the API server stops at a fault. The verdict is the same. */
  findsEveryFault?: boolean;
  /** Set for the /status subresource. */
  isStatus?: boolean;
}

/** What a write would store, and what speaks against it. */
export interface Validated {
  object: JsonObject;
  violations: Violation[];
  undecided: Rule[];
  /** Of its rules. */
  cost: number;
}

/** The API server adds five random letters to at most 58 of `generateName`. */
const GENERATED = { prefix: 58, suffix: 'xxxxx' };
/** After a fault of these, the values are not fit for the rules to run on. */
const BLOCKING: readonly (Keyword | undefined)[] = [
  'type',
  'intOrString',
  'required',
  'enum',
  'maxLength',
  'maxItems',
  'maxProperties',
];

export function create(endpoint: Endpoint, body: JsonObject): Validated {
  const { hasStatus, scale } = endpoint.version;
  const named = withName(body);
  const object = hasStatus ? objectAt(withPart(named, 'status', undefined)) : named;
  return withRules(endpoint, object, undefined, [
    ...inMetadata([...nameFaults(objectAt(object, 'metadata')), ...otherMetadataFaults(endpoint, object)]),
    ...schemaViolations(endpoint, object),
    ...scaleViolations(scale, object, SCALE_KEYS),
  ]);
}

export function update(endpoint: Endpoint, body: JsonObject, old: JsonObject): Validated {
  const { schema, hasStatus, scale } = endpoint.version;
  const object = hasStatus ? objectAt(withPart(body, 'status', old.status)) : body;
  const correlation = new Correlation(schema, object, old);
  const isRenamed = stringAt(object, 'metadata', 'name') !== stringAt(old, 'metadata', 'name');
  return withRules(endpoint, object, correlation, [
    ...inMetadata([
      ...(isRenamed ? [{ path: ['name'], message: 'cannot change' }] : []),
      ...otherMetadataFaults(endpoint, object),
    ]),
    ...notRatcheted(endpoint, schemaViolations(endpoint, object), correlation),
    ...scaleViolations(scale, object, SCALE_KEYS),
  ]);
}

/** The schema is checked for the status alone, and embedded resources not at all. The rules run on the whole object. */
export function updateStatus(endpoint: Endpoint, body: JsonObject, old: JsonObject): Validated {
  const { schema, scale } = endpoint.version;
  const object = objectAt(withPart(old, 'status', body.status));
  const correlation = new Correlation(schema, object, old);
  const checked = schemaViolations(endpoint, object).filter(
    ({ path, keyword }) => keyword === 'listType' || (path[0] === 'status' && keyword !== 'embeddedResource'),
  );
  const ofStatus = { ...endpoint, isStatus: true };
  return withRules(ofStatus, object, correlation, [
    ...notRatcheted(ofStatus, checked, correlation),
    ...scaleViolations(scale, object, ['statusReplicasPath', 'labelSelectorPath']),
  ]);
}

function schemaViolations({ server, version: { schema } }: Endpoint, object: JsonObject): Violation[] {
  return [...violations(schema, object), ...laterViolations(server, schema, object)];
}

function ratchets({ server, isStatus }: Endpoint): boolean {
  return supports(server, isStatus ? 'statusRatcheting' : 'ratcheting');
}

function notRatcheted(endpoint: Endpoint, found: Violation[], correlation: Correlation): Violation[] {
  return found.filter(({ keyword, path }) => {
    if (keyword === 'embeddedResource') return true;
    // One duplicate anywhere in the stored object forgives them all.
    if (keyword === 'listType')
      return !violations(endpoint.version.schema, correlation.old).some((old) => old.keyword === keyword);
    return !(ratchets(endpoint) && correlation.isRatcheted(path));
  });
}

function withRules(
  endpoint: Endpoint,
  object: JsonObject,
  correlation: Correlation | undefined,
  ofSchema: Violation[],
): Validated {
  const { server, version, findsEveryFault } = endpoint;
  const found = ofSchema.filter((violation) => !readsUnknownValue(violation, object));
  const blocking = found.filter(({ keyword }) => BLOCKING.includes(keyword));
  const hasWrongType = blocking.some(({ keyword }) => keyword === 'type' || keyword === 'intOrString');
  const isBlocked = findsEveryFault ? hasWrongType : blocking.length > 0;
  if (!supports(server, 'rules') || isBlocked) return { object, violations: found, undecided: [], cost: 0 };
  const results = validateRules(version.schema, object, correlation, ratchets(endpoint));
  // A rule may count on what the schema demands.
  const ofRules = results.violations.filter(({ isError }) => !isError || blocking.length === 0);
  return { ...results, object, violations: [...found, ...ofRules] };
}

function withName(body: JsonObject): JsonObject {
  const metadata = objectAt(body, 'metadata');
  const prefix = stringAt(metadata, 'generateName');
  if (metadata.name !== undefined || prefix === '') return body;
  return { ...body, metadata: { ...metadata, name: prefix.slice(0, GENERATED.prefix) + GENERATED.suffix } };
}

function* nameFaults(metadata: JsonObject): Iterable<Fault> {
  const message = 'must be at most 253 lower-case letters, digits, - and ., from and to a letter or digit';
  const prefix = stringAt(metadata, 'generateName');
  if (metadata.name === undefined) yield { path: ['name'], message: 'is required' };
  else if (!isDns1123Subdomain(stringAt(metadata, 'name'))) yield { path: ['name'], message };
  // A prefix may end in a dash. The API server puts a letter in the place of its last two characters.
  if (prefix !== '' && !isDns1123Subdomain(prefix.replace(/[^]-$/, 'a'))) yield { path: ['generateName'], message };
}

function otherMetadataFaults({ crd }: Endpoint, object: JsonObject): Fault[] {
  const metadata = objectAt(object, 'metadata');
  return [...metadataFaults(metadata), ...(crd.scope === 'Cluster' ? [] : namespaceFaults(metadata))];
}

function inMetadata(faults: readonly Fault[]): Violation[] {
  return faults.map(({ path, message }) => ({ path: ['metadata', ...path], message }));
}
