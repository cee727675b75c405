// Mirrors apiextensions-apiserver: pkg/apiserver/customresource_handler.go, and apiserver: pkg/endpoints/handlers.
import { isObject, objectAt, startsWith, valueAt, withValueAt, type Json, type JsonObject } from '../../json.js';
import { shownRule } from '../cel/validate-rules.js';
import type { Crd } from '../definition.js';
import { applyDefaults } from '../schema/prune.js';
import { readsUnknownValue, type Violation } from '../schema/validate-value.js';
import type { Server } from '../server.js';
import { managerViolations, withCreator, withoutManagers } from './managers.js';
import { mergeApplied, mergePatch, typingViolations } from './patch.js';
import { stepsOf } from './scale.js';
import { coerce, convert, read, storageFor, versionOf } from './storage.js';
import { create, update, updateStatus, type Endpoint, type Validated } from './strategy.js';

/** A request for one custom resource. */
export interface Request {
  /**
   * `update` and `status` are a PUT of the object and of its /status. `patch` is a JSON merge patch, and `apply` a
   * server-side apply. `scale` is a PUT of /scale, with `spec.replicas` in its body.
   */
  verb: 'create' | 'update' | 'patch' | 'status' | 'scale' | 'apply' | 'get';
  version: string;
  body?: JsonObject;
  /** Whether a refusal is to list the faults that the API server would only name once the others are fixed. */
  findsEveryFault?: boolean;
}

export type Response = Accepted | Refused;

export interface Accepted {
  /** As the client gets it back. */
  object: JsonObject;
  /** As it is in etcd afterwards. */
  stored: JsonObject;
  /** What the model could not decide, and might still reject or change the object. */
  undecided: string[];
  /** Of the rules that ran. */
  cost: number;
  violations?: undefined;
}

export interface Refused {
  violations: Violation[];
  object?: undefined;
  stored?: undefined;
  undecided?: undefined;
}

/** What the API server with this CRD answers to a request, where etcd holds `stored` under the object's name. */
export function handle(server: Server, crd: Crd, stored: JsonObject | undefined, request: Request): Response {
  const version = crd.versions.find(({ name, served }) => served && name === request.version);
  if (!version) return refuse(`cannot be reached: ${request.version} is not served`);

  const storedIn = stored && versionOf(crd, stored);
  if (stored && !storedIn) return refuse('cannot be read: the version that it is stored in is gone');
  const old = stored && storedIn && read(crd, withoutManagers(stored), storedIn, version);
  const isConverted = crd.conversion.strategy === 'Webhook' && storedIn !== undefined && storedIn !== version;
  const ofWebhook = isConverted ? ['what the conversion webhook does'] : [];
  if (request.verb === 'get') return stored && old ? { object: old, stored, undecided: ofWebhook, cost: 0 } : NOT_FOUND;

  const written = write({ server, crd, version, findsEveryFault: request.findsEveryFault }, request, old);
  if (!('cost' in written) || written.violations.length > 0) return { violations: written.violations };

  const ofManagers =
    request.verb === 'apply' && stored ? managerViolations(crd, version, stored, [old ?? {}, request.body ?? {}]) : [];
  if (ofManagers.length > 0) return { violations: ofManagers };

  const storage = storageFor(crd, version);
  const toStore = convert(crd, written.object, storage);
  return {
    object: read(crd, toStore, storage, version),
    stored: stored ? toStore : withCreator(toStore, crd, version, request.body ?? {}),
    undecided: [...ofWebhook, ...written.undecided.map((rule) => `the rule ${shownRule(rule)}`)],
    cost: written.cost,
  };
}

function refuse(message: string): Refused {
  return { violations: [{ path: [], message }] };
}

const NOT_FOUND = refuse('is not found');

function write(endpoint: Endpoint, { verb, body = {} }: Request, old: JsonObject | undefined): Validated | Refused {
  const { hasStatus, scale } = endpoint.version;
  if (verb === 'apply') return apply(endpoint, body, old);
  if (verb === 'create')
    return old ? refuse('exists already') : decoding(endpoint, body, (object) => create(endpoint, object));
  if (!old) return NOT_FOUND;

  if (verb === 'status')
    return hasStatus ? decoding(endpoint, body, (object) => updateStatus(endpoint, object, old)) : NOT_FOUND;
  if (verb === 'scale')
    return scale ? setReplicas(endpoint, scale.specReplicasPath, valueAt(body, ['spec', 'replicas']), old) : NOT_FOUND;
  const whole = verb === 'patch' ? objectAt(mergePatch(old, body)) : body;
  return decoding(endpoint, whole, (object) => update(endpoint, object, old));
}

/** A body is pruned and defaulted before anything looks at it. */
function decoding(
  { crd, version, findsEveryFault }: Endpoint,
  body: JsonObject,
  next: (object: JsonObject) => Validated,
): Validated | Refused {
  const { object, faults: undecodable } = coerce(crd, version, body);
  const faults = undecodable.filter((fault) => !readsUnknownValue(fault, body));
  const validate = (): Validated => next(objectAt(applyDefaults(version.schema, object)));
  if (faults.length === 0) return validate();
  // What could not be decoded is gone, and would be missed.
  const isNews = ({ path }: Violation): boolean => !faults.some((fault) => startsWith(path, fault.path));
  return { violations: [...faults, ...(findsEveryFault ? validate().violations.filter(isNews) : [])] };
}

/** What is applied is not pruned: an undeclared field is rejected, and a null stays to be validated. */
function apply(endpoint: Endpoint, body: JsonObject, old: JsonObject | undefined): Validated | Refused {
  const { schema } = endpoint.version;
  const typing = (object: JsonObject, isStored: boolean): Violation[] =>
    typingViolations(schema, object, isStored).filter((violation) => !readsUnknownValue(violation, object));
  const violations = [...typing(body, false), ...(old ? typing(old, true) : [])];
  if (violations.length > 0) return { violations };
  const merged = objectAt(applyDefaults(schema, mergeApplied(schema, old, body)));
  return old ? update(endpoint, merged, old) : create(endpoint, merged);
}

function setReplicas(endpoint: Endpoint, path: string, replicas: Json = 0, old: JsonObject): Validated | Refused {
  const steps = stepsOf(path);
  const holders = steps.slice(1).map((_step, index) => valueAt(old, steps.slice(0, index + 1)));
  if (holders.some((holder) => holder !== undefined && !isObject(holder)))
    return refuse(`has no object on the way to ${path}`);
  if (!Number.isInteger(valueAt(old, steps) ?? 0)) return refuse(`has no integer in ${path}`);
  return update(endpoint, objectAt(withValueAt(old, steps, replicas)), old);
}
