import { observe, type Observation } from '../findings/finding.js';
import { stringAt, toField, type JsonObject, type Path } from '../json.js';
import { APPROVAL, decodeOriginal, isHalfMigrated } from '../kubernetes/admission.js';
import { V1, V1BETA1, type Decoded } from '../kubernetes/crd.js';
import type { Problem } from '../kubernetes/problems.js';
import { describeProblem } from '../verify/verify-crd.js';
import { admitFilled, awaitsValue } from './convert.js';
import { isPatch, nameOf, type CrdPlace } from './crd-places.js';

export interface Triage {
  /** Set where the CRD is to be transformed. */
  original?: Decoded;
  found: Observation[];
}

/** Decides whether a CRD is to be transformed, and what there is to say of it either way. */
export function triage({ crd, isUnversioned }: CrdPlace): Triage {
  if (crd.apiVersion !== V1 && crd.apiVersion !== V1BETA1) {
    const message = `apiVersion must be ${V1BETA1} or ${V1}, not ${JSON.stringify(crd.apiVersion ?? null)}`;
    return { found: awaitsValue(crd, ['apiVersion']) ? [] : [observe('invalid-crd', ['apiVersion'], message)] };
  }
  if (isPatch(crd)) {
    const message = `this is a patch for ${nameOf(crd)}, not a whole CRD; run on a folder that holds the patch, its kustomization and the CRD`;
    return { found: crd.apiVersion === V1 ? [] : [observe('patch-blocked', ['apiVersion'], message)] };
  }
  const found = hookWarning(crd);
  if (crd.apiVersion === V1) {
    const problems = admitFilled(crd);
    const main = problems.find(({ kind }) => kind !== 'unknown-key') ?? problems[0];
    if (!main) return { found };
    if (!isHalfMigrated(crd, problems) && !problems.every(({ at }) => isSimpleOmission(at))) {
      const warnings = problems.map((problem): Observation => ({ ...describeProblem(problem), severity: 'warning' }));
      return { found: [...found, ...warnings] };
    }
    const { message } = describeProblem(main, 'repairing a CRD that says v1, but that a current server refuses');
    if (!isUnversioned) found.push(observe('half-migrated', ['apiVersion'], message));
  }
  const original = decodeOriginal(crd);
  if (original.crd) return { original, found };
  return {
    found: original.problems.filter(({ kind }) => kind === 'shape').map((problem) => undecodable(crd, problem)),
  };
}

function undecodable(crd: JsonObject, problem: Problem): Observation {
  if (!awaitsValue(crd, problem.at)) return describeProblem(problem, 'no server takes this CRD');
  const message = `a template fills in ${toField(problem.at).slice(1)}, which the migration has to read`;
  return observe('template-blocked', problem.at, message);
}

/** What v1 newly asks for outside the schema, and the transforms supply. */
function isSimpleOmission(at: Path): boolean {
  return ['scope', APPROVAL, 'conversionReviewVersions'].includes(String(at.at(-1)));
}

function hookWarning(crd: JsonObject): Observation[] {
  const at = ['metadata', 'annotations', 'helm.sh/hook'];
  const message =
    'Helm 3 never installs a template with the crd-install hook; remove the hook, or move the CRD to crds/';
  return stringAt(crd, ...at).includes('crd-install') ? [observe('helm-crd-install-hook', at, message)] : [];
}
