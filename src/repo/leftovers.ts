import { basename } from 'node:path';
import uniqBy from 'lodash/uniqBy.js';
import { finding, type Finding } from '../findings/finding.js';
import { CRD_KIND } from '../kubernetes/crd.js';
import { positionFinder, splitDocuments } from '../yaml/documents.js';

const PROSE = /\.(md|mdx|markdown|rst|adoc|txt|html?)$/i;
const MANIFEST_HEAD = /api_?version\W{1,8}apiextensions\.k8s\.io\/v1beta1/gi;
/** What stands beside the API version in managedFields, owner references and last-applied annotations. */
const MERE_MENTION = /^[^\n]*?(\n[^\n]*?){0,3}?(fieldsType|fieldsV1|blockOwnerDeletion|\buid\b)/;
const CRD_IN_CODE = /\b\w*(?:v1beta1|V1beta1|V1Beta1)\.?CustomResourceDefinition[{(]/g;
const API_CALL =
  /apis\/apiextensions\.k8s\.io\/v1beta1|apis\/apiextensions\/v1beta1["']|\bApiextensionsV1beta1(?:Api)?\(|\bapiextensions(?:\(\))?\.v1beta1\b|(?:customresourcedefinitions?|crds?)\.v1beta1\.apiextensions/g;
const GENERATOR_SETTING =
  /crdVersions=[{"]?(?:v1[,;])?v1beta1\b|trivialVersions=true|\bCRD_OPTIONS\s*[?:+]?=(?!.*crdVersions=v1(?!\w)).*preserveUnknownFields|--crd-version[= ]v1beta1|\bcrdVersion:\s*v1beta1/g;

/** Group, kinds and replacement, for what else Kubernetes 1.22 removed. */
const REMOVED_APIS: readonly (readonly [group: string, kinds: string, replacement?: string])[] = [
  ['admissionregistration.k8s.io', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  ['apiregistration.k8s.io', 'APIService'],
  ['authentication.k8s.io', 'TokenReview'],
  [
    'authorization.k8s.io',
    'LocalSubjectAccessReview SelfSubjectAccessReview SubjectAccessReview SelfSubjectRulesReview',
  ],
  ['certificates.k8s.io', 'CertificateSigningRequest'],
  ['coordination.k8s.io', 'Lease'],
  ['extensions', 'Ingress', 'networking.k8s.io'],
  ['networking.k8s.io', 'Ingress IngressClass'],
  ['rbac.authorization.k8s.io', 'ClusterRole ClusterRoleBinding Role RoleBinding'],
  ['scheduling.k8s.io', 'PriorityClass'],
  ['storage.k8s.io', 'CSIDriver CSINode StorageClass VolumeAttachment'],
];

export function mayHaveLeftovers(text: string): boolean {
  return /v1beta1|trivialVersions|CRD_OPTIONS/i.test(text);
}

/** What a person still has to do in a file. The CRDs and patches on `handledLines` were dealt with. */
export function findLeftovers(
  path: string,
  text: string,
  isManifest: boolean,
  handledLines: readonly number[] = [],
): Finding[] {
  if (!mayHaveLeftovers(text)) return [];
  const position = positionFinder(text);
  const lineAt = (offset: number): string => text.slice(offset - Math.min(position(offset).column - 1, 400), offset);
  const hits = (pattern: RegExp): number[] =>
    [...text.matchAll(pattern)].map(({ index }) => index).filter((offset) => !/^\s*(#|\/\/)/.test(lineAt(offset)));
  const isProse = PROSE.test(path);
  const handled = new Set(handledLines);

  const manifests = hits(MANIFEST_HEAD).filter(
    (offset) => !handled.has(position(offset).line) && isManifestAt(text, offset),
  );
  const inCode = isManifest || isProse ? [] : hits(CRD_IN_CODE);
  const findings = [
    ...[...manifests, ...inCode].map((offset) =>
      finding(
        'embedded-crd',
        'a v1beta1 CRD that is left to you, since it is not a manifest of its own; `crd-migrate -` converts YAML from standard input',
        {
          ...position(offset),
          ...(isProse && { severity: 'warning' }),
        },
      ),
    ),
    ...hits(API_CALL)
      .filter((offset) => !lineAt(offset).includes('selfLink'))
      .map((offset) =>
        finding(
          'old-api-call',
          'this uses the v1beta1 API for CRDs, which Kubernetes 1.22 removed; move it to v1',
          position(offset),
        ),
      ),
    ...(isProse || /^change(log|s)/i.test(basename(path)) ? [] : hits(GENERATOR_SETTING)).map((offset) =>
      finding(
        'generator-setting',
        'this setting generates v1beta1 CRDs over the migrated ones; ask for v1, which for controller-gen is crd:crdVersions=v1 without trivialVersions and preserveUnknownFields',
        position(offset),
      ),
    ),
    ...(isManifest ? removedApis(text) : []).map(([offset, message]) =>
      finding('removed-api', message, position(offset)),
    ),
  ];
  return uniqBy(findings, ({ code, line }) => `${code} ${line}`);
}

function isManifestAt(text: string, offset: number): boolean {
  const [before, after] = [text.slice(Math.max(0, offset - 200), offset), text.slice(offset, offset + 300)];
  const isRecord =
    /last-applied-configuration\W*$/.test(before) ||
    (MERE_MENTION.test(after) && !/metadata/.test(MERE_MENTION.exec(after)?.[0] ?? ''));
  return (
    !isRecord &&
    new RegExp(`kind\\W{1,8}${CRD_KIND}`, 'i').test(before + after) &&
    /metadata|spec\b/i.test(before + after)
  );
}

function removedApis(text: string): [number, string][] {
  return [...text.matchAll(/apiVersion(?<=^([ -]*)"?apiVersion)"?: *["']?([\w.]+)\/v1beta1/gm)].flatMap(
    ({ 1: indent = '', 2: group, index }): [number, string][] => {
      const [, kinds, replacement = group] = REMOVED_APIS.find(([name]) => name === group) ?? [];
      if (!kinds) return [];
      const start = Math.max(0, index - 2000);
      const near = text.slice(start, index + 2000);
      const span = splitDocuments(near).find(({ end }) => end > index - start);
      const sibling = (key: string): string | undefined =>
        new RegExp(`^[ -]{${indent.length}}"?${key}"?: *["']?(\\w*)`, 'm').exec(
          near.slice(indent ? index - start : span?.start, span?.end),
        )?.[1];
      const kind = sibling('kind') ?? '';
      const isObject = kinds.split(' ').includes(kind) && (indent === '' || sibling('metadata') !== undefined);
      return isObject
        ? [[index, `Kubernetes 1.22 also removed ${kind} in ${group}/v1beta1; move it to ${replacement}/v1`]]
        : [];
    },
  );
}
