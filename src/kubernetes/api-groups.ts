import { listAt, objectAt, stringAt, type JsonObject } from '../json.js';

/** The built-in groups that end in k8s.io. Others that do, such as gateway.networking.k8s.io, come from CRDs. */
const BUILT_IN =
  /^(admission|admissionregistration|apidiscovery|apiextensions|apiregistration|audit|auditregistration|authentication|authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver|imagepolicy|internal\.apiserver|meta|networking|node|rbac\.authorization|resource|scheduling|settings|storage|storagemigration)\.k8s\.io$/;
/** The settings of kustomize, the kubelet, kubeadm and their kin look like objects, and no cluster gets them. */
const OF_SETTINGS = /(^|\.)(config|kubeadm)\.k8s\.io$|^(config\.kubernetes\.io|kind\.x-k8s\.io|kpt\.dev)$/;

/** Empty for the core group. */
export function groupOf(object: JsonObject): string {
  const apiVersion = stringAt(object, 'apiVersion');
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** Whether it takes a CRD to serve this object. The group of a CRD always has a dot. */
export function isCustomResource(object: JsonObject): boolean {
  const group = groupOf(object);
  return group.includes('.') && !BUILT_IN.test(group) && !OF_SETTINGS.test(group);
}

/** As kubectl takes it: "Deployment.apps", "Secret". */
export function qualifiedKindOf(object: JsonObject): string {
  return [stringAt(object, 'kind'), groupOf(object)].filter(Boolean).join('.');
}

/** For a text that cannot be parsed. */
export function mentionsCustomResource(text: string): boolean {
  return [...text.matchAll(/apiVersion\W+([\w.-]+\/)/g)].some(([, apiVersion]) => isCustomResource({ apiVersion }));
}

/** What a CRD adds to the APIs of a cluster, as Helm's `.Capabilities.APIVersions` lists it. */
export function apiVersionsOf(crd: JsonObject): string[] {
  const spec = objectAt(crd, 'spec');
  const served = listAt(spec, 'versions').filter((version) => objectAt(version).served !== false);
  const names = [stringAt(spec, 'version'), ...served.map((version) => stringAt(version, 'name'))];
  const apis = [...new Set(names)].filter(Boolean).map((name) => `${stringAt(spec, 'group')}/${name}`);
  return apis
    .flatMap((api) => [api, `${api}/${stringAt(spec, 'names', 'kind')}`])
    .filter((api) => /^[\w./-]+$/.test(api));
}
