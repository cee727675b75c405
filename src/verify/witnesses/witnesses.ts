import isEqual from 'lodash/isEqual.js';
import { child, objectAt, type Json, type JsonObject, type Path } from '../../json.js';
import { hasRules } from '../../kubernetes/cel/rules.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { submit, type Outcome } from '../../kubernetes/objects/submit.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts, entriesOf, violations } from '../../kubernetes/schema/validate-value.js';
import type { Witness } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import type { Budget } from './budget.js';
import { Instances, present, schemasFor } from './instances.js';
import { OBJECT_NAME } from './object-names.js';
import { describeOutcomes, isAccepted } from './outcomes.js';
import type { Breach } from './rule-search.js';
import { withPart } from './shrink.js';
import { meetingRules } from './surroundings.js';

export interface CrdVersion {
  crd: Crd;
  version: Version;
}

type Test = (outcomes: Pair<Outcome>) => boolean;

/** Builds complete custom resources around a value, and shows what each CRD does to them. */
export class Witnesses {
  private readonly instances: Instances;
  private readonly roots: Pair<Schema | undefined>;
  private knownIdentity: JsonObject | undefined;

  constructor(
    private readonly sides: Pair<CrdVersion>,
    budget: Budget,
  ) {
    this.instances = new Instances(budget);
    this.roots = mapPair(sides, ({ version }) => version.schema);
  }

  /** The apiVersion, kind and metadata of every witness. */
  get identity(): JsonObject {
    this.knownIdentity ??= this.buildIdentity();
    return this.knownIdentity;
  }

  /** An object that holds one of `values` at `path`, on which the outcomes are as `shows` wants them. */
  find(path: Path, values: () => readonly Json[], shows: Test): Witness | 'not-found' | 'not-served' {
    if (!this.isServed) return 'not-served';
    return this.search(path, values(), shows) ?? 'not-found';
  }

  /** The same for a value that breaks a rule, which may be an update. */
  findForBreach(path: Path, { value, old }: Breach, shows: Test): Witness | 'not-found' | 'not-served' {
    if (old === undefined || !this.isServed) return this.find(path, () => [value], shows);
    for (const roots of this.choicesOfRoots()) {
      const witness = objectAt(this.surround(roots, path, value, true));
      const stored = objectAt(withValueAt(witness, path, old));
      const [before] = this.sides;
      const canExist =
        isAccepted(submit(before.crd, before.version, stored)) && isEqual(stored.metadata, witness.metadata);
      const outcomes = mapPair(this.sides, ({ crd, version }) => submit(crd, version, witness, stored));
      if (canExist && shows(outcomes)) return { witness, stored, outcome: describeOutcomes(witness, outcomes) };
    }
    return 'not-found';
  }

  /** Stored objects are still read through the schema of a version that is not served, but none can be sent. */
  private get isServed(): boolean {
    return this.sides.every(({ version }) => version.served);
  }

  /** The rest of a witness is built to be valid for both CRDs, or failing that for the first, or for the second. */
  private choicesOfRoots(): Schema[][] {
    return [this.roots, [this.roots[0]], [this.roots[1]]].map(present);
  }

  /** Whether the first CRD accepts some object with this value at `path`. */
  wasAccepted(path: Path, value: Json): boolean {
    return this.search(path, [value], ([before]) => !before.violations) !== undefined;
  }

  /** Objects for `path` that have only what its schemas require: for both CRDs at once, then for each. */
  smallestObjectsAt(path: Path): Json[] {
    const schemas = path.reduce<Schema[]>(schemasFor, present(this.roots));
    const pinned = new Map(path.length === 0 ? entriesOf(this.identity) : []);
    const found = [schemas, ...schemas.map((schema) => [schema])].map((some) => this.instances.first(some, pinned));
    return found.filter((value) => value !== undefined);
  }

  /** A value that suits `path`. */
  valueAt(path: Path): Json {
    return this.instances.best(present(mapPair(this.roots, (root) => path.reduce(schemaFor, root))));
  }

  private search(path: Path, values: readonly Json[], shows: Test): Witness | undefined {
    for (const value of values) {
      for (const roots of this.choicesOfRoots()) {
        const witness = objectAt(this.surround(roots, path, value, true));
        const outcomes = mapPair(this.sides, ({ crd, version }) => submit(crd, version, witness));
        if (shows(outcomes)) return { witness, outcome: describeOutcomes(witness, outcomes) };
      }
    }
    return undefined;
  }

  private buildIdentity(): JsonObject {
    const { crd, version } = this.sides[0];
    const metadataRules = schemasFor(this.roots, 'metadata');
    const nameRules = schemasFor(metadataRules, 'name');
    const takesUsualName = nameRules.every((rule) => accepts(rule, 'witness'));
    const name = takesUsualName ? 'witness' : this.instances.best([...nameRules, OBJECT_NAME]);
    const metadata = this.instances.first(metadataRules, new Map([['name', name]])) ?? { name };
    return { apiVersion: `${crd.group}/${version.name}`, kind: crd.names.kind, metadata };
  }

  /** Puts `value` at `path`, inside whatever else the schemas require on the way there. */
  private surround(schemas: Schema[], path: Path, value: Json, isRoot = false): Json {
    const [key, ...rest] = path;
    if (key === undefined) return value;
    const inner = this.surround(schemasFor(schemas, key), rest, value);
    const pinned = new Map(isRoot ? entriesOf(this.identity) : []);
    const isRootMetadata = isRoot && key === 'metadata';
    pinned.set(key, isRootMetadata ? { ...objectAt(this.identity.metadata), ...objectAt(inner) } : inner);

    const faultsOnlyAtKey = (candidate: Json): boolean =>
      schemas.every((schema) => violations(schema, candidate).every((violation) => violation.path[0] === key));
    const smallest =
      this.instances.first(schemas, pinned, faultsOnlyAtKey) ??
      this.instances.first(schemas, pinned, () => true) ??
      value;
    return schemas.some(hasRules) ? meetingRules(smallest, { schemas, key, pinned, isRoot }) : smallest;
  }
}

function withValueAt(holder: Json, [key, ...rest]: Path, value: Json): Json {
  return key === undefined ? value : withPart(holder, key, withValueAt(child(holder, key) ?? {}, rest, value));
}
