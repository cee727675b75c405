import uniqBy from 'lodash/uniqBy.js';
import { missingFrom, objectAt, stringAt, toField, valueAt, type JsonObject, type Path } from '../../json.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { handle, type Request } from '../../kubernetes/objects/handle.js';
import { withUsableMetadata } from '../../kubernetes/objects/object-names.js';
import { asStored, convert, storageFor, versionOf } from '../../kubernetes/objects/storage.js';
import type { Violation } from '../../kubernetes/schema/validate-value.js';
import type { Server } from '../../kubernetes/server.js';
import type { Observation } from '../../report/finding.js';
import { quoted } from '../../report/quoted.js';
import { atField, describeViolation } from '../objects/answers.js';

/** A CRD as a cluster has it, and as it will have it. */
export interface Upgrade {
  live: Crd;
  next: Crd;
}

/** One stored object, and the version in which its owner knows it. */
export interface StoredObject {
  object: JsonObject;
  /** That of `object`. */
  readIn: Version;
  usedIn: string;
  /** Whether it is sure to have no managers but those in its managedFields. An export may leave them out. */
  hasAllManagers?: boolean;
}

/** What the requests for one object come to under one CRD. */
interface Answers {
  /** As a client reads it, and as it is after the next write. */
  read: JsonObject;
  written: JsonObject;
  /** Why an edit elsewhere in it is rejected, and a create from a backup. */
  ofEdit: Violation[];
  ofCreate: Violation[];
  undecided: string[];
}

/** What an upgrade does to one object. */
export function judgeFate(
  server: Server,
  { live, next }: Upgrade,
  { object, readIn, usedIn }: StoredObject,
): Observation[] {
  const stored = asStored(live, readIn, withUsableMetadata(object));
  const isServed = (crd: Crd, name: string): boolean => crd.versions.some((each) => each.served && each.name === name);
  const notServed =
    isServed(live, usedIn) && !isServed(next, usedIn)
      ? [atField('object-not-served', ['apiVersion'], `its version, ${usedIn}, is no longer served`)]
      : [];

  // Behind a webhook, only its own version is known.
  const names = dependsOnWebhook({ live, next })
    ? [readIn.name]
    : [usedIn, readIn.name, ...next.versions.map(({ name }) => name)];
  const name = names.find((each) => isServed(next, each));
  if (name === undefined) return notServed;
  const ownName = isServed(live, name) ? name : readIn.name;
  const backup = handle(server, withAllServed(live), stored, { verb: 'get', version: ownName }).object ?? {};
  const answers = answersOf(server, next, asFoundBy(next, stored, name), name, backup);
  // A backup in a version that is gone cannot be created, whatever it holds.
  const after = notServed.length > 0 ? { ...answers, ofCreate: [] } : answers;

  const hasFaults = after.ofEdit.length + after.ofCreate.length > 0;
  const before = hasFaults && isServed(live, name) ? answersOf(server, live, stored, name, backup) : undefined;
  return [
    ...notServed,
    ...lostFields(server, { live, next }, stored, backup, after).map((path) =>
      atField('object-loses-data', path, `it loses ${toField(path)}`),
    ),
    ...describeFaults(after, before),
    ...describeDefaults(backup, after.read),
    ...[...new Set(after.undecided)].map((what) => ({
      ...atField('not-provable', [], `undecided: ${what} cannot be evaluated`),
      severity: 'warning' as const,
    })),
  ];
}

function describeDefaults(before: JsonObject, after: JsonObject): Observation[] {
  return missingFrom(before, after)
    .filter(isContent)
    .map((path) =>
      atField(
        'object-defaulted',
        path,
        `${toField(path)} appears, with the default ${quoted(valueAt(after, path) ?? null)}`,
      ),
    );
}

export function dependsOnWebhook({ live, next }: Upgrade): boolean {
  return [live, next].some(({ conversion, versions }) => conversion.strategy === 'Webhook' && versions.length > 1);
}

const allServed = new WeakMap<Crd, Crd>();

/** An export may be older than the day on which its version stopped being served. */
function withAllServed(crd: Crd): Crd {
  const known = allServed.get(crd) ?? {
    ...crd,
    versions: crd.versions.map((version) => ({ ...version, served: true })),
  };
  allServed.set(crd, known);
  return known;
}

/** A stored version can only go once its objects are stored in another, which a rejected apply says. */
function asFoundBy(next: Crd, stored: JsonObject, name: string): JsonObject {
  const version = next.versions.find((each) => each.name === name);
  return versionOf(next, stored) || !version ? stored : convert(next, stored, storageFor(next, version));
}

function answersOf(server: Server, crd: Crd, stored: JsonObject, version: string, backup: JsonObject): Answers {
  const undecided: string[] = [];
  const send = (verb: Request['verb'], body?: JsonObject): ReturnType<typeof handle> => {
    const response = handle(server, crd, verb === 'create' ? undefined : stored, {
      verb,
      version,
      body,
      findsEveryFault: true,
    });
    undecided.push(...(response.undecided ?? []));
    return response;
  };
  const read = send('get').object ?? {};
  const updated = send('update', read);
  const hasStatus = crd.versions.some((each) => each.name === version && each.hasStatus);
  const ofWrites = [...(updated.violations ?? []), ...(hasStatus ? (send('status', read).violations ?? []) : [])];
  const identity = {
    apiVersion: read.apiVersion,
    kind: read.kind,
    metadata: { name: stringAt(read, 'metadata', 'name') },
  };
  const ofApply = (): Violation[] =>
    (send('apply', identity).violations ?? []).map((each) => ({
      ...each,
      message: `${each.message}, for server-side apply`,
    }));
  const ofEdit = uniqBy(ofWrites.length > 0 ? ofWrites : ofApply(), keyOf);
  const ofCreate = send('create', { ...backup, apiVersion: read.apiVersion }).violations ?? [];
  return { read, written: updated.object ?? read, ofEdit, ofCreate, undecided };
}

/** The storage version may hold more than the version in which the object is used. */
function lostFields(
  server: Server,
  { live, next }: Upgrade,
  stored: JsonObject,
  backup: JsonObject,
  after: Answers,
): Path[] {
  const storedIn = versionOf(next, stored);
  const storage = next.versions.find((each) => each.storage);
  const inStorage =
    storedIn && handle(server, withAllServed(next), stored, { verb: 'get', version: storedIn.name }).object;
  const rewritten =
    inStorage && storage && !dependsOnWebhook({ live, next }) ? convert(next, inStorage, storage) : inStorage;
  const paths = [
    ...missingFrom(after.read, backup),
    ...missingFrom(after.written, backup),
    ...(rewritten ? missingFrom(rewritten, stored) : []),
  ];
  return uniqBy(paths.filter(isContent), toField);
}

function isContent([key]: Path): boolean {
  return key !== 'apiVersion' && key !== 'metadata';
}

/** A fault that the live CRD finds too is not the upgrade's doing. */
function describeFaults(after: Answers, before: Answers | undefined): Observation[] {
  const [oldEdits, oldCreates] = [before?.ofEdit, before?.ofCreate].map((some) => new Set(some?.map(keyOf)));
  const stuck = after.ofEdit.filter((fault) => !oldEdits?.has(keyOf(fault)));
  const uncreatable = after.ofCreate.filter((fault) => !oldCreates?.has(keyOf(fault)));
  const already = [
    ...after.ofEdit.filter((fault) => !stuck.includes(fault)).map((fault) => ({ fault, lead: 'edited' })),
    ...after.ofCreate
      .filter((fault) => !uncreatable.includes(fault))
      .map((fault) => ({ fault, lead: 'created again' })),
  ];
  const createLead = `it cannot be created again${after.ofEdit.length === 0 ? ', though other edits pass' : ''}: `;
  return [
    ...stuck.map((fault) => describeViolation('object-stuck', fault, 'it cannot be edited: ')),
    ...uncreatable.map((fault) => describeViolation('object-not-creatable', fault, createLead)),
    ...already.map(({ fault, lead }) =>
      describeViolation('object-invalid-already', fault, `as today, it cannot be ${lead}: `),
    ),
  ];
}

function keyOf({ path, message }: Violation): string {
  return `${toField(path)} ${message}`;
}

/** The version through which its content was last written, where the cluster has noted that. */
export function versionInUse(object: JsonObject, live: Crd): string | undefined {
  const managers = [objectAt(object, 'metadata').managedFields ?? []]
    .flat()
    .filter((entry) => !objectAt(entry).subresource);
  const latest = managers.toSorted((a, b) => stringAt(a, 'time').localeCompare(stringAt(b, 'time'))).at(-1);
  const version = versionOf(live, objectAt(latest));
  return version?.served ? version.name : undefined;
}
