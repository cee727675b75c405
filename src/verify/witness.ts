import isEqual from 'lodash/isEqual.js';
import type { Details } from '../findings/finding.js';
import { child, objectAt, toField, type Json, type JsonObject, type Path } from '../json.js';
import type { Crd, Version } from '../kubernetes/crd.js';
import { altered, ANYTHING, schemaFor, typeOf, type Schema } from '../kubernetes/schema.js';
import { submit, type Outcome } from '../kubernetes/submit.js';
import { entriesOf, violations } from '../kubernetes/validate.js';
import type { Budget } from './budget.js';
import type { Pair } from './focus.js';
import { Instances, present, schemasFor } from './instances.js';

export interface Served {
  crd: Crd;
  version: Version;
}

const OBJECT_NAME = altered(ANYTHING, { type: 'string', maxLength: 253, pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$' });

export function isObjectName(value: Json): boolean {
  return violations(OBJECT_NAME, value).length === 0;
}

/** Builds complete custom resources around a value, and shows what each CRD does to them. */
export class Witnesses {
  private readonly instances: Instances;
  private readonly roots: Pair<Schema | undefined>;
  private cachedHead: JsonObject | undefined;

  constructor(
    private readonly sides: Pair<Served>,
    budget: Budget,
  ) {
    this.instances = new Instances(budget);
    this.roots = [sides[0].version.schema, sides[1].version.schema];
  }

  /** The apiVersion, kind and metadata of every witness. */
  get head(): JsonObject {
    if (this.cachedHead) return this.cachedHead;
    const { crd, version } = this.sides[0];
    const metadata = schemasFor(this.roots, 'metadata');
    const nameRules = schemasFor(metadata, 'name');
    const name = nameRules.every((rule) => violations(rule, 'witness').length === 0)
      ? 'witness'
      : this.instances.best([...nameRules, OBJECT_NAME]);
    const filled = this.instances.first(metadata, new Map([['name', name]])) ?? { name };
    return (this.cachedHead = { apiVersion: `${crd.group}/${version.name}`, kind: crd.names.kind, metadata: filled });
  }

  /** An object that holds one of `values` at `path`, on which the outcomes are as `shows` wants them. */
  find(path: Path, values: Iterable<Json>, shows: (outcomes: Pair<Outcome>) => boolean): Details | undefined {
    for (const value of values) {
      // At best both CRDs accept the rest of the object. Where they cannot, one of them has to do.
      for (const roots of [this.roots, [this.roots[0]], [this.roots[1]]]) {
        const witness = objectAt(this.surround(present(roots), path, value, true));
        const outcomes = this.submit(witness);
        if (shows(outcomes)) return { witness, outcome: describeOutcomes(witness, outcomes) };
      }
    }
    return undefined;
  }

  /** An object at `path` with these fields, and whatever else its schemas require. */
  objectsAt(path: Path, fields: ReadonlyMap<string, Json>): Json[] {
    const schemas = path.reduce<Schema[]>(schemasFor, present(this.roots));
    const pinned = path.length === 0 ? new Map([...entriesOf(this.head), ...fields]) : fields;
    const found = [schemas, ...schemas.map((schema) => [schema])].map((some) => this.instances.first(some, pinned));
    return found.filter((value) => value !== undefined);
  }

  valueAt(path: Path): Json {
    const [before, after] = this.roots.map((root) => path.reduce(schemaFor, root));
    return this.instances.best(present([before, after]));
  }

  submit(object: Json): Pair<Outcome> {
    const [before, after] = this.sides;
    return [submit(before.crd, before.version, object), submit(after.crd, after.version, object)];
  }

  private surround(schemas: Schema[], path: Path, value: Json, isRoot = false): Json {
    const [key, ...rest] = path;
    if (key === undefined) return value;
    const inner = this.surround(schemasFor(schemas, key), rest, value);
    const merged = isRoot && key === 'metadata' ? { ...objectAt(this.head.metadata), ...objectAt(inner) } : inner;
    const pinned = new Map([...(isRoot ? entriesOf(this.head) : []), [key, merged]]);
    const faultsOnlyAtKey = (candidate: Json): boolean =>
      schemas.every((schema) => violations(schema, candidate).every((violation) => violation.path[0] === key));
    for (const candidate of this.instances.all(schemas, pinned, faultsOnlyAtKey)) return candidate;
    for (const candidate of this.instances.all(schemas, pinned, () => true)) return candidate;
    return value;
  }
}

/** The paths at which `value` has something that `other` lacks or has otherwise. */
export function missingFrom(other: Json | undefined, value: Json, path: Path = []): Path[] {
  if (other === undefined || typeOf(other) !== typeOf(value)) return [path];
  if (typeof value !== 'object') return value === other ? [] : [path];
  return entriesOf(value).flatMap(([key, inner]) => missingFrom(child(other, key), inner, [...path, key]));
}

export function storeDifferently([before, after]: Pair<Outcome>): boolean {
  return (before.stored !== undefined || after.stored !== undefined) && !isEqual(before.stored, after.stored);
}

export function describeOutcomes(object: Json, [before, after]: Pair<Outcome>): { before: string; after: string } {
  return { before: describeOutcome(object, before), after: describeOutcome(object, after) };
}

function describeOutcome(object: Json, { stored, violations: found }: Outcome): string {
  if (found)
    return `refused: ${found
      .slice(0, 3)
      .map(({ path, message }) => `${toField(path) || 'the object'} ${message}`)
      .join('; ')}`;
  const list = (label: string, paths: Path[]): string[] =>
    paths.length > 0 ? [`${label} ${paths.slice(0, 3).map(toField).join(', ')}`] : [];
  const changes = [
    ...list('without', missingFrom(stored, object)),
    ...list('with a default for', missingFrom(object, stored)),
  ];
  return `stored ${changes.join(' and ') || 'as written'}`;
}
