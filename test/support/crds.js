import { stringify } from 'yaml';
import { readDocument, splitDocuments } from '../../src/yaml/documents.ts';

export const XP = { 'x-kubernetes-preserve-unknown-fields': true };
export const INT_OR_STRING = { 'x-kubernetes-int-or-string': true };

function crd(apiVersion, spec) {
  const group = spec.group ?? 'example.com';
  return {
    apiVersion: `apiextensions.k8s.io/${apiVersion}`,
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: { group, names: { kind: 'Widget', plural: 'widgets' }, scope: 'Namespaced', ...spec },
  };
}

/** A v1beta1 CRD for Widgets, with one version unless `spec` lists others. */
export function beta(root, spec = {}) {
  return crd('v1beta1', {
    ...(!spec.versions && { version: 'v1' }),
    ...(root && { validation: { openAPIV3Schema: root } }),
    ...spec,
  });
}

/** A v1 CRD for Widgets, with one version. */
export function current(root, version = {}, spec = {}) {
  return crd('v1', {
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: root }, ...version }],
    ...spec,
  });
}

/** A root that keeps unknown fields, with this schema for `.spec`. */
export function withSpec(spec) {
  return { type: 'object', ...XP, properties: { spec } };
}

export function widget(fields, { name = 'sample', apiVersion = 'example.com/v1' } = {}) {
  return { apiVersion, kind: 'Widget', metadata: { name }, ...fields };
}

export function toYaml(...values) {
  return values.map((value) => stringify(value, { version: '1.1', aliasDuplicateObjects: false })).join('---\n');
}

export function readDocuments(text) {
  return splitDocuments(text).flatMap((span) => readDocument(text, span) ?? []);
}

export function fromYaml(text) {
  return readDocuments(text).map(({ root }) => root.value);
}

export function codes({ findings }, severity) {
  return findings.filter((finding) => !severity || finding.severity === severity).map(({ code }) => code);
}

export function schemaOf(v1, index = 0) {
  return v1.spec.versions[index].schema.openAPIV3Schema;
}
