// Mirrors apiextensions-apiserver: ValidFieldPath in pkg/apiserver/schema/cel/validation.go.
import { mapValues, type Schema } from './schema.js';

const STEP = /\.([^.[\]]+)|\['((?:\\.|[^'\\])*)'\]/gy;

/** The schema at a path such as `.spec.labels['a.b']`. Undefined where that is no path of declared fields. */
export function schemaAtFieldPath(root: Schema, path: string): Schema | undefined {
  let schema: Schema | undefined = root;
  let length = 0;
  for (const [step, name, quoted = ''] of path.matchAll(STEP)) {
    const key = name ?? quoted.replaceAll(/\\(.)/g, '$1');
    schema = schema?.properties ? schema.properties.get(key) : mapValues(schema);
    length += step.length;
  }
  return length === path.length ? schema : undefined;
}
