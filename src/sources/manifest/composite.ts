// Mirrors Crossplane: ForCompositeResource and ForCompositeResourceClaim in internal/xcrd/crd.go, with the fields
// of internal/xcrd/schemas.go. What is inside those fields is left open.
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

const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const OPEN_LIST = { type: 'array', items: OPEN };
const OF_CLAIM_AND_COMPOSITE = {
  compositionRef: OPEN,
  compositionSelector: OPEN,
  compositionRevisionRef: OPEN,
  compositionRevisionSelector: OPEN,
  compositionUpdatePolicy: { type: 'string', enum: ['Automatic', 'Manual'] },
  publishConnectionDetailsTo: OPEN,
  writeConnectionSecretToRef: OPEN,
};
/** The fields that Crossplane adds to the spec. Since version 2, they are all under one, except in the legacy scope. */
const ADDED_TO_SPEC = {
  claim: {
    ...OF_CLAIM_AND_COMPOSITE,
    compositeDeletePolicy: { type: 'string', enum: ['Background', 'Foreground'] },
    resourceRef: OPEN,
  },
  legacy: { ...OF_CLAIM_AND_COMPOSITE, claimRef: OPEN, environmentConfigRefs: OPEN_LIST, resourceRefs: OPEN_LIST },
  current: { crossplane: OPEN },
};
const ADDED_TO_STATUS = {
  conditions: OPEN_LIST,
  connectionDetails: OPEN,
  claimConditionTypes: { type: 'array', items: { type: 'string' } },
};

export function isComposite({ apiVersion, kind }: JsonObject): boolean {
  return kind === COMPOSITE_KIND && stringAt(apiVersion).startsWith('apiextensions.crossplane.io/');
}

/** The CRDs that Crossplane makes of a definition, to be compared and never edited. Their paths are the definition's own. */
export function crdsOfComposite(definition: JsonObject, positionOf: (path: Path) => Position | undefined): SourceCrd[] {
  const spec = objectAt(definition, 'spec');
  const usualScope = stringAt(definition, 'apiVersion').endsWith('/v2') ? 'Namespaced' : 'LegacyCluster';
  const scope = stringAt(spec, 'scope') || usualScope;
  const added = scope === 'LegacyCluster' ? ADDED_TO_SPEC.legacy : ADDED_TO_SPEC.current;
  const crds = [
    crdOf(spec, objectAt(spec, 'names'), scope.replace('LegacyCluster', 'Cluster'), added),
    ...(spec.claimNames ? [crdOf(spec, objectAt(spec, 'claimNames'), 'Namespaced', ADDED_TO_SPEC.claim)] : []),
  ];
  return crds.map((json) => readOnlyCrd(json, positionOf));
}

export function readOnlyCrd(json: JsonObject, positionOf: (path: Path) => Position | undefined): SourceCrd {
  const edit = (): never => {
    throw new TypeError('this CRD is not written anywhere');
  };
  return { variants: [{ json, positionOf, edit, readBack: () => json }], isLeftAlone: true };
}

function crdOf(spec: JsonObject, names: JsonObject, scope: string, addedToSpec: JsonObject): JsonObject {
  const versions = listAt(spec, 'versions').map((version) => ({
    ...pick(objectAt(version), OF_VERSION),
    storage: objectAt(version).referenceable === true,
    subresources: { status: {} },
    schema: { openAPIV3Schema: schemaOf(objectAt(version, 'schema', 'openAPIV3Schema'), addedToSpec) },
  }));
  return {
    apiVersion: V1,
    kind: CRD_KIND,
    metadata: { name: `${stringAt(names, 'plural')}.${stringAt(spec, 'group')}` },
    spec: { ...pick(spec, 'group', 'conversion'), names, scope, versions },
  };
}

function schemaOf(written: JsonObject, addedToSpec: JsonObject): Json {
  const part = (name: string, added: JsonObject): JsonObject => ({
    type: 'object',
    ...pick(objectAt(written, 'properties', name), TAKEN),
    properties: { ...objectAt(written, 'properties', name, 'properties'), ...added },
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
    properties: {
      metadata: { type: 'object', properties: { name } },
      spec: part('spec', addedToSpec),
      status: part('status', ADDED_TO_STATUS),
    },
  };
}
