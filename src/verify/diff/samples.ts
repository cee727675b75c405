import { objectAt, stringAt, type JsonObject, type Path } from '../../json.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import type { Response } from '../../kubernetes/objects/handle.js';
import { decodeMetadata, metadataFaults, namespaceFaults } from '../../kubernetes/schema/object-meta.js';
import { schemaFor } from '../../kubernetes/schema/schema.js';
import type { SampleChange } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import type { Sample } from '../samples.js';
import { run, storing } from '../witnesses/histories.js';
import { isObjectName } from '../witnesses/object-names.js';
import { describeOutcomes, missingFrom } from '../witnesses/outcomes.js';

/** Stores one of the user's objects under both CRDs, and names each field that the second refuses or loses. */
export function replaySample(crds: Pair<Crd>, sample: Sample): SampleChange[] {
  const [before, after] = crds;
  const { object } = sample;
  const version = stringAt(object, 'apiVersion').slice(before.group.length + 1);
  const [was, is] = mapPair(crds, ({ versions }) => versions.find(({ served, name }) => served && name === version));
  if (!was) return [];
  const subject = { about: 'sample', version, sample } as const;

  const body = withUsableMetadata(object);
  const old = store(before, was, body);
  if (old.violations) {
    const [rule] = old.violations;
    return rule && !sample.isIncidental ? [{ ...subject, kind: 'refused-before', at: is?.at ?? [], rule }] : [];
  }
  if (!is) return [{ ...subject, kind: 'version-not-served', at: ['spec', 'versions'] }];

  const now = store(after, is, body);
  const lost = now.violations ? [] : missingFrom({ ...now.object, apiVersion: '' }, { ...old.object, apiVersion: '' });
  if (!now.violations && lost.length === 0) return [];
  const witness = { witness: object, outcome: describeOutcomes(body, [old, now]) };
  if (now.violations)
    return now.violations.map((rule) => ({ ...subject, kind: 'refused', at: rule.schema?.at ?? is.at, rule, witness }));
  return lost.map((path) => ({ ...subject, kind: 'data-lost', at: nearestSchema(is, path), path, witness }));
}

/** The answer to the first request that is refused, or to the last. */
function store(crd: Crd, version: Version, body: JsonObject): Response {
  const steps = storing(version, body);
  const created = run(crd, crd, steps.slice(0, 1));
  return created.violations || steps.length === 1 ? created : run(crd, crd, steps);
}

/** Samples often have a placeholder for a name or a label, or no name. No CRD has a say in that. */
function withUsableMetadata(object: JsonObject): JsonObject {
  const { metadata } = decodeMetadata(objectAt(object, 'metadata'));
  const faults = [...metadataFaults(metadata), ...namespaceFaults(metadata)];
  const unusable = new Set(faults.map(({ path: [key] }) => key));
  if (!isObjectName(`${stringAt(metadata, 'generateName')}a`)) unusable.add('generateName');
  if (!isObjectName(metadata.name ?? null)) unusable.add('name');
  const usable = Object.fromEntries(Object.entries(metadata).filter(([key]) => !unusable.has(key)));
  return { ...object, metadata: { ...(usable.generateName === undefined && { name: 'sample' }), ...usable } };
}

function nearestSchema(version: Version, path: Path): Path {
  const schema = path.reduce(schemaFor, version.schema);
  if (schema) return schema.at;
  return path.length > 0 ? nearestSchema(version, path.slice(0, -1)) : version.at;
}
