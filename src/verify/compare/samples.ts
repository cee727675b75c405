import { stringAt, type Path } from '../../json.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { submit } from '../../kubernetes/objects/submit.js';
import { schemaFor } from '../../kubernetes/schema/schema.js';
import type { SampleChange } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import type { Sample } from '../samples.js';
import { describeOutcomes, missingFrom } from '../witnesses/outcomes.js';

/** Submits one of the user's objects under both CRDs, and names each field that the second refuses or loses. */
export function replaySample(crds: Pair<Crd>, sample: Sample): SampleChange[] {
  const [before, after] = crds;
  const { object } = sample;
  const version = stringAt(object, 'apiVersion').slice(before.group.length + 1);
  const [was, is] = mapPair(crds, ({ versions }) => versions.find(({ served, name }) => served && name === version));
  if (!was) return [];
  const subject = { about: 'sample', version, sample } as const;

  const old = submit(before, was, object);
  if (old.violations) {
    const [rule] = old.violations;
    return rule && !sample.isIncidental ? [{ ...subject, kind: 'refused-before', at: is?.at ?? [], rule }] : [];
  }
  if (!is) return [{ ...subject, kind: 'version-not-served', at: ['spec', 'versions'] }];

  const now = submit(after, is, object);
  const lost = now.violations ? [] : missingFrom(now.stored, old.stored);
  if (!now.violations && lost.length === 0) return [];
  const witness = { witness: object, outcome: describeOutcomes(object, [old, now]) };
  if (now.violations)
    return now.violations.map((rule) => ({ ...subject, kind: 'refused', at: rule.schema.at, rule, witness }));
  return lost.map((path) => ({ ...subject, kind: 'data-lost', at: nearestSchema(is, path), path, witness }));
}

function nearestSchema(version: Version, path: Path): Path {
  const schema = path.reduce(schemaFor, version.schema);
  if (schema) return schema.at;
  return path.length > 0 ? nearestSchema(version, path.slice(0, -1)) : version.at;
}
