import { UsageError } from '../../errors.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { givenInput } from '../../load/file-input.js';
import { Loaded } from '../../load/load.js';
import { Collector } from '../../report/collector.js';
import { finding, forReport, hasErrors, type Finding } from '../../report/finding.js';
import type { SkippedKinds } from '../../report/results.js';
import { noteOnRelease } from '../kube-version.js';
import { toValidateSettings, type ValidateOptions } from '../options.js';
import { Validation } from './validation.js';

export interface ValidateResult {
  status: 'verified' | 'blocked';
  findings: Finding[];
  /** How many CRDs and custom resources were judged, and how many documents were not. */
  validated: { crds: number; objects: number; skipped: number };
  /** How many objects of each kind were not checked, by `Kind.group`. */
  skippedKinds: SkippedKinds;
  /** How many values are filled in later, so that the checks that read them were skipped. */
  unknownValues: number;
}

/** Says what the API server would to CRDs and custom resources, given as text, as one parsed object or as a list. */
export function validate(input: string | object, options: ValidateOptions = {}): ValidateResult {
  if (typeof input !== 'string' && typeof input !== 'object') throw new UsageError('validate takes text or an object');
  const { allow, releases = CURRENT_RELEASES } = toValidateSettings(options);
  const collector = new Collector();
  const references = [options.crds ?? []].flat().map((crd: string | object) => givenInput(crd, 'crds'));
  const loaded = new Loaded([givenInput(input)], collector);
  const { requireCrds } = options;
  const counts = new Validation(loaded.crds(), new Loaded(references, collector).crds(), {
    releases,
    collector,
    requireCrds,
  }).run(loaded);
  collector.add('', noteOnRelease(options.kubeVersion));

  // The lines of a finding refer to the input.
  const findings = collector
    .toReport((found) => forReport(found, allow))
    .files.flatMap(({ path, findings: own }) =>
      path === ''
        ? own
        : own.map(({ line: _line, column: _column, ...rest }) => ({ ...rest, message: `in crds: ${rest.message}` })),
    );
  const { crds, objects, skipped } = counts.validated;
  if (crds + objects + skipped === 0 && !hasErrors(findings))
    findings.push(finding('unreadable', 'the input holds no object'));
  return { status: hasErrors(findings) ? 'blocked' : 'verified', findings, ...counts };
}
