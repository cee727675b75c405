import { observe, type Observation } from '../findings/finding.js';
import { isObject, listAt, stringAt, toField, type Json, type JsonObject, type Path } from '../json.js';
import type { Crd, Version } from '../kubernetes/crd.js';
import { schemaFor } from '../kubernetes/schema.js';
import { submit } from '../kubernetes/submit.js';
import { describeOutcomes, missingFrom } from './witness.js';

/** A user's custom resource, and the file that it came from. */
export interface Sample {
  object: JsonObject;
  source?: string;
  /** Found in the tree, not named by the user. */
  isIncidental?: boolean;
}

/** The objects in a document: itself, the items of a list, or the examples of an OLM ClusterServiceVersion. */
export function objectsIn(document: Json | undefined): JsonObject[] {
  if (Array.isArray(document)) return document.flatMap(objectsIn);
  if (!isObject(document)) return [];
  if (stringAt(document, 'kind').endsWith('List') && Array.isArray(document.items))
    return listAt(document, 'items').flatMap(objectsIn);
  const examples = stringAt(document, 'metadata', 'annotations', 'alm-examples');
  try {
    return examples ? objectsIn(JSON.parse(examples) as Json) : [document];
  } catch {
    return [document];
  }
}

export function samplesOf(crd: JsonObject, samples: readonly Sample[]): Sample[] {
  const [group, kind] = [stringAt(crd, 'spec', 'group'), stringAt(crd, 'spec', 'names', 'kind')];
  return samples.filter(({ object }) => object.kind === kind && stringAt(object, 'apiVersion').startsWith(`${group}/`));
}

/** Names each object and field that the first CRD stored and the second refuses or loses. */
export function* replaySamples(before: Crd, after: Crd, samples: readonly Sample[]): Iterable<Observation> {
  for (const { object, source, isIncidental } of samplesOf(before.json, samples)) {
    const name = stringAt(object, 'apiVersion').slice(before.group.length + 1);
    const [was, is] = [before, after].map(({ versions }) =>
      versions.find((version) => version.served && version.name === name),
    );
    if (!was) continue;
    const id = [stringAt(object, 'metadata', 'namespace'), stringAt(object, 'metadata', 'name')]
      .filter(Boolean)
      .join('/');
    const label = `${before.names.kind} ${id || 'without a name'}${source ? ` (${source})` : ''}`;
    const old = submit(before, was, object);
    if (old.violations && isIncidental) continue;
    if (old.violations) {
      const [first] = old.violations;
      yield observe(
        'sample-invalid',
        is?.at ?? [],
        `${label} was refused before as well, and shows nothing: ${toField(first?.path ?? []) || 'it'} ${first?.message}`,
        { version: name },
      );
      continue;
    }
    if (!is) {
      yield observe('sample-refused', ['spec', 'versions'], `${label} is refused: ${name} is not served`, {
        version: name,
      });
      continue;
    }
    const now = submit(after, is, object);
    const shown = { version: name, witness: object, outcome: describeOutcomes(object, [old, now]) };
    for (const { path, schema, message } of now.violations ?? []) {
      yield observe('sample-refused', schema.at, `${label} is refused: ${toField(path) || 'it'} ${message}`, {
        ...shown,
        field: toField(path) || '.',
      });
    }
    for (const path of now.violations ? [] : missingFrom(now.stored, old.stored)) {
      yield observe('sample-data-lost', placeOf(is, path), `${label} loses ${toField(path)}`, {
        ...shown,
        field: toField(path),
      });
    }
  }
}

function placeOf(version: Version, path: Path): Path {
  return (
    path.reduce(schemaFor, version.schema)?.at ?? (path.length > 0 ? placeOf(version, path.slice(0, -1)) : version.at)
  );
}
