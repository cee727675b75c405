// Mirrors Crossplane: ForCompositeResource and ForCompositeResourceClaim in internal/xcrd/crd.go, without the fields
// that Crossplane adds to every such CRD.
import pick from 'lodash/pick.js';
import { listAt, objectAt, stringAt, type Json, type JsonObject, type Path } from '../../json.js';
import { CRD_KIND, V1 } from '../../kubernetes/definition.js';
import type { SourceCrd } from '../../migrate/source.js';
import type { Position } from '../../positions.js';

export const COMPOSITE_KIND = 'CompositeResourceDefinition';

const LONGEST_NAME = 63;
const RULES = 'x-kubernetes-validations';
/** What Crossplane takes from the schema of the spec and of the status. */
const TAKEN = ['description', 'properties', 'required', 'oneOf', 'x-kubernetes-preserve-unknown-fields', RULES];
const OF_VERSION = ['name', 'served', 'deprecated', 'deprecationWarning', 'additionalPrinterColumns'];

export function isComposite({ apiVersion, kind }: JsonObject): boolean {
  return kind === COMPOSITE_KIND && stringAt(apiVersion).startsWith('apiextensions.crossplane.io/');
}

/** Where a document has definitions: it may be one, or a list. */
export function compositesAt(value: Json | undefined, at: Path): Path[] {
  if (isComposite(objectAt(value))) return [at];
  const [key, items] = Array.isArray(value) ? [[], value] : [['items'], listAt(value, 'items')];
  return items.flatMap((item, index) => compositesAt(item, [...at, ...key, index]));
}

/** The CRDs that Crossplane makes of a definition, to be compared and never edited. Their paths are the definition's own. */
export function crdsOfComposite(definition: JsonObject, positionOf: (path: Path) => Position | undefined): SourceCrd[] {
  const spec = objectAt(definition, 'spec');
  const usualScope = stringAt(definition, 'apiVersion').endsWith('/v2') ? 'Namespaced' : 'Cluster';
  const scope = stringAt(spec, 'scope').replace('LegacyCluster', 'Cluster') || usualScope;
  const crds = [
    crdOf(spec, objectAt(spec, 'names'), scope),
    ...(spec.claimNames ? [crdOf(spec, objectAt(spec, 'claimNames'), 'Namespaced')] : []),
  ];
  return crds.map((json) => readOnlyCrd(json, positionOf));
}

export function readOnlyCrd(json: JsonObject, positionOf: (path: Path) => Position | undefined): SourceCrd {
  const edit = (): never => {
    throw new TypeError('this CRD is not written anywhere');
  };
  return { variants: [{ json, positionOf, edit, readBack: () => json }], isLeftAlone: true };
}

function crdOf(spec: JsonObject, names: JsonObject, scope: string): JsonObject {
  const versions = listAt(spec, 'versions').map((version) => ({
    ...pick(objectAt(version), OF_VERSION),
    storage: objectAt(version).referenceable === true,
    subresources: { status: {} },
    schema: { openAPIV3Schema: schemaOf(objectAt(version, 'schema', 'openAPIV3Schema')) },
  }));
  return {
    apiVersion: V1,
    kind: CRD_KIND,
    metadata: { name: `${stringAt(names, 'plural')}.${stringAt(spec, 'group')}` },
    spec: { ...pick(spec, 'group', 'conversion'), names, scope, versions },
  };
}

function schemaOf(written: JsonObject): Json {
  const part = (name: string): JsonObject => ({
    type: 'object',
    ...pick(objectAt(written, 'properties', name), TAKEN),
  });
  const { maxLength } = objectAt(written, 'properties', 'metadata', 'properties', 'name');
  const name = {
    type: 'string',
    maxLength: typeof maxLength === 'number' ? Math.min(maxLength, LONGEST_NAME) : LONGEST_NAME,
  };
  return {
    type: 'object',
    required: ['spec'],
    ...pick(written, RULES),
    properties: { metadata: { type: 'object', properties: { name } }, spec: part('spec'), status: part('status') },
  };
}
