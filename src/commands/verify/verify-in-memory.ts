import { givenSideFile, labelled } from '../../load/changes/side-files.js';
import { Collector } from '../../report/collector.js';
import { finding, hasErrors, type Finding } from '../../report/finding.js';
import { describeUnusedExceptions } from '../../report/unused-exceptions.js';
import { noteOnRelease } from '../kube-version.js';
import { toVerifySettings, type VerifyOptions } from '../options.js';
import { describeUnchecked } from '../samples.js';
import { compareSides } from './compare-sides.js';
import { presenterFor } from './present.js';

export interface VerifyResult {
  status: 'verified' | 'blocked';
  /** Lines refer to `after`, where that is text. */
  findings: Finding[];
}

/** Says how the CRDs in `after` behave differently from those of the same name in `before`. Each is text or parsed. */
export function verify(before: string | object, after: string | object, options: VerifyOptions = {}): VerifyResult {
  const settings = toVerifySettings(options);
  const collector = new Collector();
  const sides = {
    before: [labelled(givenSideFile(before), 'before')],
    after: [givenSideFile(after)],
    pairsAnyName: true,
  };
  const { sorts, hasCrds } = compareSides(sides, settings, collector);
  if (options.samples?.length) collector.add('', describeUnchecked(settings.samples, sorts));
  collector.add('', noteOnRelease(options.kubeVersion));
  const found = collector.toReport(presenterFor(settings)).files.flatMap((file) => file.findings);
  const findings = [...found, ...describeUnusedExceptions(settings.allow, found)];
  if (!hasCrds[0] && !hasErrors(findings))
    return { status: 'blocked', findings: [finding('unreadable', 'before holds no CRD')] };
  return { status: hasErrors(findings) ? 'blocked' : 'verified', findings };
}
