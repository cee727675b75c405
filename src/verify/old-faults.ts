import { closest } from '../../transforms/core/spelling.js';
import { observe, type Observation } from '../findings/finding.js';
import { toField, type Path } from '../json.js';
import { CA_PLACEHOLDER } from '../kubernetes/admission.js';
import type { Crd, Version } from '../kubernetes/crd.js';
import { KEYWORD_NAMES } from '../kubernetes/decode-schema.js';
import type { Problem } from '../kubernetes/problems.js';
import { RESOURCE_FIELDS } from '../kubernetes/prune.js';
import { schemaFor, type Schema } from '../kubernetes/schema.js';

const ANNOTATION_BYTES = 256 * 1024;
const STEP = /\.((?:\\.|[^.[])+)|\['([^']*)'\]|\[[^\]]*\]/g;
const SHOWN_BY_COLUMN: Record<string, readonly string[]> = {
  integer: ['integer', 'number'],
  number: ['integer', 'number'],
  boolean: ['boolean'],
  date: ['string'],
};

/** Faults that a migration neither causes nor mends. */
export function* findOldFaults(crd: Crd): Iterable<Observation> {
  for (const version of crd.versions) {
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
      yield* checkPath(
        version,
        jsonPath,
        SHOWN_BY_COLUMN[type],
        [...at, 'jsonPath'],
        `the column ${name} may stay empty: its path`,
      );
    }
  }
  const bytes = Buffer.byteLength(JSON.stringify(crd.json));
  if (bytes > ANNOTATION_BYTES) {
    const message = `plain \`kubectl apply\` refuses this CRD: ${Math.ceil(bytes / 1024)} KiB does not fit its 256 KiB annotation; use \`kubectl apply --server-side\``;
    yield observe('too-large-for-apply', ['metadata', 'name'], message);
  }
  const { caBundle } = crd.conversion;
  if (
    caBundle &&
    caBundle !== CA_PLACEHOLDER &&
    /^[a-z\d+/]+=*$/i.test(caBundle) &&
    caBundle.length % 4 === 0 &&
    !Buffer.from(caBundle, 'base64').includes('BEGIN CERTIFICATE')
  ) {
    const message =
      'a current server never establishes the CRD while caBundle holds no certificate; remove the placeholder';
    yield observe('ca-bundle-invalid', ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'], message);
  }
}

function* checkPath(
  version: Version,
  path: string,
  types: readonly string[] | undefined,
  at: Path,
  lead: string,
): Generator<Observation, void, void> {
  let schema = version.schema;
  const warn = (fault: string): Observation =>
    observe('path-suspect', at, `${lead} ${path} ${fault}`, { version: version.name, field: path });
  for (const step of path.matchAll(STEP)) {
    const key = step[1]?.replaceAll('\\', '') ?? step[2] ?? 0;
    if (key === '*' || path.includes('..') || (step.index === 0 && RESOURCE_FIELDS.includes(String(key)))) return;
    const parent = schema;
    schema = schemaFor(parent, key);
    if (schema) continue;
    // Nothing can be said of a free-form object, or of a status that has no schema.
    const isClosed = parent?.properties ?? (parent?.type && parent.type !== 'object');
    if (!parent || !isClosed || (step.index === 0 && (key === 'status' || key === 'spec'))) return;
    const meant = suggest(String(key), parent, step.index + step[0].length === path.length ? types : undefined);
    const advice = meant
      ? `did you mean ${path.slice(0, step.index)}.${meant}${path.slice(step.index + step[0].length)}?`
      : 'declare it, or correct the path';
    return yield warn(`points at no declared field; ${advice}`);
  }
  if (path && types && schema?.type && !types.includes(schema.type))
    yield warn(`points at a field of type ${schema.type}, not ${types[0]}; change one of the two`);
}

function suggest(name: string, parent: Schema, types: readonly string[] | undefined): string | undefined {
  const names = [...(parent.properties ?? [])]
    .filter(([, { type }]) => !types || !type || types.includes(type))
    .map(([key]) => key);
  const overlaps = (other: string): boolean =>
    other.toLowerCase().includes(name.toLowerCase()) || name.toLowerCase().includes(other.toLowerCase());
  return closest(name, names) ?? names.find(overlaps);
}

/** Keys of the first CRD that its server ignored. */
export function describeIgnoredKeys(problems: readonly Problem[]): Observation[] {
  return problems
    .filter(({ kind }) => kind === 'unknown-key')
    .map(({ at }) => {
      const meant = closest(String(at.at(-1)), KEYWORD_NAMES);
      return observe(
        'ignored-key',
        [],
        `the server ignored ${toField(at).slice(1)} in the first CRD${meant ? `; did you mean "${meant}"?` : ''}`,
      );
    });
}
