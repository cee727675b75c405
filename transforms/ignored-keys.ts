import { move, remove, report, set, type Step, type Transform } from './core/contract.js';
import { isObject, listAt, objectAt, type Json, type JsonObject, type Path } from './core/json.js';
import { CRD_SHAPE, SCHEMA_KEYWORDS, V1_ONLY_KEYS, type Shape } from './core/known-keys.js';
import { LIST_JUNCTORS } from './core/schemas.js';
import { closest } from './core/spelling.js';

const KEYWORDS = new Set(SCHEMA_KEYWORDS);
const KEYWORD_BY_LOWER_CASE = new Map(SCHEMA_KEYWORDS.map((keyword) => [keyword.toLowerCase(), keyword]));

/** Removes what v1beta1 ignored and v1 refuses. Repairing such a key would switch on a rule that never ran. */
export const ignoredKeys: Transform = {
  name: 'ignored-keys',
  run: (crd) => clean(crd, CRD_SHAPE, [], crd.apiVersion === 'apiextensions.k8s.io/v1'),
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
    if (V1_ONLY_KEYS.has(key) ? !isV1 : !inner) yield* unknown(at, Object.keys(shape));
    else if (item === null && path[0] === 'spec') yield* empty(at);
    else if (inner) yield* clean(item, inner, at, isV1);
  }
}

function isListShape(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

/** `anyCase`: below `items` and `additionalProperties` the old server matched keywords in any letter case. */
function* cleanSchema(schema: JsonObject, path: Path, isV1: boolean, anyCase: boolean): Generator<Step, void> {
  for (const key of Object.keys(schema)) {
    const value = schema[key];
    if (isV1 && key === 'x-kubernetes-validations') continue;
    const keyword = KEYWORDS.has(key)
      ? key
      : anyCase && !isV1
        ? KEYWORD_BY_LOWER_CASE.get(key.toLowerCase())
        : undefined;
    if (!keyword || (keyword !== key && keyword in schema)) {
      yield* unknown([...path, key], SCHEMA_KEYWORDS);
      continue;
    }
    if (keyword !== key) {
      yield report(
        [...path, key],
        'note',
        'keyword-respelt',
        `"${key}" worked as "${keyword}" here, and is now spelt so`,
      );
      yield move([...path, key], [...path, keyword], 'v1 matches keywords by letter case');
    }
    if (value === null) yield remove([...path, keyword], 'a null keyword is not set');
    else if (keyword === 'items' && !isObject(value) && listAt(value).length === 0)
      yield* unknown([...path, keyword], []);
    else if (typeof value === 'object') {
      for (const [inner, at] of subschemas(keyword, value, [...path, keyword])) {
        const below = anyCase || keyword === 'items' || keyword === 'additionalProperties';
        if (inner === null) yield set(at, {}, 'the server reads a null schema as an empty one');
        else yield* cleanSchema(objectAt(inner), at, isV1, below);
      }
      if (keyword === 'externalDocs') yield* clean(value, { description: true, url: true }, [...path, keyword], isV1);
    }
  }
}

function subschemas(keyword: string, value: Json, path: Path): [Json | undefined, Path][] {
  if (keyword === 'properties') return Object.entries(objectAt(value)).map(([name, inner]) => [inner, [...path, name]]);
  if (LIST_JUNCTORS.some((junctor) => junctor === keyword))
    return listAt(value).map((inner, i) => [inner, [...path, i]]);
  return ['items', 'additionalProperties', 'not'].includes(keyword) ? [[value, path]] : [];
}

function* unknown(path: Path, known: readonly string[]): Iterable<Step> {
  const key = String(path.at(-1));
  const meant = closest(key, known);
  const advice = meant
    ? `if you meant "${meant}", add that`
    : 'if it should have an effect, add it back in its v1 form';
  yield report(path, 'warning', 'ignored-key', `removed "${key}", which the server ignored; ${advice} after migrating`);
  yield remove(path, 'v1beta1 ignored it and v1 refuses it');
}

function* empty(path: Path): Iterable<Step> {
  if (path.at(-2) === 'subresources') {
    const message = `removed "${path.at(-1)}:", which has no value and so never enabled the subresource; {} enables it`;
    yield report(path, 'warning', 'ignored-key', message);
  }
  yield remove(path, 'a null field is not set');
}
