import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import { observe, type Observation } from '../findings/finding.js';
import { child, objectAt, type Json } from '../json.js';
import { APPROVAL, CA_PLACEHOLDER } from '../kubernetes/admission.js';
import type { Column, Conversion, Crd, Version } from '../kubernetes/crd.js';
import { quoted } from './site.js';

const EXPECTED_ANNOTATIONS = new Set([APPROVAL, 'kubectl.kubernetes.io/last-applied-configuration']);

/** Everything about two CRDs but their schemas. */
export function* compareSurface(before: Crd, after: Crd): Iterable<Observation> {
  if (before.group !== after.group) {
    yield observe(
      'names-changed',
      ['spec', 'group'],
      `existing objects and clients no longer match: the group changed from ${before.group} to ${after.group}`,
    );
  }
  for (const key of ['plural', 'singular', 'kind', 'listKind', 'shortNames', 'categories'] as const) {
    const [was, is] = [before.names[key], after.names[key]];
    if (!isEqual(sortBy([was].flat()), sortBy([is].flat()))) {
      yield observe(
        'names-changed',
        ['spec', 'names', key],
        `clients and kubectl find it under other names: ${key} changed from ${quoted(was)} to ${quoted(is)}`,
      );
    }
  }
  if (before.scope !== after.scope && after.scope) {
    yield observe(
      'scope-changed',
      ['spec', 'scope'],
      `objects move to other URLs, and a live cluster refuses the update: the scope changed from ${before.scope} to ${after.scope}`,
    );
  }
  yield* compareConversion(before.conversion, after.conversion);
  yield* compareLabels(before, after);

  for (const was of before.versions) {
    const is = after.versions.find(({ name }) => name === was.name);
    if (!is)
      yield observe(
        'version-changed',
        ['spec', 'versions'],
        `clients and stored objects of ${was.name} stop working: the version is gone`,
        { version: was.name },
      );
    else for (const observation of compareVersion(was, is)) yield { ...observation, version: was.name };
  }
  for (const { name, at } of after.versions) {
    if (!before.versions.some((was) => was.name === name))
      yield observe('version-changed', at, `the API has a new version, ${name}`, { version: name });
  }
  const [was, is] = [before, after].map(({ versions }) => versions.map(({ name }) => name));
  if (!isEqual(was, is) && isEqual(sortBy(was), sortBy(is))) {
    yield observe(
      'version-changed',
      ['spec', 'versions'],
      'patches that address a version by its index now hit another: the versions were reordered',
      { severity: 'warning' },
    );
  }
}

function* compareVersion(before: Version, after: Version): Iterable<Observation> {
  const { at, name } = after;
  if (before.served !== after.served) {
    yield observe(
      'version-changed',
      [...at, 'served'],
      after.served ? `${name} is now served` : `clients of ${name} stop working: it is no longer served`,
    );
  }
  if (before.storage !== after.storage) {
    yield observe(
      'version-changed',
      [...at, 'storage'],
      `objects are ${after.storage ? 'now' : 'no longer'} stored as ${name}`,
    );
  }
  if (before.deprecated !== after.deprecated || before.deprecationWarning !== after.deprecationWarning) {
    yield observe(
      'version-changed',
      [...at, 'deprecated'],
      `clients of ${name} see another deprecation warning, or none`,
    );
  }
  if (!isEqual(before.selectableFields, after.selectableFields)) {
    yield observe('version-changed', [...at, 'selectableFields'], `field selectors on ${name} work for other fields`);
  }
  if (before.hasStatus !== after.hasStatus) {
    const message = after.hasStatus
      ? 'writes to the object now ignore .status: the status subresource was added'
      : 'controllers that write to /status stop working: the status subresource is gone';
    yield observe('status-subresource-changed', [...at, 'subresources', 'status'], message);
  }
  if (!isEqual(before.scale, after.scale))
    yield observe('scale-subresource-changed', [...at, 'subresources', 'scale'], describeScale(before, after));
  yield* compareColumns(before.columns, after);
}

function describeScale({ scale: before }: Version, { scale: after }: Version): string {
  if (!after) return '`kubectl scale` and autoscalers stop working: the scale subresource is gone';
  if (!before) return '`kubectl scale` and autoscalers can now change objects: the scale subresource was added';
  return `\`kubectl scale\` and autoscalers use other fields: in the scale subresource, ${changedFields(before, after)}`;
}

function* compareColumns(before: Column[], { at, columns: after }: Version): Generator<Observation, void, void> {
  const place = [...at, 'additionalPrinterColumns'];
  const shown = (columns: Column[]): string => columns.map(({ name }) => name).join(', ') || 'the default columns';
  if (shown(before) !== shown(after))
    return yield observe('columns-changed', place, `\`kubectl get\` shows ${shown(after)}, not ${shown(before)}`);
  for (const [index, { at: columnAt, ...is }] of after.entries()) {
    const changes = changedFields({ ...before[index], at: undefined }, is);
    if (changes)
      yield observe('columns-changed', columnAt, `\`kubectl get\` shows the column ${is.name} differently: ${changes}`);
  }
}

function* compareConversion(before: Conversion, after: Conversion): Iterable<Observation> {
  const real = (conversion: Conversion): Conversion => ({
    ...conversion,
    caBundle: conversion.caBundle === CA_PLACEHOLDER ? undefined : conversion.caBundle,
  });
  const changes = changedFields({ ...real(before) }, { ...real(after) });
  if (changes)
    yield observe(
      'conversion-changed',
      ['spec', 'conversion'],
      `objects are converted between versions differently: ${changes}`,
    );
}

function* compareLabels(before: Crd, after: Crd): Iterable<Observation> {
  for (const map of ['labels', 'annotations']) {
    const [was, is] = [objectAt(before.json, 'metadata', map), objectAt(after.json, 'metadata', map)];
    const keys = Object.keys({ ...was, ...is }).filter(
      (key) => !EXPECTED_ANNOTATIONS.has(key) && child(was, key) !== child(is, key),
    );
    if (keys.length > 0)
      yield observe(
        'crd-metadata-changed',
        ['metadata', map],
        `tools that read the CRD's ${map} see other values for ${keys.join(', ')}`,
      );
  }
}

function changedFields(before: Record<string, unknown>, after: Record<string, unknown>): string {
  return Object.keys({ ...before, ...after })
    .filter((key) => !isEqual(before[key], after[key]))
    .map((key) => `${key} changed from ${quoted(before[key] as Json)} to ${quoted(after[key] as Json)}`)
    .join('; ');
}
