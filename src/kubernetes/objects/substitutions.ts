// Mirrors Flux: SubstituteVariables in pkg/kustomize/kustomize_varsub.go, as far as it needs no variables.
import {
  entriesOf,
  isObject,
  objectAt,
  stringAt,
  withPart,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import { exactChild, isPastSafeRange } from '../../large-integers.js';
import { schemaFor, type Schema } from '../schema/schema.js';
import { unknownValue, VARIABLE } from '../schema/unknown-values.js';

const WITH_DEFAULT = /(?<!\$)\$\{[A-Za-z_]\w*:?[-=]([^{}]*)\}/g;
const CIPHERTEXT = /^ENC\[\w+,data:/;
const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
const NOT_A_STRING = /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$/;

export interface Substituted {
  object: JsonObject;
  /** Where it has a value that is not known. */
  unknown: Path[];
}

/** A manifest as the API server will get it: `${NAME:=x}` is x, and any other variable or encrypted value is unknown.
 * An integer past 2^53 becomes exact. */
export function substitute(manifest: JsonObject, root: Schema | undefined): Substituted {
  const metadata = objectAt(manifest, 'metadata');
  const isEncrypted = isObject(manifest.sops) && manifest.sops.mac !== undefined;
  // What comes from a cluster has a uid, and all of it is meant as it stands.
  const hasVariables =
    metadata.uid === undefined &&
    !['labels', 'annotations'].some((key) => stringAt(metadata, key, SWITCH) === 'disabled');
  const unknown: Path[] = [];

  const ofText = (text: string, schema: Schema | undefined): Json | undefined => {
    if (isEncrypted && CIPHERTEXT.test(text)) return undefined;
    if (!hasVariables || !text.includes('${')) return text;
    const filled = text.replaceAll(WITH_DEFAULT, '$1');
    if (VARIABLE.test(filled) || filled === '') return undefined;
    if (!NOT_A_STRING.test(filled)) return filled.replaceAll('$${', '${');
    // Whether `"${PORT:=80}"` stays a string depends on the program that fills it in.
    return !schema || schema.type === 'string' ? undefined : (JSON.parse(filled) as Json);
  };
  const visit = (value: Json, schema: Schema | undefined, path: Path): Json => {
    if (typeof value === 'string') {
      const filled = ofText(value, schema);
      if (filled === undefined) unknown.push(path);
      return filled === undefined ? unknownValue(value) : filled;
    }
    let result: Json = value;
    for (const [key, inner] of entriesOf(value)) {
      if (isPastSafeRange(inner) && path[0] !== 'metadata') result = withPart(result, key, exactChild(value, key));
      if (typeof inner === 'string' ? !/\$\{|^ENC\[/.test(inner) : typeof inner !== 'object') continue;
      const filled = visit(inner, schemaFor(schema, key), [...path, key]);
      if (filled !== inner) result = withPart(result, key, filled);
    }
    return result;
  };
  const object = objectAt(visit(isEncrypted ? withPart(manifest, 'sops', undefined) : manifest, root, []));
  return { object, unknown };
}
