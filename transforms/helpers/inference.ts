import { child, isObject, listAt, type Json, type JsonObject } from '../plain/json.js';
import { QUANTITY } from './quantity-evidence.js';
import { INT_OR_STRING, PRESERVE } from './schemas.js';

// The type of a field, from the values that samples hold there. A wrong type rejects objects, so doubt leaves it open.

/** A field, as far as its type can be guessed from that. */
export interface Place {
  /** For an item of a list, that of the list. Empty for a value of a map. */
  name: string;
  parentName: string;
  /** As in `.spec.ports[*].name`. */
  field: string;
}

const OPEN: JsonObject = { nullable: true, [PRESERVE]: true };
const FILLED_IN_LATER = /\{\{|\$[({]|^<.*>$/;

const MAP_OF_STRINGS = /(^l|L)abels$|(^a|A)nnotations$|(^n|N)odeSelector$/;
const POD_NAME = /(^p|P)od(Template|TemplateSpec|Spec)$/;
const RESOURCE_LIST = /^(limits|requests|hard)$/;
const RESOURCE = /^(cpu|memory|storage|ephemeral-storage|pods|hugepages-.*|.+[./].+)$/;
/** A field has a name that a Go type or a chart's values could have. Anything else is data. */
const NAME_OF_A_FIELD = /^[a-z_$][\w-]*$/i;
const VARIABLE = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/;
/** With so many keys that hardly recur, samples show a map. */
const MANY_KEYS = 8;

const QUANTITY_NAME =
  /^(cpu|memory|storage|ephemeral-storage|sizeLimit)$|(Cpu|CPU|Memory)$|^(cpu|mem|memory)(Limit|Request)s?$/;
const BINARY_QUANTITY = /^\d+(\.\d+)?[KMGTPE]i$/;
const PORT_OR_SHARE = /^ports?$|[a-z]Ports?$|_port$|^(maxSurge|maxUnavailable|minAvailable)$/;
const MAY_BE_A_FRACTION = /(^r|R)atio$|(^f|F)actor$|(^m|M)ultiplier$|(^p|P)robability$|(^f|F)raction$/;

/** `keepsUnknown` says whether the object at a field is to keep the fields that no sample has. */
export function inferSchema(
  values: readonly Json[],
  place: Place,
  keepsUnknown: (field: string) => boolean,
): JsonObject {
  const present = values.filter((value) => value !== null);
  const schema = present.length > 0 ? inferType(present, place, keepsUnknown) : undefined;
  if (!schema) return { ...OPEN };
  return present.length < values.length ? { ...schema, nullable: true } : schema;
}

function inferType(
  values: readonly Json[],
  place: Place,
  keepsUnknown: (field: string) => boolean,
): JsonObject | undefined {
  if (values.every(isObject)) return inferObject(values, place, keepsUnknown);
  if (values.every((value) => Array.isArray(value)))
    return { type: 'array', items: inferSchema(values.flat(), { ...place, field: `${place.field}[*]` }, keepsUnknown) };
  return inferScalar(values, place);
}

function inferScalar(values: readonly Json[], { name, parentName }: Place): JsonObject | undefined {
  const strings = values.filter((value) => typeof value === 'string');
  const written = strings.filter((text) => !FILLED_IN_LATER.test(text));
  const numbers = values.filter((value) => typeof value === 'number');
  if (values.every((value) => typeof value === 'boolean')) return { type: 'boolean' };
  if (strings.length + numbers.length < values.length) return undefined;

  const areWhole = numbers.every((number) => Number.isInteger(number) && Math.abs(number) < 2 ** 63);
  const isNamedAsQuantity = QUANTITY_NAME.test(name) || (RESOURCE_LIST.test(parentName) && name === '');
  const isQuantity =
    written.every((text) => QUANTITY.test(text)) &&
    (isNamedAsQuantity || written.some((text) => BINARY_QUANTITY.test(text)));
  // Int-or-string rejects `cpu: 0.5`.
  if (isQuantity || PORT_OR_SHARE.test(name)) return areWhole ? { [INT_OR_STRING]: true } : undefined;
  if (numbers.length === 0) return written.length > 0 ? { type: 'string' } : undefined;
  if (strings.length > 0) return undefined;
  return { type: areWhole && !MAY_BE_A_FRACTION.test(name) ? 'integer' : 'number' };
}

function inferObject(
  objects: readonly JsonObject[],
  place: Place,
  keepsUnknown: (field: string) => boolean,
): JsonObject {
  const keys = keysOf(objects);
  if (keys.length === 0 || hasKubernetesType(objects, place.name)) return { type: 'object', [PRESERVE]: true };
  if (isMap(objects, place.name)) {
    const values = objects.flatMap((object) => Object.values(object)).map((value) => value ?? null);
    const ofValue = { name: '', parentName: place.name, field: `${place.field}.*` };
    const areLabels = MAP_OF_STRINGS.test(place.name) && values.every((value) => typeof value === 'string');
    return {
      type: 'object',
      additionalProperties: areLabels ? { type: 'string' } : inferSchema(values, ofValue, keepsUnknown),
    };
  }
  const properties = keys.map((key) => [key, inferField(objects, key, place, keepsUnknown)]);
  return {
    type: 'object',
    ...(keepsUnknown(place.field) && { [PRESERVE]: true }),
    properties: Object.fromEntries(properties) as JsonObject,
  };
}

export function inferField(
  objects: readonly JsonObject[],
  name: string,
  holder: Pick<Place, 'name' | 'field'>,
  keepsUnknown: (field: string) => boolean,
): JsonObject {
  return inferSchema(
    valuesOf(objects, name),
    { name, parentName: holder.name, field: `${holder.field}.${name}` },
    keepsUnknown,
  );
}

export function valuesOf(objects: readonly JsonObject[], key: string): Json[] {
  return objects.map((object) => child(object, key)).filter((value) => value !== undefined);
}

/** Sorted, so that the order of the samples does not matter. */
export function keysOf(objects: readonly JsonObject[]): string[] {
  return [...new Set(objects.flatMap((object) => Object.keys(object)))].toSorted();
}

/** An embedded resource, a pod template or a pod spec. Kubernetes gives those far more fields than any samples show. */
export function hasKubernetesType(objects: readonly JsonObject[], name: string): boolean {
  const isPodSpec = (value: Json | undefined): boolean =>
    ['containers', 'initContainers'].some((key) =>
      listAt(value, key).some((item) => child(item, 'name') ?? child(item, 'image')),
    );
  // A reference has an apiVersion and a kind too, and a name beside them.
  const isResource = (object: JsonObject): boolean =>
    Boolean(object.apiVersion && object.kind) &&
    (isObject(object.metadata) || isObject(object.spec) || object.name === undefined);
  return (
    POD_NAME.test(name) || objects.some((object) => isResource(object) || isPodSpec(object) || isPodSpec(object.spec))
  );
}

export function isData(key: string): boolean {
  return !NAME_OF_A_FIELD.test(key) || VARIABLE.test(key);
}

export function isMap(objects: readonly JsonObject[], name: string): boolean {
  const keys = keysOf(objects);
  const values = objects.flatMap((object) => Object.values(object));
  const areScalars = values.every((value) => typeof value !== 'object' || value === null);
  if (keys.some(isData)) return true;
  if (areScalars && (MAP_OF_STRINGS.test(name) || /(^s|S)elector$/.test(name))) return true;
  if (areScalars && RESOURCE_LIST.test(name)) return keys.every((key) => RESOURCE.test(key));
  const areAlike = new Set(values.map((value) => typeof value)).size === 1;
  const hardlyRecur = objects.length > 2 && keys.length >= MANY_KEYS && values.length < 1.2 * keys.length;
  return areAlike && hardlyRecur && name !== 'spec' && name !== 'status';
}
