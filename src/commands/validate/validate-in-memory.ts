import { UsageError } from '../../errors.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { finding, hasErrors, type Finding } from '../../report/finding.js';
import { noteOnRelease } from '../kube-version.js';
import { givenManifest } from '../objects/manifests.js';
import { toValidateSettings, type ValidateOptions } from '../options.js';
import { Validation } from './validation.js';

export interface ValidateResult {
  status: 'verified' | 'blocked';
  findings: Finding[];
  /** How many CRDs and custom resources were judged, and how many documents were not. */
  validated: { crds: number; objects: number; skipped: number };
}

/** Says what a server would to CRDs and custom resources, given as text, as one parsed object or as a list. */
export function validate(input: string | object, options: ValidateOptions = {}): ValidateResult {
  if (typeof input !== 'string' && typeof input !== 'object') throw new UsageError('validate takes text or an object');
  const { allow, releases = CURRENT_RELEASES } = toValidateSettings(options);
  const references = [options.crds ?? []]
    .flat()
    .map((crd: string | object) => ({ ...givenManifest(crd), path: 'crds' }));
  const { counts, findings: found } = new Validation([givenManifest(input)], references, releases);

  // The lines of a finding refer to the input.
  const findings = [...found.toFiles(allow), ...noteOnRelease(options.kubeVersion)].flatMap(
    ({ path, findings: own }) =>
      path === ''
        ? own
        : own.map(({ line: _line, column: _column, ...rest }) => ({ ...rest, message: `in crds: ${rest.message}` })),
  );
  if (counts.crds + counts.objects + counts.skipped === 0 && !hasErrors(findings))
    findings.push(finding('unreadable', 'the input holds no object'));
  return { status: hasErrors(findings) ? 'blocked' : 'verified', findings, validated: counts };
}
