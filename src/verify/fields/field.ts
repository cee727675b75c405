import { isSameJson, type Path } from '../../json.js';
import { storedVersionsOf } from '../../kubernetes/crd/update.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { rootPruning, storageFor } from '../../kubernetes/objects/storage.js';
import { RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { allowsType, schemaFor, withBranches, type Schema } from '../../kubernetes/schema/schema.js';
import type { Releases } from '../../kubernetes/server.js';
import { mapPair, type Pair } from '../pair.js';
import { isRequired } from './keywords.js';
import { declaresFields, isKnownToBeSent } from './new-names.js';
import { isSameTreatment, keeps, treatmentBelow, type Treatment } from './treatment.js';

export interface CrdVersion {
  crd: Crd;
  version: Version;
}

/** What the fields of one version share. */
export interface Endpoints {
  sides: Pair<CrdVersion>;
  /** Whether the assumption `new-names` also holds where the first CRD kept undeclared fields. */
  trustsKeptNames: boolean;
  /** Whether the first CRD has the meaning of a v1beta1 one. */
  isMigration: boolean;
  /** A proof has to hold on each of these. */
  releases: Releases;
}

/** What one CRD does with a field, on each way through its versions. Behind a webhook there is only the one way. */
export interface Side {
  /** The version that a request goes to. */
  own: Treatment;
  /** The version that prunes it again before it is stored. */
  storage: Treatment;
  /** The versions in which objects may be stored. A read gives them the defaults of those. */
  storedIn: readonly Treatment[];
  /** The other versions that may have given a stored object its values. */
  others: readonly Treatment[];
}

/** A field of the objects of one version, with what each CRD says of it. The object itself counts as one. */
export class Field {
  /** A path to it in an object, with a made-up key for the values of a map. */
  readonly path: Path;
  readonly schemas: Pair<Schema | undefined>;
  /** The nearest place in the second CRD. */
  readonly at: Path;
  private children: Map<string | number, Field> | undefined;

  constructor(
    readonly endpoints: Endpoints,
    readonly sides: Pair<Side>,
    /** The first CRD's schema as it was written. In `sides` it has the deliberate changes written into it. */
    readonly original: Schema | undefined,
    /** How it is shown: `.spec.ports[*].name`. Empty for the object itself. */
    readonly name = '',
    readonly parent?: Field,
    readonly key?: string | number,
  ) {
    this.path = parent && key !== undefined ? [...parent.path, key] : [];
    this.schemas = mapPair(sides, ({ own }) => own.schema);
    this.at = this.schemas[1]?.at ?? parent?.at ?? endpoints.sides[1].version.at;
  }

  below(key: string | number, step = `.${key}`): Field {
    this.children ??= new Map();
    const known = this.children.get(key);
    if (known) return known;
    const sides = mapPair(this.sides, (side) => sideBelow(side, key));
    const field = new Field(this.endpoints, sides, schemaFor(this.original, key), this.name + step, this, key);
    this.children.set(key, field);
    return field;
  }

  get items(): Field {
    return this.below(0, '[*]');
  }

  /** One made-up key stands for all that no schema names. */
  get otherKeys(): Field {
    return this.below(freshKey(this.schemasInPlay), '.*');
  }

  /** The keys that some schema names. */
  get names(): string[] {
    const names = new Set<string>(this.schemas[0]?.required);
    for (const schema of this.schemasInPlay) for (const name of schema.properties?.keys() ?? []) names.add(name);
    // A resource keeps these without declaring them.
    if (!this.parent || this.schemas.some((schema) => schema?.embeddedResource))
      for (const name of RESOURCE_FIELDS) names.add(name);
    return [...names];
  }

  /** Its schemas in both CRDs, and in their storage versions. */
  get schemasInPlay(): Schema[] {
    const all = this.sides.flatMap(({ own, storage }) => [own.schema, storage.schema]);
    return [...new Set(all)].filter((schema) => schema !== undefined);
  }

  /** What only one CRD can hold is rejected as a whole, and what neither can hold does not matter. */
  get holdsKeys(): boolean {
    return this.schemas.every(allowsKeys);
  }

  get holdsItems(): boolean {
    if (!this.parent || !this.schemas.every((schema) => allowsType(schema, 'array') && schema?.maxItems !== 0))
      return false;
    // An untyped field with no `items` may hold lists in lists without end. Its keys show how it is pruned.
    const schemas = this.schemasInPlay;
    return (
      schemas.some(({ items }) => items) ||
      (schemas.length > 0 && !this.schemas.every((schema) => allowsType(schema, 'object')))
    );
  }

  /** Whether it is the apiVersion, the kind or the metadata of the object itself. */
  get isIdentity(): boolean {
    return this.path.length === 1 && RESOURCE_FIELDS.includes(String(this.key));
  }

  /** Whether both CRDs treat it alike, with all that is in it. */
  get isSettled(): boolean {
    const [before, after] = this.sides;
    const isStoredAlike = isSameTreatment(before.storage, after.storage);
    return isStoredAlike && isSameTreatment(before.own, after.own);
  }

  /** Whether only the second CRD declares it, and no object has it. That rests on the assumption `new-names`. */
  get isUnused(): boolean {
    const { parent, key } = this;
    const [{ own, others }] = this.sides;
    if (!parent || typeof key !== 'string' || own.schema || !this.schemas[1] || isOfResource(this)) return false;
    const keepers = [own, ...others].filter(keeps);
    const { trustsKeptNames, sides } = this.endpoints;
    const isNewName = (): boolean =>
      (declaresFields(parent) || parent.isUnused) && !isKnownToBeSent(this, sides[0].crd);
    if (keepers.length === 0) return !trustsKeptNames || isNewName();
    const isNamedNow = parent.schemas[1]?.properties?.has(key) === true;
    const wasKnown = keepers.some(({ schema }) => schema) || speaksOf(parent, key);
    return trustsKeptNames && isNamedNow && !wasKnown && isNewName();
  }

  /** Whether the second CRD gives it one and the same default, or none, on each way through the versions. */
  get hasEvenDefault(): boolean {
    const { own, storedIn, others } = this.sides[1];
    return [...storedIn, ...others.filter(keeps)].every(({ schema }) =>
      isSameJson(schema?.default, own.schema?.default),
    );
  }
}

/** The API server knows the apiVersion, the kind and the metadata of a resource, so no name in them is new. */
function isOfResource({ parent, key }: Field): boolean {
  if (!parent) return false;
  const isResource = !parent.parent || parent.schemas[0]?.embeddedResource === true;
  return (isResource && RESOURCE_FIELDS.includes(String(key))) || isOfResource(parent);
}

function allowsKeys(schema: Schema | undefined): boolean {
  const isClosed = schema?.additionalProperties === false && !schema.properties;
  return allowsType(schema, 'object') && !isClosed && schema?.maxProperties !== 0;
}

/** A key that a check asks for has been in use, whatever its value. */
function speaksOf(parent: Field, key: string): boolean {
  return oldSchemasOf(parent).some((part) => isRequired(part, key) || part.properties?.has(key));
}

/** With what the junctors at and above it say of it. */
function oldSchemasOf({ parent, key = '', schemas: [own] }: Field): Schema[] {
  const schemas = parent ? oldSchemasOf(parent).map((schema) => schemaFor(schema, key)) : [own];
  return schemas.flatMap((schema) => (schema ? withBranches(schema) : []));
}

function sideBelow({ own, storage, storedIn, others }: Side, key: string | number): Side {
  const ownBelow = treatmentBelow(own, key);
  const step = (treatment: Treatment): Treatment => (treatment === own ? ownBelow : treatmentBelow(treatment, key));
  return { own: ownBelow, storage: step(storage), storedIn: storedIn.map(step), others: others.map(step) };
}

/** A name that none of the schemas declares. */
export function freshKey(schemas: readonly (Schema | undefined)[], index = 0): string {
  let key = index === 0 ? 'undeclared' : `undeclared${index}`;
  while (schemas.some((schema) => schema?.properties?.has(key) || isRequired(schema, key))) key += 'X';
  return key;
}

/** The object itself. `meant` stands for the first CRD's schema. */
export function rootField(endpoints: Endpoints, meant: Schema | undefined): Field {
  const [before, after] = endpoints.sides;
  const stored = storedVersionsOf(before.crd);
  const first = sideOf(before, meant, stored);
  // No v1beta1 server let an update keep an invalid value that another version had written.
  const others = endpoints.isMigration ? [] : first.others;
  const sides = [{ ...first, others }, sideOf(after, after.version.schema, stored)] as const;
  return new Field(endpoints, sides, before.version.schema);
}

function sideOf({ crd, version }: CrdVersion, schema: Schema | undefined, storedNames: readonly string[]): Side {
  const own = { schema, pruning: rootPruning(crd, version) };
  if (crd.conversion.strategy === 'Webhook') return { own, storage: own, storedIn: [own], others: [] };
  const treatmentIn = (each: Version): Treatment =>
    each === version ? own : { schema: each.schema, pruning: rootPruning(crd, each) };
  const storedIn = crd.versions.filter(({ name, storage }) => storage || storedNames.includes(name));
  const others = crd.versions.filter((each) => each !== version && (each.served || storedIn.includes(each)));
  return {
    own,
    storage: treatmentIn(storageFor(crd, version)),
    storedIn: storedIn.map(treatmentIn),
    others: others.map(treatmentIn),
  };
}
