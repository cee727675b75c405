// Mirrors apiextensions-apiserver: pkg/features/kube_features.go.

/** The first minor release of Kubernetes 1 that has each feature on by default. */
const FIRST_RELEASE = {
  rules: 25,
  ratcheting: 30,
  caBundleCheck: 31,
};

export type Feature = keyof typeof FIRST_RELEASE;

/** A release of kube-apiserver. */
export interface Server {
  minor: number;
}

export const CURRENT_SERVER: Server = { minor: 34 };

export function supports({ minor }: Server, feature: Feature): boolean {
  return minor >= FIRST_RELEASE[feature];
}
