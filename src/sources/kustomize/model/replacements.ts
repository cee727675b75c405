// Mirrors kustomize: api/filters/replacement.
import { set } from '../../../../transforms/core/contract.js';
import { child, isObject, listAt, stringAt, valueAt, type Json, type Path } from '../../../json.js';
import { APPROVAL } from '../../../kubernetes/crd/validate-crd.js';
import { edited } from './json-patch.js';
import { settingOf } from './kustomization.js';
import { describeResource, isCrd, NotModelled, type Resource } from './resource.js';
import { selects } from './selectors.js';

/** Keys whose values decide how a CRD is migrated, so that a stand-in for the value will not do. */
const KEYS_THE_MIGRATION_READS =
  /^(apiVersion|kind|type|strategy|served|storage|preserveUnknownFields|nullable|additionalProperties|x-kubernetes-.*)$/;
const NUMERIC = /^(port|priority|multipleOf|m(in|ax)(imum|Length|Items|Properties))$/;
const SOME_NUMBER = 997;

/** Dots separate the steps, except within brackets and after a backslash. */
export function splitFieldPath(fieldPath: string): string[] {
  return fieldPath.match(/(?:\[[^\]]*\]|\\\.|[^.])+/g) ?? [];
}

export function fieldPathsOf(target: Json | undefined): string[] {
  const written = listAt(settingOf(target, 'fieldPaths')).map((path) => stringAt(path));
  return written.length > 0 ? written : ['metadata.name'];
}

/** The fields that a path leads to. A step is a key, an index, `*`, or `[key=value]`. */
export function fieldsAt(value: Json | undefined, steps: readonly string[], creates: boolean, path: Path = []): Path[] {
  const [step, ...rest] = steps;
  if (step === undefined) return [path];
  const below = (key: string | number): Path[] => fieldsAt(child(value, key), rest, creates, [...path, key]);
  const selectsItems = /^(\*|\d+|\[[^\]]*=[^\]]*\])$/.test(step);
  if (selectsItems && !isObject(value)) {
    const indexes = [...listAt(value).keys()].filter((index) => selectsItem(step, index, child(value, index)));
    if (creates && indexes.length === 0 && step !== '*') throw new NotModelled('it creates an item of a list');
    return indexes.flatMap(below);
  }
  const key = step.replace(/^\[(.*)\]$/, '$1').replaceAll('\\.', '.');
  return child(value, key) !== undefined || creates ? below(key) : [];
}

function selectsItem(step: string, index: number, item: Json | undefined): boolean {
  const [, key, wanted] = /^\[([^=]*)=(.*)\]$/.exec(step) ?? [];
  if (key === undefined) return step === '*' || Number(step) === index;
  return stringAt(key === '' ? item : child(item, key)) === wanted;
}

export function isTargetOf(target: Json | undefined, resource: Resource): boolean {
  const rejects = listAt(settingOf(target, 'reject'));
  return selects(settingOf(target, 'select'), resource) && !rejects.some((reject) => selects(reject, resource));
}

/** What a replacement copies, as far as that is known: of other objects the model has only the names. */
export function describeSource(replacement: Json | undefined, resources: readonly Resource[]): string {
  const source = settingOf(replacement, 'source');
  const steps = splitFieldPath(stringAt(settingOf(source, 'fieldPath')) || 'metadata.name');
  const sources = source ? resources.filter((resource) => selects(source, resource)) : [];
  const values = sources.map((resource) =>
    isCrd(resource)
      ? fieldsAt(resource.value, steps, false).map((path) => valueAt(resource.value, path))
      : [describeResource(resource), ...steps],
  );
  return JSON.stringify(values);
}

/** Undefined where a field is missing, which fails the build. */
export function applyReplacement(resource: Resource, target: Json | undefined, source: string): Resource | undefined {
  const fieldPaths = fieldPathsOf(target);
  const creates = settingOf(settingOf(target, 'options'), 'create') === true;
  let { value, history } = resource;
  for (const fieldPath of fieldPaths) {
    if (!isCrd(resource)) history = [...history, `${fieldPath} from ${source}`];
    const steps = splitFieldPath(fieldPath);
    if (!resource.isWhole && !['labels', 'annotations'].includes(steps[1] ?? '')) continue;
    const paths = fieldsAt(value, steps, creates);
    if (paths.length === 0 && isCrd(resource)) return undefined;
    value = edited(
      value,
      ...paths.map((path) => set(path, standInFor(path, valueAt(value, path), source, isCrd(resource)))),
    );
  }
  return { ...resource, value, history };
}

function standInFor(path: Path, current: Json | undefined, source: string, isInCrd: boolean): Json {
  const key = String(path.at(-1));
  const isLabelOrAnnotation = path[0] === 'metadata' && path.length === 3;
  const isRead =
    KEYS_THE_MIGRATION_READS.test(key) &&
    path[1] !== 'names' &&
    !path.includes('additionalPrinterColumns') &&
    !isLabelOrAnnotation;
  const isCollection = current === undefined ? isCollectionKey(key) : typeof current === 'object' && current !== null;
  if (isInCrd && (isRead || isCollection || key === APPROVAL))
    throw new NotModelled(`it sets ${path.join('.')}, which the migration has to read`);
  if (typeof current === 'number' || (NUMERIC.test(key) && !isLabelOrAnnotation)) return SOME_NUMBER;
  return typeof current === 'boolean' ? !current : `$(replaced by ${source})`;
}

function isCollectionKey(key: string): boolean {
  return /^(spec|validation|schema|openAPIV3Schema|properties|items|subresources|status|scale|additionalPrinterColumns|versions|conversion|webhook\w*|clientConfig|service|labels|annotations|required|enum|default)$/.test(
    key,
  );
}
