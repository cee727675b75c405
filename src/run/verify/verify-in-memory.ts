import { finding, hasErrors, type Finding } from '../../findings/finding.js';
import { describeUnusedExceptions } from '../../findings/unused-exceptions.js';
import { openValue } from '../open-value.js';
import { toVerifySettings, type VerifyOptions } from '../options.js';
import { compareSides } from './compare-sides.js';
import { contentOfSource, labelled, sideFileOfText, type SideFile } from './side-files.js';

export interface VerifyResult {
  status: 'verified' | 'blocked';
  /** Lines refer to `after`, where that is text. */
  findings: Finding[];
}

/** Says how the CRDs in `after` behave differently from those of the same name in `before`. Each is text or parsed. */
export function verify(before: string | object, after: string | object, options: VerifyOptions = {}): VerifyResult {
  const settings = toVerifySettings(options);
  const { files, hadCrds } = compareSides([labelled(sideFile(before), 'before')], [sideFile(after)], settings, {
    pairsAnyName: true,
  });
  const found = files.flatMap((file) => file.findings);
  const findings = [...found, ...describeUnusedExceptions(settings.allow, found)];
  if (!hadCrds && !hasErrors(findings))
    return { status: 'blocked', findings: [finding('unreadable', 'before holds no CRD')] };
  return { status: hasErrors(findings) ? 'blocked' : 'verified', findings };
}

function sideFile(input: string | object): SideFile {
  if (typeof input !== 'string') return { key: '', path: '', read: () => contentOfSource(openValue(input)) };
  return sideFileOfText(input);
}
