// Mirrors apiextensions-apiserver: ValidateCustomResourceDefinitionUpdate in pkg/apis/apiextensions/validation.
import { X509Certificate } from 'node:crypto';
import { listAt, objectAt, stringAt, type Path } from '../../json.js';
import type { Crd } from '../definition.js';
import { hasDefaults } from '../schema/schema.js';
import { supports, type Server } from '../server.js';

/** A reason for which a cluster that has one CRD rejects another in its place, although it would take it as a new one. */
export interface UpdateRefusal {
  cause: 'immutable' | 'stored-version' | 'ca-bundle' | 'pruning-flag';
  at: Path;
  message: string;
}

/** `live` is taken to be established. */
export function* updateRefusals(server: Server, live: Crd, next: Crd): Iterable<UpdateRefusal> {
  if (live.scope !== next.scope) yield { cause: 'immutable', at: ['spec', 'scope'], message: 'cannot change' };
  if (live.names.kind !== next.names.kind)
    yield { cause: 'immutable', at: ['spec', 'names', 'kind'], message: 'cannot change' };

  for (const name of storedVersionsOf(live)) {
    if (next.versions.some((version) => version.name === name)) continue;
    const message = `must have ${name}, as long as that is in status.storedVersions`;
    yield { cause: 'stored-version', at: ['spec', 'versions'], message };
  }

  const isCaBundleChecked = supports(server, 'caBundleCheck') && isUsableCaBundle(live.conversion.caBundle);
  if (isCaBundleChecked && !isUsableCaBundle(next.conversion.caBundle)) {
    const at = ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'];
    yield { cause: 'ca-bundle', at, message: 'must hold a certificate' };
  }

  if (isStuckOnFlag(live, next)) {
    const what = next.conversion.strategy === 'Webhook' ? 'conversion webhook' : 'default';
    const message = `must be set to false: the cluster still has it as true, and then takes no ${what}`;
    yield { cause: 'pruning-flag', at: ['spec', 'preserveUnknownFields'], message };
  }
}

/** Applying a manifest leaves a field as it is that the manifest does not have. */
export function leavesFlagOn(live: Crd, next: Crd): boolean {
  return live.keepsUnknownFields && objectAt(next.json, 'spec').preserveUnknownFields !== false;
}

export function isStuckOnFlag(live: Crd, next: Crd): boolean {
  const needsPruning =
    next.conversion.strategy === 'Webhook' || next.versions.some(({ schema }) => hasDefaults(schema));
  return leavesFlagOn(live, next) && needsPruning;
}

/** Only a CRD that was exported from a cluster names them. Any other has at least its storage version there. */
export function storedVersionsOf({ json, versions }: Crd): string[] {
  const listed = listAt(json, 'status', 'storedVersions').map((name) => stringAt(name));
  return [...new Set([...listed, ...versions.filter(({ storage }) => storage).map(({ name }) => name)])];
}

/** Whether it is left out, or holds a certificate. */
export function isUsableCaBundle(caBundle: string | undefined): boolean {
  if (caBundle === undefined) return true;
  const text = Buffer.from(caBundle, 'base64').toString('latin1');
  const blocks = text.match(/^-----BEGIN CERTIFICATE-----[^]*?^-----END CERTIFICATE-----/gm) ?? [];
  return blocks.some(isCertificate);
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0;
  } catch {
    return false;
  }
}
