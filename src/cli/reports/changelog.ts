import groupBy from 'lodash/groupBy.js';
import type { Report } from '../../run/results.js';
import { markdownText } from './escape.js';
import { groupFindings, headline, placeOf, type Located } from './summary.js';

/** A pull request comment holds 65,536 characters. */
const SECTION_CHARACTERS = 11_000;
const LONGEST_WITNESS = 600;

/** Each finding goes into the first section that takes it. */
const SECTIONS: [title: string, takes: (finding: Located) => boolean][] = [
  ['Accepted', ({ allowed }) => allowed === true],
  ['Breaking', ({ impact, severity }) => impact === 'breaking' && severity === 'error'],
  ['Undecided', ({ severity }) => severity === 'error'],
  ['To look at', ({ severity }) => severity === 'warning'],
  ['Added and loosened', () => true],
];
const ORDER = ['Breaking', 'Undecided', 'Accepted', 'To look at', 'Added and loosened'];

/** What `verify --breaking` found, for the reader of a pull request. */
export function changelogReport(report: Report): string {
  const groups = groupFindings(report.files);
  const findings = groups.flatMap((group) => group.findings);
  const bySection = groupBy(findings, (finding) => SECTIONS.find(([, takes]) => takes(finding))?.[0]);
  const sections = ORDER.flatMap((title) => (bySection[title] ? section(title, bySection[title]) : []));
  return ['## API changes', '', `${headline(report, groups, 'gated')}.`, '', ...sections].join('\n');
}

function section(title: string, findings: readonly Located[]): string[] {
  const lines = [`### ${title} (${findings.length})`];
  let room = SECTION_CHARACTERS;
  let shown = 0;
  for (const [subject, ofSubject] of Object.entries(groupBy(findings, ({ crd, path }) => crd ?? path))) {
    for (const [index, finding] of ofSubject.entries()) {
      const entry = [...(index === 0 ? ['', `**${markdownText(subject)}**`, ''] : []), ...item(finding)];
      room -= entry.join('\n').length;
      if (room < 0) break;
      lines.push(...entry);
      shown++;
    }
  }
  return [...lines, ...(shown < findings.length ? ['', `And ${findings.length - shown} more.`] : []), ''];
}

function item(finding: Located): string[] {
  const { version, versions = version ? [version] : [], message, code, severity, reason, advice } = finding;
  const lead = versions.length > 0 ? `${versions.join(', ')}: ` : '';
  const details = [
    ...(reason ? [`Reason: ${reason}`] : []),
    ...(severity === 'error' ? [...witnessOf(finding), `At ${placeOf(finding)}. ${advice ?? ''}`.trim()] : []),
  ];
  return [`- ${markdownText(`${lead}${message} (${code})`)}`, ...details.map((line) => `  - ${markdownText(line)}`)];
}

function witnessOf({ witness, requests }: Located): string[] {
  if (!witness) return [];
  const steps = requests?.map(({ verb, version, body }) => `${verb} ${version} ${JSON.stringify(body) ?? ''}`.trim());
  const shown = steps?.join(', then ') ?? JSON.stringify(witness);
  return shown.length > LONGEST_WITNESS ? [] : [`For example: ${shown}`];
}
