import { closest } from '../../transforms/plain/spelling.js';
import type { Path } from '../json.js';
import { CA_PLACEHOLDER } from '../kubernetes/crd/validate-crd.js';
import type { Crd, Version } from '../kubernetes/definition.js';
import { unparsedPart } from '../kubernetes/json-path.js';
import { boundsOutsideFormat, fitsNumberFormat } from '../kubernetes/schema/later-formats.js';
import { ANNOTATION_BYTES } from '../kubernetes/schema/object-meta.js';
import { RESOURCE_FIELDS } from '../kubernetes/schema/prune.js';
import { schemaFor, subschemas, type Schema } from '../kubernetes/schema/schema.js';
import { isPlaceholder } from '../kubernetes/schema/unknown-values.js';
import { FIRST_RELEASE } from '../kubernetes/server.js';
import { observe, type Observation } from '../report/finding.js';

const STEP = /\.((?:\\.|[^.[])+)|\['([^']*)'\]|\[[^\]]*\]/g;
const SHOWN_BY_COLUMN: Record<string, readonly string[]> = {
  integer: ['integer', 'number'],
  number: ['integer', 'number'],
  boolean: ['boolean'],
  date: ['string'],
};

/** Faults that a migration neither causes nor fixes. */
export function* findExistingFaults(crd: Crd): Iterable<Observation> {
  for (const version of crd.versions) {
    if (version.schema) yield* withFormat(version.schema).flatMap((schema) => findOverflows(schema, version.name));
    for (const [key, path] of Object.entries(version.scale ?? {})) {
      const isSelector = key === 'labelSelectorPath';
      const consequence = isSelector ? 'autoscalers find no pods' : '`kubectl scale` and autoscalers cannot work';
      yield* checkPath(
        version,
        path,
        [isSelector ? 'string' : 'integer'],
        [...version.at, 'subresources', 'scale', key],
        `${consequence}: ${key}`,
      );
    }
    for (const { name, type, jsonPath, at } of version.columns) {
      const unparsed = unparsedPart(jsonPath);
      if (unparsed !== undefined) {
        const message = `\`kubectl get\` shows neither the column ${name} nor any after it: its path does not parse at ${unparsed}; write a key as .name, with \\. for a dot in it`;
        yield observe('path-suspect', [...at, 'jsonPath'], message, { version: version.name, field: jsonPath });
        continue;
      }
      yield* checkPath(
        version,
        jsonPath,
        SHOWN_BY_COLUMN[type],
        [...at, 'jsonPath'],
        `the column ${name} may stay empty: its path`,
      );
    }
  }
  const bytes = crd.bytes();
  if (bytes > ANNOTATION_BYTES) {
    const message = `plain \`kubectl apply\` rejects this CRD: ${Math.ceil(bytes / 1024)} KiB does not fit its 256 KiB annotation; use \`kubectl apply --server-side\``;
    yield observe('too-large-for-apply', ['metadata', 'name'], message);
  }
  if (isBase64WithNoCertificate(crd.conversion.caBundle)) {
    const message =
      'a current API server never establishes the CRD while caBundle holds no certificate; remove the placeholder';
    yield observe('ca-bundle-invalid', ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'], message);
  }
}

/** The keywords whose numbers a value may have to be. */
function numbersOutsideFormat(schema: Schema): string[] {
  const ofValues = (['default', 'enum'] as const).filter((keyword) =>
    [schema[keyword] ?? null].flat().some((value) => !fitsNumberFormat(schema, value)),
  );
  return [...boundsOutsideFormat(schema), ...ofValues];
}

/** The schemas of the fields that have a format. */
function withFormat(schema: Schema, found: Schema[] = []): Schema[] {
  if (schema.format !== undefined) found.push(schema);
  for (const inner of subschemas(schema)) withFormat(inner, found);
  return found;
}

function findOverflows(schema: Schema, version: string): Observation[] {
  return numbersOutsideFormat(schema).map((keyword) => {
    const message = `the ${keyword} does not fit the format ${schema.format}, which Kubernetes enforces from 1.${FIRST_RELEASE.numberFormats} on${keyword === 'default' || keyword === 'enum' ? '' : ', and then rejects every value of the field'}; use a wider format`;
    return observe('format-overflow', [...schema.at, keyword], message, { version });
  });
}

/** What is no base64, or is kubebuilder's own placeholder, makes the CRD invalid, and is reported as that. */
function isBase64WithNoCertificate(caBundle: string | undefined): boolean {
  if (!caBundle || caBundle === CA_PLACEHOLDER || isPlaceholder(caBundle)) return false;
  const isBase64 = /^[a-z\d+/]+=*$/i.test(caBundle) && caBundle.length % 4 === 0;
  return isBase64 && !Buffer.from(caBundle, 'base64').includes('BEGIN CERTIFICATE');
}

function checkPath(
  version: Version,
  path: string,
  types: readonly string[] | undefined,
  at: Path,
  lead: string,
): Observation[] {
  const fault = faultOfPath(path, version.schema, types);
  return fault ? [observe('path-suspect', at, `${lead} ${path} ${fault}`, { version: version.name, field: path })] : [];
}

/** What is wrong with a JSONPath that should lead to a field of one of these types. */
function faultOfPath(path: string, root: Schema | undefined, types: readonly string[] | undefined): string | undefined {
  if (path === '' || path.includes('..')) return undefined;
  let schema = root;
  for (const step of path.matchAll(STEP)) {
    const [text, name, quotedName] = step;
    const key = name?.replaceAll('\\', '') ?? quotedName ?? 0;
    const isAtRoot = step.index === 0;
    if (key === '*' || (isAtRoot && RESOURCE_FIELDS.includes(String(key)))) return undefined;
    const parent = schema;
    schema = schemaFor(parent, key);
    if (schema) continue;

    // Nothing can be said of a free-form object, or of a spec or status that has no schema.
    const isFreeForm = !parent?.properties && (parent?.type ?? 'object') === 'object';
    if (!parent || isFreeForm || (isAtRoot && (key === 'status' || key === 'spec'))) return undefined;
    const rest = path.slice(step.index + text.length);
    const meant = suggest(String(key), parent, rest === '' ? types : undefined);
    const advice = meant
      ? `did you mean ${path.slice(0, step.index)}.${meant}${rest}?`
      : 'declare it, or correct the path';
    return `points at no declared field; ${advice}`;
  }
  if (!types || !schema?.type || types.includes(schema.type)) return undefined;
  return `points at a field of type ${schema.type}, not ${types[0]}; change one of the two`;
}

function suggest(name: string, parent: Schema, types: readonly string[] | undefined): string | undefined {
  const names = [...(parent.properties ?? [])]
    .filter(([, { type }]) => !types || !type || types.includes(type))
    .map(([key]) => key);
  const overlaps = (other: string): boolean =>
    other.toLowerCase().includes(name.toLowerCase()) || name.toLowerCase().includes(other.toLowerCase());
  return closest(name, names) ?? names.find(overlaps);
}

/** Equal for a fault that two forms of a CRD share, though its size or the position of its version may differ. */
export function identityOfFault({ code, version, field, at, message }: Observation): string {
  return JSON.stringify(code === 'too-large-for-apply' ? code : [code, version, field ?? at.slice(3), message]);
}
