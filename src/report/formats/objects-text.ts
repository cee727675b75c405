import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import uniq from 'lodash/uniq.js';
import { gravityRank } from '../gravity.js';
import { describeObject } from '../object-reference.js';
import type { Report } from '../results.js';
import { linePath, oneLine } from './escape.js';
import { uncheckedLines } from './inputs.js';
import { headline, placeOf, shownPath, withoutPlaceholders, type Located } from './summary.js';
import { findingLine, type TextOptions } from './text.js';

/** Of the different things that happen to objects, and of the objects that share one. */
const MOST_ENTRIES = 30;
const MOST_OBJECTS = 5;

const MOST_DEFAULTS = 10;
const ABOUT_DEFAULTS = new Set(['object-defaulted', 'default-may-change']);

function locatedIn({ files }: Report): Located[] {
  return files.flatMap(({ path, findings }) => findings.map((finding) => ({ ...finding, path: shownPath(path) })));
}

function linesOf(finding: Located, { paint }: TextOptions): string[] {
  const line = findingLine({ ...finding, message: withoutPlaceholders(finding.message) }, paint);
  return finding.advice ? [line, paint('dim', `  fix: ${oneLine(finding.advice)}`)] : [line];
}

function withHeadline(lines: readonly string[], report: Report, { action, verbose, paint }: TextOptions): string {
  const last = paint('bold', `${oneLine(headline(report, [], action))}.`);
  return [
    ...lines,
    ...(lines.length > 0 ? [''] : []),
    ...uncheckedLines(report, verbose).map((line) => paint('dim', line)),
    last,
    '',
  ].join('\n');
}

/** Every fault, in the order of the files and their lines. */
export function validationReport(report: Report, options: TextOptions): string {
  return withHeadline(
    locatedIn(report).flatMap((finding) => linesOf(finding, options)),
    report,
    options,
  );
}

/** First the apply, then the objects. Those to which the same happens are one entry. */
export function impactReport(report: Report, options: TextOptions): string {
  const [ofDefaults, others] = partition(locatedIn(report), ({ code }) => ABOUT_DEFAULTS.has(code));
  const [ofObjects, ofCrds] = partition(others, ({ object }) => object !== undefined);
  const byObject = Object.values(groupBy(ofObjects, ({ path, object }) => JSON.stringify([path, object])));
  const alike = Object.values(groupBy(byObject, (findings) => findings.map(consequenceOf).join('\n')));
  const entries = sortBy(alike, ([findings = []]) => Math.min(...findings.map(rankOf)));
  const shown = options.verbose ? entries : entries.slice(0, MOST_ENTRIES);
  const hidden = entries.slice(shown.length).flat().length;
  const lines = [
    ...sortBy(ofCrds, rankOf).flatMap((finding) => linesOf(finding, options)),
    ...shown.flatMap((objects) => entryLines(objects, options)),
    ...(hidden > 0 ? [`and ${hidden} more custom resources; --verbose lists them`] : []),
    ...defaultLines(ofDefaults, options),
  ];
  return withHeadline(lines, report, options);
}

/** One line for each default, however many objects and list items get it. */
function defaultLines(findings: readonly Located[], { verbose, paint }: TextOptions): string[] {
  const inAnyItem = (finding: Located): string =>
    consequenceOf(finding).replace(/^\S+/, (field) => field.replaceAll(/\[\d+\]/g, '[*]'));
  const alike = Object.values(groupBy(sortBy(findings, rankOf), (finding) => `${finding.crd} ${inAnyItem(finding)}`));
  const shown = verbose ? alike : alike.slice(0, MOST_DEFAULTS);
  const lines = shown.flatMap((group) => {
    const names = uniq(group.flatMap(({ object }) => (object ? [describeObject(object)] : [])));
    const [first] = group;
    const who = verbose || names.length === 1 ? names.join(', ') : `${names[0]} and ${names.length - 1} more`;
    return first
      ? [paint(first.severity === 'note' ? 'dim' : 'yellow', oneLine(`In ${who}: ${inAnyItem(first)}`))]
      : [];
  });
  return [
    ...lines,
    ...(alike.length > shown.length ? [`and ${alike.length - shown.length} more defaults; --verbose lists them`] : []),
  ];
}

function rankOf({ severity, code }: Located): number {
  return 1000 * ['error', 'warning', 'note'].indexOf(severity) + gravityRank(code);
}

/** The message without the name of the object. */
function consequenceOf({ object, message, code, allowed }: Located): string {
  return `${message.slice(object ? describeObject(object).length + 2 : 0)} (${code}${allowed ? ', accepted' : ''})`;
}

function entryLines(objects: readonly Located[][], { verbose, paint }: TextOptions): string[] {
  const shown = verbose ? objects : objects.slice(0, MOST_OBJECTS);
  const names = shown.flatMap(([first]) =>
    first?.object
      ? [
          linePath(
            `${describeObject(first.object)}${first.line ? `, at ${placeOf({ path: first.path, line: first.line })}` : ''}`,
          ),
        ]
      : [],
  );
  const more = objects.length > shown.length ? [`and ${objects.length - shown.length} more; --verbose lists them`] : [];
  const consequences = sortBy(objects[0], rankOf).map((finding) =>
    paint(finding.severity === 'error' ? 'red' : 'dim', `  - ${oneLine(consequenceOf(finding))}`),
  );
  return [...names, ...more, ...consequences];
}
