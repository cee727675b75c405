import { relative, sep } from 'node:path';
import pickBy from 'lodash/pickBy.js';
import uniq from 'lodash/uniq.js';
import { objectAt, stringAt, type JsonObject } from '../../json.js';
import type { SourceCrd, Variant } from '../../migrate/source.js';
import { withOwnValues } from '../../migrate/variants.js';
import { objectsInText } from '../../sources/manifest/objects.js';
import type { Built } from '../builds/builds.js';
import type { ModelledChart } from '../builds/chart-model.js';
import { RELEASE_NAME } from '../builds/helm.js';

/** An object that a chart renders, and the file that it comes from, relative to the chart. */
export interface Rendered {
  json: JsonObject;
  source: string;
}

/** What one `helm install` or `helm upgrade` renders, as far as CRDs are concerned. */
export interface Release {
  crds: Rendered[];
  customResources: Rendered[];
}

export function toRelease({ crds, documents }: Built & { failure?: undefined }): Release {
  const own = crds
    .filter(({ isEmbedded }) => !isEmbedded)
    .map(({ json, document }) => ({ json, source: document.source }));
  const groups = uniq(own.map(({ json }) => `${stringAt(json, 'spec', 'group')}/`));
  const customResources = documents
    .filter(({ text, mayHoldCrd }) => !mayHoldCrd && groups.some((group) => text.includes(group)))
    .flatMap(({ text, source }) =>
      [...objectsInText(text)].flatMap((item) =>
        'code' in item || item.isEmbedded ? [] : [{ json: item.object, source }],
      ),
    );
  return { crds: own, customResources };
}

export function isFromTemplate({ source }: Rendered): boolean {
  return /^(charts\/[^/]+\/)*templates\//.test(source);
}

/** The events for which it is a hook. Helm does not look at the annotation under crds/. */
export function hooksOf(rendered: Rendered): string[] {
  const events = isFromTemplate(rendered) ? annotationOf(rendered, 'helm.sh/hook') : '';
  return events
    .split(',')
    .map((event) => event.trim().toLowerCase())
    .filter(Boolean);
}

/** Whether Helm manages it. What is under crds/, and any hook, is no part of a release. */
export function isInRelease(rendered: Rendered): boolean {
  return isFromTemplate(rendered) && hooksOf(rendered).length === 0;
}

export function isInstalled(rendered: Rendered): boolean {
  const hooks = hooksOf(rendered);
  return hooks.length === 0 || hooks.some((event) => event.endsWith('-install'));
}

export function isKept(rendered: Rendered): boolean {
  return annotationOf(rendered, 'helm.sh/resource-policy') === 'keep';
}

/** A chart may give a hook the marks by which Helm knows what is its own. */
export function isAdoptable(rendered: Rendered): boolean {
  return (
    stringAt(rendered.json, 'metadata', 'labels', 'app.kubernetes.io/managed-by') === 'Helm' &&
    annotationOf(rendered, 'meta.helm.sh/release-name') === RELEASE_NAME &&
    annotationOf(rendered, 'meta.helm.sh/release-namespace') === 'default'
  );
}

function annotationOf({ json }: Rendered, key: string): string {
  return stringAt(json, 'metadata', 'annotations', key);
}

/** By our own model. Where only Helm can tell whether a CRD is printed, it is taken to be. */
export function modelledRelease({ crds, directory, minor }: ModelledChart, { withSwitchedOff = false } = {}): Release {
  const rendered = crds
    .filter((crd) => withSwitchedOff || crd.isInstalled !== false)
    .flatMap(({ crd, file }) => {
      const variant = withOwnValues(crd.variants);
      const source = relative(directory, file).replaceAll(sep, '/');
      return variant ? [{ json: withPrintedAnnotations(variant, crd, minor), source }] : [];
    });
  return { crds: rendered, customResources: [] };
}

/** A variant has the annotations of all branches. Of one that may or may not be printed, the worse is assumed. */
function withPrintedAnnotations({ json, positionOf }: Variant, { printsLine }: SourceCrd, minor?: number): JsonObject {
  const annotations = pickBy(objectAt(json, 'metadata', 'annotations'), (_, key) => {
    const line = key.startsWith('helm.sh/') ? positionOf(['metadata', 'annotations', key])?.line : undefined;
    return line === undefined || !printsLine || (printsLine(line, minor) ?? key === 'helm.sh/hook');
  });
  return { ...json, metadata: { ...objectAt(json, 'metadata'), annotations } };
}
