// Mirrors kustomize: api/types/selector.go and Select in api/resmap/reswrangler.go, with apimachinery's label selectors.
import { child, objectAt, stringAt, type Json, type JsonObject } from '../../../json.js';
import { CRD_KIND, nameOf } from '../../../kubernetes/definition.js';
import { matches } from '../../../kubernetes/schema/patterns.js';
import { isPlaceholder } from '../../../kubernetes/schema/unknown-values.js';
import { settingOf } from './kustomization.js';
import { effectiveNamespace, groupAndVersion, NotModelled, type Resource } from './resource.js';

const REQUIREMENT =
  /^(?<absent>!)?\s*(?<key>[\w./-]+)\s*(?:(?<operator>==?|!=|<|>|(?<=\s)in|(?<=\s)notin)\s*(?<operand>\([^)]*\)|[\w.-]*))?$/;

/** Throws a NotModelled where the answer depends on a value that is not known. */
export function selects(selector: Json | undefined, { value, original }: Resource): boolean {
  const { group, version } = groupAndVersion(stringAt(value, 'apiVersion'));
  const setting = (key: string): Json | undefined => settingOf(selector, key);
  return (
    fits(setting('kind'), stringAt(value, 'kind')) &&
    fits(setting('group'), group) &&
    fits(setting('version'), version) &&
    [original, value].some((object) => fits(setting('name'), nameOf(object))) &&
    [original, value].some((object) => fits(setting('namespace'), effectiveNamespace(object))) &&
    meetsAll(stringAt(setting('labelSelector')), objectAt(value, 'metadata', 'labels')) &&
    meetsAll(stringAt(setting('annotationSelector')), objectAt(value, 'metadata', 'annotations'))
  );
}

/** A selector's fields are regular expressions for the whole text. One that is left out fits all. */
export function fits(pattern: Json | undefined, text: string): boolean {
  return (
    !pattern || pattern === text || (/[^\w-]/.test(stringAt(pattern)) && matches(`^(?:${stringAt(pattern)})$`, text))
  );
}

function meetsAll(selector: string, labels: JsonObject): boolean {
  // Commas separate requirements, except within the brackets of a set.
  const requirements = selector.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
  return requirements.every((requirement) => requirement.trim() === '' || meets(requirement.trim(), labels));
}

function meets(requirement: string, labels: JsonObject): boolean {
  const { absent, key, operator, operand = '' } = REQUIREMENT.exec(requirement)?.groups ?? {};
  if (key === undefined) throw new NotModelled('its selector is not understood');
  const written = child(labels, key);
  const value = typeof written === 'object' || written === undefined ? undefined : String(written);
  if (!operator) return absent ? value === undefined : value !== undefined;
  if (value !== undefined && isPlaceholder(value))
    throw new NotModelled(`it selects by ${key}, whose value is filled in later`);

  if (operator === '<') return Number(value) < Number(operand);
  if (operator === '>') return Number(value) > Number(operand);
  const members = operand.replaceAll(/[()\s]/g, '').split(',');
  const isMember = value !== undefined && members.includes(value);
  return operator === '!=' || operator === 'notin' ? !isMember : isMember;
}

export function selectsOnlyV1beta1(selector: Json | undefined): boolean {
  const version = settingOf(selector, 'version');
  return fits(version, 'v1beta1') && !fits(version, 'v1');
}

/** Whether it says that it is for CRDs, and so reaches nothing else. */
export function namesCrds(selector: Json | undefined): boolean {
  return settingOf(selector, 'kind') === CRD_KIND || settingOf(selector, 'group') === 'apiextensions.k8s.io';
}
