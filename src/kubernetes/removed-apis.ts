// From the Kubernetes guide to deprecated API migration, for v1.22.

interface RemovedApi {
  kinds: readonly string[];
  /** The group that has them in v1, where that is another. */
  movedTo?: string;
}

/** The groups whose v1beta1 Kubernetes 1.22 removed along with that of CRDs. */
export const REMOVED_APIS = new Map<string, RemovedApi>([
  ['admissionregistration.k8s.io', { kinds: ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'] }],
  ['apiregistration.k8s.io', { kinds: ['APIService'] }],
  ['authentication.k8s.io', { kinds: ['TokenReview'] }],
  [
    'authorization.k8s.io',
    { kinds: ['LocalSubjectAccessReview', 'SelfSubjectAccessReview', 'SubjectAccessReview', 'SelfSubjectRulesReview'] },
  ],
  ['certificates.k8s.io', { kinds: ['CertificateSigningRequest'] }],
  ['coordination.k8s.io', { kinds: ['Lease'] }],
  ['extensions', { kinds: ['Ingress'], movedTo: 'networking.k8s.io' }],
  ['networking.k8s.io', { kinds: ['Ingress', 'IngressClass'] }],
  ['rbac.authorization.k8s.io', { kinds: ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'] }],
  ['scheduling.k8s.io', { kinds: ['PriorityClass'] }],
  ['storage.k8s.io', { kinds: ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment'] }],
]);

/** Groups whose beta versions went in 1.25 or soon after. */
export const BETAS_REMOVED_LATER = [
  'policy',
  'batch',
  'autoscaling',
  'discovery.k8s.io',
  'events.k8s.io',
  'node.k8s.io',
  'flowcontrol.apiserver.k8s.io',
];

/** Groups whose workloads went in 1.16. */
const BETAS_REMOVED_EARLIER = ['apps', 'extensions'];

/** False for an object, other than a CRD, whose built-in API some release up to today has removed. */
export function isServedToday(apiVersion: string, kind: string): boolean {
  const [group = '', version = ''] = apiVersion.split('/');
  if (!version.includes('beta')) return true;
  if ([...BETAS_REMOVED_EARLIER, ...BETAS_REMOVED_LATER].includes(group)) return false;
  return !REMOVED_APIS.get(group)?.kinds.includes(kind);
}
