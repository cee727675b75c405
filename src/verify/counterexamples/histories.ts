import { objectAt, withPart, type JsonObject } from '../../json.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { handle, type Response } from '../../kubernetes/objects/handle.js';
import type { Server } from '../../kubernetes/server.js';
import type { Step } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';

/** The last answer in a cluster that keeps the first CRD, and in one that is upgraded to the second. */
export function replay(server: Server, crds: Pair<Crd>, steps: readonly Step[]): Pair<Response> {
  return mapPair(crds, (crd) => run(server, crds[0], crd, steps));
}

/** The last answer, or the first refusal before the upgrade. */
export function run(server: Server, first: Crd, second: Crd, steps: readonly Step[]): Response {
  let stored: JsonObject | undefined;
  let response: Response = { violations: [] };
  for (const step of steps) {
    response = handle(server, step.beforeUpgrade ? first : second, stored, step);
    if (response.violations && step.beforeUpgrade) return response;
    stored = response.stored ?? stored;
  }
  return response;
}

export function earlier(steps: readonly Step[]): Step[] {
  return steps.map((step) => ({ ...step, beforeUpgrade: true }));
}

/** The requests that store all of an object. With a status subresource, its status takes a second one. */
export function storing({ name: version, hasStatus }: Version, body: JsonObject): Step[] {
  if (!hasStatus || body.status === undefined) return [{ verb: 'create', version, body }];
  return [
    { verb: 'create', version, body: objectAt(withPart(body, 'status', undefined)) },
    { verb: 'status', version, body },
  ];
}

/** The ways to write an object, as a new one or in place of `stored`, the simplest first. */
export function waysToWrite(version: Version, body: JsonObject, stored?: JsonObject): Step[][] {
  const first = stored ? earlier(storing(version, stored)) : [];
  const plain: Step[] = [...first, { verb: stored ? 'update' : 'create', version: version.name, body }];
  if (!version.hasStatus || (body.status ?? stored?.status) === undefined) return [plain];
  const prepared = stored ? first : earlier(storing(version, body).slice(0, 1));
  return [plain, [...prepared, { verb: 'status', version: version.name, body }]];
}
