import { move, remove, report, set, type Step, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { CRD_SHAPE, SCHEMA_KEYWORDS, V1_ONLY_KEYS, type Shape } from '../helpers/known-keys.js';
import { LIST_JUNCTORS } from '../helpers/schemas.js';
import { hasV1Webhook, oldFieldsIn } from '../plain/field-map.js';
import {
  extended,
  isObject,
  listAt,
  objectAt,
  startsWith,
  type Json,
  type JsonObject,
  type Path,
} from '../plain/json.js';
import { closest } from '../plain/spelling.js';

const KEYWORDS = new Set(SCHEMA_KEYWORDS);
const KEYWORD_BY_LOWER_CASE = new Map(SCHEMA_KEYWORDS.map((keyword) => [keyword.toLowerCase(), keyword]));

/** Removes what v1beta1 ignored and v1 rejects. Repairing such a key would switch on a rule that never ran. */
export const ignoredKeys: BuiltInTransform = {
  name: 'ignored-keys',
  description:
    'Removes unknown, misspelt, misplaced and null keys, which v1beta1 ignored. Respells a keyword that worked in another letter case.',
  link: LINKS.fieldValidation,
  needs: [],
  *run(crd, { wasReadAsV1 }) {
    const strays = wasReadAsV1 ? oldFieldsIn(crd) : [];
    for (const path of strays) yield* removeUnknown(path, []);
    const isV1 = crd.apiVersion === 'apiextensions.k8s.io/v1' || hasV1Webhook(crd);
    for (const step of clean(crd, CRD_SHAPE, [], isV1)) {
      if (!strays.some((stray) => startsWith(step.path, stray))) yield step;
    }
  },
};

function* clean(value: Json | undefined, shape: Shape, path: Path, isV1: boolean): Generator<Step, void> {
  if (shape === true) return;
  if (shape === 'schema') return yield* cleanSchema(objectAt(value), path, isV1, false);
  if (isListShape(shape)) {
    for (const [index, item] of listAt(value).entries()) yield* clean(item, shape[0], [...path, index], isV1);
    return;
  }
  for (const [key, item] of Object.entries(objectAt(value))) {
    const at = [...path, key];
    const inner = Object.hasOwn(shape, key) ? shape[key] : undefined;
    const isKnown = V1_ONLY_KEYS.has(key) ? isV1 : inner !== undefined;
    if (!isKnown) yield* removeUnknown(at, Object.keys(shape));
    else if (item === null && path[0] === 'spec') yield* removeNull(at);
    else if (inner) yield* clean(item, inner, at, isV1);
  }
}

function isListShape(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

/** `anyCase`: below `items` and `additionalProperties` the old API server matched keywords in any letter case. */
function* cleanSchema(schema: JsonObject, path: Path, isV1: boolean, anyCase: boolean): Generator<Step, void> {
  for (const key of Object.keys(schema)) {
    if (isV1 && key === 'x-kubernetes-validations') continue;
    const keyword = keywordOf(key, schema, anyCase && !isV1);
    if (!keyword) {
      yield* removeUnknown([...path, key], SCHEMA_KEYWORDS);
      continue;
    }
    if (keyword !== key) {
      const message = `"${key}" worked as "${keyword}" here, and is now spelt so`;
      yield report([...path, key], 'note', 'keyword-respelt', message);
      yield move([...path, key], [...path, keyword], 'v1 matches keywords by letter case');
    }

    const value = schema[key];
    const isNoSchema = keyword === 'items' && !isObject(value) && listAt(value).length === 0;
    if (value === null) yield remove([...path, keyword], 'a null keyword is not set');
    else if (isNoSchema) yield* removeUnknown([...path, keyword], []);
    else if (keyword === 'externalDocs')
      yield* clean(value, { description: true, url: true }, [...path, keyword], isV1);
    else if (typeof value === 'object') {
      const anyCaseBelow = anyCase || keyword === 'items' || keyword === 'additionalProperties';
      for (const [inner, at] of subschemas(keyword, value, extended(path, keyword))) {
        if (inner === null) yield set(at, {}, 'the API server reads a null schema as an empty one');
        else yield* cleanSchema(objectAt(inner), at, isV1, anyCaseBelow);
      }
    }
  }
}

/** The keyword that the API server took a key for, if any. */
function keywordOf(key: string, schema: JsonObject, anyCase: boolean): string | undefined {
  if (KEYWORDS.has(key)) return key;
  const respelt = anyCase ? KEYWORD_BY_LOWER_CASE.get(key.toLowerCase()) : undefined;
  // Beside the right spelling, the other one had no effect.
  return respelt !== undefined && respelt in schema ? undefined : respelt;
}

function subschemas(keyword: string, value: Json, path: Path): [Json | undefined, Path][] {
  if (keyword === 'properties')
    return Object.entries(objectAt(value)).map(([name, inner]) => [inner, extended(path, name)]);
  if (LIST_JUNCTORS.some((junctor) => junctor === keyword))
    return listAt(value).map((inner, index) => [inner, [...path, index]]);
  return ['items', 'additionalProperties', 'not'].includes(keyword) ? [[value, path]] : [];
}

function* removeUnknown(path: Path, known: readonly string[]): Iterable<Step> {
  const key = String(path.at(-1));
  const meant = closest(key, known);
  const advice = meant
    ? `if you meant "${meant}", add that`
    : 'if it should have an effect, add it back in its v1 form';
  yield report(
    path,
    'warning',
    'ignored-key',
    `removed "${key}", which the API server ignored; ${advice} after migrating`,
  );
  yield remove(path, 'the API server ignored it, and strict validation rejects it');
}

function* removeNull(path: Path): Iterable<Step> {
  if (path.at(-2) === 'subresources') {
    const message = `removed "${path.at(-1)}:", which has no value and so never enabled the subresource; {} enables it`;
    yield report(path, 'warning', 'ignored-key', message);
  }
  yield remove(path, 'a null field is not set');
}
