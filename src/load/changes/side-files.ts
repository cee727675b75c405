import { readText } from '../../files/read.js';
import { Collector } from '../../report/collector.js';
import type { Finding } from '../../report/finding.js';
import { readForSearch } from '../../sources/migrate-file.js';
import { readCrds, readCrdsOfValue, unreadContent, type CrdContent } from '../../sources/read-crds.js';
import { classify, GIVEN_TEXT } from '../../sources/text-kind.js';
import { Builds } from '../builds/builds.js';
import type { ScannedFile } from '../scan.js';
import type { FindOptions } from '../trees/find-files.js';
import type { Installation } from './installation.js';

/** A file on one side of a comparison. */
export interface SideFile {
  /** Files with the same key are compared first. */
  key: string;
  path: string;
  /** Its real path in the second tree, by which a project knows it. */
  place?: string;
  /** Equal for two files that are sure to give the same CRDs. */
  fingerprint?: string;
  /** The same, but for the values of a chart. */
  template?: string;
  read(): CrdContent;
}

/** Two sets of files, and what their projects install. */
export interface Sides {
  before: SideFile[];
  after: SideFile[];
  installations?: readonly Installation[];
  /** Whether two files with one CRD each are compared even if the names differ. */
  pairsAnyName?: boolean;
  /** Set where the sides have only what changed. It gives the other files that may define a CRD of these groups. */
  unchanged?: (groups: ReadonlySet<string>) => SideFile[];
  /** Set where the sides have only what changed. It says whether a file of the second holds a CRD as it is written. */
  holdsCrd?: () => boolean;
  /** Files outside the run that are gone, from which a CRD that seems new may have moved. */
  goneElsewhere?: () => SideFile[];
}

export interface SidesOptions extends FindOptions {
  exclude: readonly string[];
  builds: Builds;
  /** The Kubernetes releases that charts are rendered for, besides the current one. */
  minors: readonly number[];
  collector: Collector;
}

export function sideFileOf(file: ScannedFile, key: string, place?: string): SideFile {
  const { path, context, fault, hash } = file;
  const read = (): CrdContent => {
    const source = fault ?? (context.mayHoldCrd ? readText(file) : readForSearch(file));
    return 'text' in source ? readCrds(source.text, context) : unreadContent(source);
  };
  // A template gives what its helpers and values make of it.
  const template = fault ? undefined : hash + JSON.stringify([context.chart?.helpers]);
  const fingerprint = template && template + JSON.stringify([context.chart?.values]);
  return { key, path, place, fingerprint, template, read };
}

/** Text or a parsed value that is in no file. */
export function givenSideFile(given: string | object): SideFile {
  if (typeof given !== 'string') return { key: '', path: '', read: () => readCrdsOfValue(given) };
  return { key: '', path: '', fingerprint: given, read: () => readCrds(given, classify(given, GIVEN_TEXT)) };
}

/** A file whose lines are not those of its path, as in a git revision. They go into the messages, after `label`. */
export function labelled(file: SideFile, label: string): SideFile {
  const underLabel = ({ line, column: _column, message, ...rest }: Finding): Finding => ({
    ...rest,
    message: `${label}${line ? `, line ${line}` : ''}: ${message}`,
  });
  const read = (): CrdContent => {
    const content = file.read();
    return { ...content, unread: content.unread.map(underLabel) };
  };
  return { ...file, read };
}
