import uniqBy from 'lodash/uniqBy.js';
import { missingFrom, stringAt, toField, type JsonObject, type Path } from '../../json.js';
import { V1BETA1, type Crd, type Version } from '../../kubernetes/definition.js';
import { handle } from '../../kubernetes/objects/handle.js';
import { withUsableMetadata } from '../../kubernetes/objects/object-names.js';
import { asStored } from '../../kubernetes/objects/storage.js';
import { substitute } from '../../kubernetes/objects/substitutions.js';
import { schemaFor } from '../../kubernetes/schema/schema.js';
import type { Violation } from '../../kubernetes/schema/validate-value.js';
import type { Server } from '../../kubernetes/server.js';
import type { SampleChange } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import type { Sample } from '../samples.js';
import { storing } from '../counterexamples/histories.js';

/** Takes one of the user's objects through both CRDs, and names each field that the second rejects or loses. */
export function replaySample(server: Server, crds: Pair<Crd>, sample: Sample): SampleChange[] {
  const [before, after] = crds;
  const { object } = sample;
  const version = stringAt(object, 'apiVersion').slice(before.group.length + 1);
  const [was, is] = mapPair(crds, ({ versions }) => versions.find(({ served, name }) => served && name === version));
  if (!was) return [];
  const subject = { about: 'sample', version, sample } as const;

  const body = withUsableMetadata(substitute(object, was.schema).object);
  const oldFaults = faultsOf(server, before, was, body);
  // One that happens to be in the tree may be a patch, or a test of what is rejected.
  if (oldFaults.length > 0 && sample.isIncidental) return [];
  const ofOld = oldFaults.map((rule): SampleChange => ({ ...subject, kind: 'refused-before', at: is?.at ?? [], rule }));
  if (!is) return oldFaults.length > 0 ? ofOld : [{ ...subject, kind: 'version-not-served', at: ['spec', 'versions'] }];
  // A migration puts some checks in other words, so what is wrong with a rejected sample would seem new.
  if (oldFaults.length > 0 && before.json.apiVersion === V1BETA1) return ofOld;

  const isNew = ({ path, message }: Violation): boolean =>
    !oldFaults.some(
      (old) => toField(old.path) === toField(path) && (old.message === message || old.keyword === 'type'),
    );
  const faults = faultsOf(server, after, is, body).filter(isNew);
  const kept = (crd: Crd, own: Version): JsonObject => ({
    ...handle(server, crd, asStored(crd, own, body), { verb: 'get', version }).object,
    apiVersion: '',
  });
  const lost = missingFrom(kept(after, is), kept(before, was));
  return [
    ...ofOld,
    ...faults.map((rule): SampleChange => ({ ...subject, kind: 'refused', at: rule.schema?.at ?? is.at, rule })),
    ...lost.map((path): SampleChange => ({ ...subject, kind: 'data-lost', at: nearestSchema(is, path), path })),
  ];
}

/** Of the requests that store all of an object. */
function faultsOf(server: Server, crd: Crd, version: Version, body: JsonObject): Violation[] {
  const faults: Violation[] = [];
  let stored: JsonObject | undefined;
  for (const step of storing(version, body)) {
    const response = handle(server, crd, stored, { ...step, findsEveryFault: true });
    faults.push(...(response.violations ?? []));
    stored = response.stored ?? asStored(crd, version, step.body ?? {});
  }
  return uniqBy(faults, ({ path, message }) => `${toField(path)} ${message}`);
}

function nearestSchema(version: Version, path: Path): Path {
  const schema = path.reduce(schemaFor, version.schema);
  if (schema) return schema.at;
  return path.length > 0 ? nearestSchema(version, path.slice(0, -1)) : version.at;
}
