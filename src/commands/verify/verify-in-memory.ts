import { objectAt } from '../../json.js';
import {
  contentOfSource,
  labelled,
  sideFileOfText,
  type SideContent,
  type SideFile,
} from '../../load/changes/side-files.js';
import { openValue } from '../../load/open-value.js';
import { finding, hasErrors, type Finding } from '../../report/finding.js';
import { describeUnusedExceptions } from '../../report/unused-exceptions.js';
import { compositesAt, crdsOfComposite } from '../../sources/manifest/composite.js';
import { countChecked } from '../../verify/index.js';
import { noteOnRelease } from '../kube-version.js';
import { toVerifySettings, type VerifyOptions } from '../options.js';
import { describeUnchecked } from '../sample-files.js';
import { compareSides } from './compare-sides.js';

export interface VerifyResult {
  status: 'verified' | 'blocked';
  /** Lines refer to `after`, where that is text. */
  findings: Finding[];
}

/** Says how the CRDs in `after` behave differently from those of the same name in `before`. Each is text or parsed. */
export function verify(before: string | object, after: string | object, options: VerifyOptions = {}): VerifyResult {
  const settings = toVerifySettings(options);
  const verdicts = compareSides([labelled(sideFile(before), 'before')], [sideFile(after)], settings, {
    pairsAnyName: true,
  });
  const found = verdicts.toFiles(settings).flatMap((file) => file.findings);
  const findings = [
    ...found,
    ...describeUnusedExceptions(settings.allow, found),
    ...(options.samples?.length
      ? describeUnchecked(settings.samples, countChecked(settings.samples, verdicts.sorts))
      : []),
    ...noteOnRelease(options.kubeVersion).flatMap((file) => file.findings),
  ];
  if (!verdicts.hadCrds && !hasErrors(findings))
    return { status: 'blocked', findings: [finding('unreadable', 'before holds no CRD')] };
  return { status: hasErrors(findings) ? 'blocked' : 'verified', findings };
}

function sideFile(input: string | object): SideFile {
  if (typeof input === 'string') return sideFileOfText(input);
  const read = (): SideContent => {
    const source = openValue(input);
    const definitions = source.documents.flatMap((value) =>
      compositesAt(value, []).map((at) => objectAt(value, ...at)),
    );
    return contentOfSource(
      source,
      definitions.flatMap((each) => crdsOfComposite(each, () => undefined)),
    );
  };
  return { key: '', path: '', read };
}
