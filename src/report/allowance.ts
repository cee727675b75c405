import { hash } from 'node:crypto';

/** Accepts the findings that have all that it names. */
export interface Exception {
  code: string;
  /** The name of the CRD, such as `crontabs.example.com`. */
  crd?: string;
  /** In place of `crd`, where several share the change. */
  crds?: readonly string[];
  version?: string;
  /** As a finding has it, such as `.spec.ports[*].name`. It does not cover the fields below. */
  field?: string;
  /** As a finding has it, such as `maxLength: 63 -> 32`. Without it, every later change of that kind is accepted too. */
  change?: string;
  reason?: string;
}

/** A code accepts every finding of that code. */
export type Allowance = string | Exception;

type Subject = Omit<Exception, 'reason'> & { versions?: readonly string[] };

export function covers(allowance: Allowance, subject: Subject): boolean {
  if (typeof allowance === 'string') return hasCode(subject, allowance);
  const { code, crd, crds, version, field, change } = allowance;
  // A finding about a sample has the index of an item, where one about the schema has [*].
  const fields = [subject.field, subject.field?.replaceAll(/\[\d+\]/g, '[*]')];
  return (
    hasCode(subject, code) &&
    (crd === undefined || crd === subject.crd) &&
    (crds === undefined || crds.includes(subject.crd ?? '')) &&
    (change === undefined || change === subject.change) &&
    (version === undefined || (subject.versions ?? [subject.version]).includes(version)) &&
    (field === undefined || fields.includes(field.startsWith('.') ? field : `.${field}`))
  );
}

/** Settings files of version 1 accept the removal of a field as `field-pruned`. */
function hasCode({ code }: Subject, named: string): boolean {
  return named === code || (named === 'field-pruned' && code === 'field-removed');
}

export function codeOf(allowance: Allowance): string {
  return typeof allowance === 'string' ? allowance : allowance.code;
}

/** Whether it accepts the code wherever it is found. */
export function coversAll(allow: readonly Allowance[], code: string): boolean {
  return allow.some((allowance) => covers(allowance, { code }));
}

/** The narrowest exception that accepts a finding. */
export function exceptionFor({ code, crd, crds, version, field, change, versions }: Subject): Exception {
  const named = Object.entries({ crd, crds, version: versions ? undefined : version, field, change });
  return { code, ...Object.fromEntries(named.filter(([, value]) => value !== undefined)) };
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
