// Mirrors apiextensions-apiserver: ValidFieldPath in pkg/apiserver/schema/cel/validation.go.
import { mapValues, type Schema } from './schema.js';

const STEP = /\.([^.[\]]+)|\['((?:\\.|[^'\\])*)'\]/gy;

/** The schema at a path such as `.spec.labels['a.b']`. Undefined where that is no path of declared fields. */
export function schemaAtFieldPath(root: Schema, path: string): Schema | undefined {
  if (path.replaceAll(STEP, '') !== '') return undefined;
  let schema: Schema | undefined = root;
  for (const key of stepsOfFieldPath(path))
    schema = schema?.properties ? schema.properties.get(key) : mapValues(schema);
  return schema;
}

export function stepsOfFieldPath(path: string): string[] {
  return Array.from(path.matchAll(STEP), ([, name, quoted = '']) => name ?? quoted.replaceAll(/\\(.)/g, '$1'));
}
