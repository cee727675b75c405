import groupBy from 'lodash/groupBy.js';
import { entriesOf, toField, type Json, type Path } from '../../json.js';
import { stepsOfFieldPath } from '../../kubernetes/schema/field-path.js';
import type { Violation } from '../../kubernetes/schema/validate-value.js';
import { describeReleases, stretchesOf, type Releases, type Server } from '../../kubernetes/server.js';
import type { Code } from '../../report/codes.js';
import { describeFailure } from '../../report/failure.js';
import { finding, locate, type Finding, type Observation } from '../../report/finding.js';
import { describeObject, referenceTo } from '../../report/object-reference.js';
import { describeDemand } from '../../report/quoted.js';
import type { Item } from '../../sources/manifest/objects.js';

// What the model answers, as findings about one of the user's objects. None shows a value of the object.

/** What `judge` finds on any of the releases. What only some of them show says which. */
export function onEachRelease(releases: Releases, judge: (server: Server) => Observation[]): Observation[] {
  const stretches = stretchesOf(releases);
  if (stretches.length === 1) return judge(releases.oldest);
  const all = stretches.flatMap((stretch) => judge(stretch.oldest).map((observation) => ({ stretch, observation })));
  const alike = groupBy(all, ({ observation }) => `${observation.code} ${observation.message}`);
  return Object.values(alike).flatMap(([first, ...others]) => {
    if (!first) return [];
    if (others.length + 1 >= stretches.length) return [first.observation];
    const where = describeReleases({ ...first.stretch, newest: (others.at(-1) ?? first).stretch.newest });
    return [{ ...first.observation, message: `${first.observation.message} (on Kubernetes ${where})` }];
  });
}

export function atField(code: Code, at: Path, message: string): Observation {
  return { ...finding(code, message, { field: toField(at) || '.' }), at };
}

/** `lead` goes before the fault. A rule may name the field that it is about. */
export function describeViolation(code: Code, violation: Violation, lead = ''): Observation {
  const { path, rule } = violation;
  const fieldPath = rule?.written.fieldPath;
  const at = [...path, ...(typeof fieldPath === 'string' ? stepsOfFieldPath(fieldPath) : [])];
  return atField(code, at, `${lead}${toField(at) || 'it'} ${describeDemand(violation)}`);
}

/** What `judge` has to say of an object, at its lines and under its name. */
export function findingsOnObject(item: Item, judge: () => readonly Observation[], crd?: string): Finding[] {
  let found: Finding[];
  try {
    found = judge().map((observation) => locate(observation, item.positionOf(observation.at), crd));
  } catch (error) {
    found = [describeFailure(error, item.positionOf([]))];
  }
  if (found.length === 0) return found;
  const object = referenceTo(item.object);
  const keys = keysWithValues(item.object);
  return found
    .map((each) => keys.reduce(withoutValueInKey, each))
    .map((each) => ({ ...each, object, message: `${describeObject(object)}: ${each.message}` }));
}

/** In `{password:secret}` the space is missing, so YAML takes both words for a key with no value. */
function keysWithValues(value: Json): string[] {
  return entriesOf(value).flatMap(([key, inner]) =>
    inner === null && /[:= ]./.test(String(key)) ? [String(key)] : keysWithValues(inner),
  );
}

function withoutValueInKey(found: Finding, key: string): Finding {
  const [written = '', safe = ''] = [key, key.replace(/([:= ]).*/s, '$1…')].map((name) => toField([name]));
  if (!found.message.includes(written) && !found.field?.includes(written)) return found;
  const message = `${found.message.replaceAll(written, () => safe)}; put a colon and a space between a key and its value`;
  return { ...found, message, ...(found.field && { field: found.field.replaceAll(written, () => safe) }) };
}
