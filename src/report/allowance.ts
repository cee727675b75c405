import { hash } from 'node:crypto';
import escapeRegExp from 'lodash/escapeRegExp.js';

/** An entry of `allow` or `deny`. It matches the findings that have all that it names. */
export interface Exception {
  /** Without it, any error that can be allowed. The entry must then name a `crd`, a `version` or a `field`. */
  code?: string;
  /** The name of the CRD, such as `crontabs.example.com`. A `*` stands for any characters. */
  crd?: string;
  /** In place of `crd`, where several share the change. */
  crds?: readonly string[];
  /** A `*` stands for any characters, as in `*alpha*`. */
  version?: string;
  /** As a finding has it, such as `.spec.ports[*].name`. With `.**` at the end, it covers the fields below too. */
  field?: string;
  /** As a finding has it, such as `maxLength: 63 -> 32`. What stands before the colon, by itself, covers that kind. */
  change?: string;
  reason?: string;
}

/** A code accepts every finding of that code. */
export type Allowance = string | Exception;

type Subject = Omit<Exception, 'reason'> & { versions?: readonly string[] };

const AND_BELOW = '.**';
/** The `change` of a CRD that is gone. */
export const REMOVAL = 'CRD: removed';

export function covers(allowance: Allowance, subject: Subject): boolean {
  if (typeof allowance === 'string') return hasCode(subject, allowance);
  const { code, crd, crds, version, field, change } = allowance;
  return (
    (code === undefined || hasCode(subject, code)) &&
    (crd === undefined || fits(crd, subject.crd)) &&
    (crds === undefined || crds.some((each) => fits(each, subject.crd))) &&
    (change === undefined || coversChange(change, subject.change ?? '')) &&
    (version === undefined || (subject.versions ?? [subject.version]).some((each) => fits(version, each))) &&
    (field === undefined || (subject.field !== undefined && coversField(field, subject.field)))
  );
}

/** Settings files of version 1 accept the removal of a field as `field-pruned`. */
function hasCode({ code }: Subject, named: string): boolean {
  return named === code || (named === 'field-pruned' && code === 'field-removed');
}

/** The removal of a CRD covers that of any one copy. */
function coversChange(written: string, change: string): boolean {
  return written === change || written === change.split(':')[0] || (written === REMOVAL && change.startsWith(REMOVAL));
}

function fits(pattern: string, name: string | undefined): boolean {
  if (name === undefined || !pattern.includes('*')) return pattern === name;
  return new RegExp(`^${pattern.split(/\*+/).map(escapeRegExp).join('.*')}$`).test(name);
}

function coversField(written: string, field: string): boolean {
  const named = written.startsWith('.') ? written : `.${written}`;
  // A finding about a sample has the index of an item, where one about the schema has [*].
  const forms = [field, field.replaceAll(/\[\d+\]/g, '[*]')];
  if (!named.endsWith(AND_BELOW)) return forms.includes(named);
  const top = named.slice(0, -AND_BELOW.length);
  return forms.some((form) => form.startsWith(top) && /^([.[]|$)/.test(form.slice(top.length)));
}

/** Whether it states a policy, which rightly matches nothing in most runs. */
export function isPattern({ code, crd, crds = [], version, field, change }: Exception): boolean {
  const hasWildcard = [crd, ...crds, version].some((name) => name?.includes('*'));
  return code === undefined || hasWildcard || field?.endsWith(AND_BELOW) === true || change?.includes(':') === false;
}

/** Whether it names one change, as `--accept` writes it. */
export function isExact(exception: Exception): boolean {
  return exception.change !== undefined && !isPattern(exception);
}

export function codeOf(allowance: Allowance): string | undefined {
  return typeof allowance === 'string' ? allowance : allowance.code;
}

/** Whether it accepts the code wherever it is found. */
export function coversAll(allow: readonly Allowance[], code: string): boolean {
  return allow.some((allowance) => covers(allowance, { code }));
}

/** The narrowest exception that accepts a finding. */
export function exceptionFor({ code, crd, crds, version, field, change, versions }: Subject): Exception {
  const named = Object.entries({ code, crd, crds, version: versions ? undefined : version, field, change });
  return Object.fromEntries(named.filter(([, value]) => value !== undefined));
}

/** As an entry of the configuration file, on one line. */
export function toEntry(subject: Subject): string {
  const isPlain = (value: unknown): boolean => typeof value === 'string' && /^[a-z][\w.-]*$/i.test(value);
  const pairs = Object.entries(exceptionFor(subject)).map(
    ([key, value]) => `${key}: ${isPlain(value) ? String(value) : JSON.stringify(value)}`,
  );
  return `{${pairs.join(', ')}}`;
}

/** A text for a `change`, on one line. Past `most` characters, a hash stands for all of it. The form is stored by users. */
export function abridged(text: string, most = 160): string {
  if (text.length <= most && most > 0) return text;
  const start = Array.from(text)
    .slice(0, most / 2)
    .join('');
  return `${start && `${start}... `}(sha256 ${hash('sha256', text).slice(0, 12)})`;
}
