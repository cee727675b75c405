import omit from 'lodash/omit.js';
import once from 'lodash/once.js';
import { entriesOf, objectAt, type Json, type JsonObject, type Path } from '../../json.js';
import { hasRules } from '../../kubernetes/cel/rules.js';
import { OBJECT_NAME } from '../../kubernetes/objects/object-names.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts, violations } from '../../kubernetes/schema/validate-value.js';
import type { CrdVersion } from '../fields/field.js';
import { mapPair, type Pair } from '../pair.js';
import { present, schemasFor, type Instances } from './instances.js';
import { meetingRules } from './surroundings.js';

export const LONGEST_REMEMBERED = 2000;

/** Builds complete custom resources of one version around a value. */
export class Objects {
  private readonly roots: Pair<Schema | undefined>;
  /** One small object often shows many changes. */
  private readonly built = new Map<string, JsonObject[]>();

  constructor(
    private readonly sides: Pair<CrdVersion>,
    readonly instances: Instances,
  ) {
    this.roots = mapPair(sides, ({ version }) => version.schema);
  }

  /** The apiVersion, kind and metadata of every counterexample. */
  readonly identity = once((): JsonObject => {
    const { crd, version } = this.sides[0];
    const metadataRules = schemasFor(this.roots, 'metadata');
    const nameRules = schemasFor(metadataRules, 'name');
    const takesUsualName = nameRules.every((rule) => accepts(rule, 'witness'));
    const name = takesUsualName ? 'witness' : this.instances.best([...nameRules, OBJECT_NAME]);
    const metadata = this.instances.first(metadataRules, new Map([['name', name]])) ?? { name };
    return { apiVersion: `${crd.group}/${version.name}`, kind: crd.names.kind, metadata };
  });

  /** The rest of each is built to be valid for both CRDs, or failing that for the first, or for the second. */
  *holding(path: Path, value: Json): Iterable<JsonObject> {
    const key = JSON.stringify([path, value]);
    const built = this.built.get(key) ?? [];
    if (key.length < LONGEST_REMEMBERED) this.built.set(key, built);
    const choices = path.length === 0 ? [[]] : [this.roots, [this.roots[0]], [this.roots[1]]];
    for (const [index, roots] of choices.entries())
      yield (built[index] ??= objectAt(this.surround(present(roots), path, value, true)));
  }

  /** Objects for `path` that have only what its schemas require: for both CRDs at once, then for each. */
  smallestAt(path: Path): Json[] {
    const schemas = path.reduce<Schema[]>(schemasFor, present(this.roots));
    const pinned = new Map(path.length === 0 ? entriesOf(this.identity()) : []);
    const found = [schemas, ...schemas.map((schema) => [schema])].map((some) => this.instances.first(some, pinned));
    return found.filter((value) => value !== undefined);
  }

  /** A value that suits `path`. */
  valueAt(path: Path): Json {
    return this.instances.best(present(mapPair(this.roots, (root) => path.reduce(schemaFor, root))));
  }

  /** Puts `value` at `path`, inside whatever else the schemas require on the way there. */
  private surround(schemas: Schema[], path: Path, value: Json, isRoot = false): Json {
    const [key, ...rest] = path;
    if (key === undefined) return isRoot ? { ...objectAt(value), ...omit(this.identity(), 'metadata') } : value;
    const inner = this.surround(schemasFor(schemas, key), rest, value);
    const pinned = new Map(isRoot ? entriesOf(this.identity()) : []);
    const isRootMetadata = isRoot && key === 'metadata';
    pinned.set(key, isRootMetadata ? { ...objectAt(this.identity().metadata), ...objectAt(inner) } : inner);

    const faultsOnlyAtKey = (candidate: Json): boolean =>
      schemas.every((schema) => violations(schema, candidate).every((violation) => violation.path[0] === key));
    const smallest =
      this.instances.first(schemas, pinned, faultsOnlyAtKey) ??
      this.instances.first(schemas, pinned, () => true) ??
      value;
    return schemas.some(hasRules) ? meetingRules(smallest, { schemas, key, pinned, isRoot }) : smallest;
  }
}
