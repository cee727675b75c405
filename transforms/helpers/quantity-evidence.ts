import { objectAt, stringAt, type Json, type JsonObject } from '../plain/json.js';
import { sampledValues, type SchemaNode } from './schemas.js';

// Whether a string is a resource.Quantity. A wrong yes lets an integer through to a controller that decodes a string.

/** Maps that are resource lists wherever they stand, and those that may just as well hold anything else. */
const SURE_LISTS = /^(podFixed|defaultRequest|maxLimitRequestRatio|m(in|ax)Allowed|allocatedResources)$/;
const POSSIBLE_LISTS = /^(limits|requests|hard|used|overhead|capacity|allocatable)$/;
/** Names that mean a resource list only in a LimitRange item. */
const LIMIT_RANGE_LISTS = /^(max|min|default)$/;
const RESOURCE_NAME = /^(cpu|memory|storage|ephemeral-storage)$/;
const QUANTITY_FIELD = /^(sizeLimit|divisor)$/;
const SUGGESTIVE_NAME = /^(cpu|memory|storage)$|^(cpu|memory|mem|storage|disk|volume)(Size|Limit|Request|Capacity)s?$/;

const RESOURCES_PARENT = /resource|quota/i;
const RESOURCES_PROSE =
  /compute.resources|resource.?(list|name|quantit|requirement|quota)|\bquantit(y|ies)\b|\bcpu\b|\bmemory\b/i;
/** Fields that stand beside a resource list in a volume, a pod, a quota and a node. */
const KNOWN_SIBLINGS = ['accessModes', 'containers', 'scopeSelector', 'nodeInfo'];
/** Names that are resource lists when they stand together, in the status of a quota and of a node. */
const KNOWN_PAIRS = [
  ['hard', 'used'],
  ['capacity', 'allocatable'],
];

/** The suffixes as controller-gen and apimachinery write them. A pattern that only resembles these is the field's own. */
const QUANTITY_PATTERN = /\[KMGTPE\]i\)?\|\[numkMGTPE\]|\[eEinumkKMGTP\]/;
export const QUANTITY = /^[-+]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/;

export function quantityEvidence(node: SchemaNode, samples: readonly JsonObject[]): 'enough' | 'some' | 'none' {
  const { schema, name = '' } = node;
  const hasPattern = QUANTITY_PATTERN.test(stringAt(schema, 'pattern'));
  const byPlace = evidenceOfPlace(node, samples);
  if (!hasPattern && byPlace === 'none') return SUGGESTIVE_NAME.test(name) ? 'some' : 'none';

  const hasOwnRule = schema.enum || schema.format || (schema.pattern && !hasPattern);
  if (hasOwnRule) return byPlace === 'none' && !SUGGESTIVE_NAME.test(name) ? 'none' : 'some';
  if (!sampledValues(node, samples).every(mayBeQuantity)) return 'some';
  return hasPattern ? 'enough' : byPlace;
}

/** A value that is filled in later, or is no string, says nothing against it. */
function mayBeQuantity(value: Json): boolean {
  return typeof value !== 'string' || QUANTITY.test(value) || /\{\{|\$[({]/.test(value);
}

function evidenceOfPlace(
  { keyword, name = '', parent }: SchemaNode,
  samples: readonly JsonObject[],
): 'enough' | 'some' | 'none' {
  const parentName = parent?.name ?? '';
  if (keyword !== 'additionalProperties' || !parent) {
    const isResource = RESOURCE_NAME.test(name) && ['limits', 'requests'].includes(parentName);
    return isResource || QUANTITY_FIELD.test(name) ? 'enough' : 'none';
  }
  const isInLimitRange = parent.parent?.keyword === 'items' && parent.parent.parent?.name === 'limits';
  if (SURE_LISTS.test(parentName) || (isInLimitRange && LIMIT_RANGE_LISTS.test(parentName))) return 'enough';
  if (!POSSIBLE_LISTS.test(parentName)) return 'none';
  return isResourceList(parent, samples) ? 'enough' : 'some';
}

function isResourceList(map: SchemaNode, samples: readonly JsonObject[]): boolean {
  const holder = map.parent;
  const holderName = holder?.name ?? holder?.parent?.name ?? '';
  const siblings = Object.keys(objectAt(holder?.schema, 'properties'));
  // Where a ResourceQuota has it. Beside `soft` it is more likely a scheduling rule or a ulimit.
  const isQuotaLimit = map.name === 'hard' && ['spec', 'status'].includes(holderName) && !siblings.includes('soft');
  const sampledKeys = sampledValues(map, samples).flatMap((value) => Object.keys(objectAt(value)));
  return (
    RESOURCES_PARENT.test(holderName) ||
    [map, holder].some((node) => RESOURCES_PROSE.test(stringAt(node?.schema, 'description'))) ||
    isQuotaLimit ||
    KNOWN_SIBLINGS.some((sibling) => siblings.includes(sibling)) ||
    KNOWN_PAIRS.some((pair) => pair.includes(map.name ?? '') && pair.every((name) => siblings.includes(name))) ||
    sampledKeys.some((key) => RESOURCE_NAME.test(key))
  );
}
