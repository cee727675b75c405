import { REMOVAL } from '../../report/allowance.js';
import type { Code } from '../../report/codes.js';
import { finding, type Finding } from '../../report/finding.js';
import type { Hazard } from './hazards.js';

const KEEP_FIRST = 'first release it with the annotation helm.sh/resource-policy: keep';
const deletes = (crd: string): string => `\`helm upgrade\` deletes ${crd} and all its objects`;

/** The code, the `change` that an exception names, and the message, which ends in the remedy. */
const WORDING: Record<Hazard['kind'], [Code, string, (crd: string) => string]> = {
  removed: [
    'crd-missing',
    REMOVAL,
    (crd) => `${deletes(crd)}: with the same values, the chart no longer prints it; ${KEEP_FIRST}`,
  ],
  'no-longer-installed': [
    'crd-missing',
    REMOVAL,
    (crd) => `a new install lacks ${crd}: with the same values, the chart no longer prints it`,
  ],
  moved: [
    'crd-missing',
    'CRD: moved to crds/',
    (crd) => `${deletes(crd)}: it moved from templates/ to crds/; ${KEEP_FIRST}`,
  ],
  'left-out': [
    'crd-missing',
    'CRD: left out of an upgrade',
    (crd) =>
      `${deletes(crd)}: its template prints it for an install, and not for an upgrade of a cluster that serves it; remove that condition, or ${KEEP_FIRST}`,
  ],
  'made-a-hook': [
    'crd-missing',
    'CRD: made a hook',
    (crd) => `${deletes(crd)}, or fails: it is now a hook, which is no part of a release; remove helm.sh/hook`,
  ],
  'not-owned': [
    'update-refused',
    'helm: not owned by the release',
    (crd) =>
      `\`helm upgrade\` fails: ${crd} was installed from crds/ or as a hook, so the release does not own it; leave it there, or have users upgrade with --take-ownership`,
  ],
  'hook-exists': [
    'update-refused',
    'helm: an upgrade hook that exists',
    (crd) =>
      `\`helm upgrade\` fails with Helm 3: ${crd} is a hook for upgrades, and exists already; take the upgrade out of helm.sh/hook`,
  ],
  'not-served': [
    'update-refused',
    'helm: a custom resource before its CRD',
    (crd) =>
      `\`helm upgrade\` fails: this template has a custom resource in a version of ${crd} that the cluster does not serve yet; guard it with .Capabilities.APIVersions.Has, or have users apply the CRD first`,
  ],
  'not-rendered': [
    'update-refused',
    'helm: does not render',
    (crd) =>
      `\`helm upgrade\` fails: the old chart installs ${crd}, and the new one does not render with the same values`,
  ],
  unseen: [
    'not-compared',
    'helm: printed under other conditions',
    (crd) =>
      `it is undecided whether ${deletes(crd)}: the old chart prints it only for some users, and its condition or its place has changed; ${KEEP_FIRST}`,
  ],
  guarded: [
    'not-compared',
    'helm: depends on the cluster',
    (crd) =>
      `it is undecided whether ${deletes(crd)}: this action decides whether it is printed, and asks what only an upgrade of a real cluster can answer; print the CRD without it, or ${KEEP_FIRST}`,
  ],
};

export function describeHazard({ kind, crd, when }: Hazard): Finding {
  const [code, change, message] = WORDING[kind];
  const impact = kind === 'guarded' || kind === 'unseen' ? 'unknown' : 'breaking';
  return finding(code, when ? `${when}, ${message(crd)}` : message(crd), { crd, change, impact });
}
