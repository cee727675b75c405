/** Accepts the findings that have all that it names. */
export interface Exception {
  code: string;
  /** The name of the CRD, such as `crontabs.example.com`. */
  crd?: string;
  version?: string;
  /** As a finding has it, such as `.spec.ports[*].name`. It does not cover the fields below. */
  field?: string;
  reason?: string;
}

/** A code accepts every finding of that code. */
export type Allowance = string | Exception;

type Subject = Omit<Exception, 'reason'> & { versions?: readonly string[] };

export function covers(allowance: Allowance, subject: Subject): boolean {
  if (typeof allowance === 'string') return allowance === subject.code;
  const { code, crd, version, field } = allowance;
  // A finding about a sample has the index of an item, where one about the schema has [*].
  const fields = [subject.field, subject.field?.replaceAll(/\[\d+\]/g, '[*]')];
  return (
    code === subject.code &&
    (crd === undefined || crd === subject.crd) &&
    (version === undefined || (subject.versions ?? [subject.version]).includes(version)) &&
    (field === undefined || fields.includes(field.startsWith('.') ? field : `.${field}`))
  );
}

export function codeOf(allowance: Allowance): string {
  return typeof allowance === 'string' ? allowance : allowance.code;
}

/** Whether it accepts the code wherever it is found. */
export function coversAll(allow: readonly Allowance[], code: string): boolean {
  return allow.some((allowance) => covers(allowance, { code }));
}

/** As an entry of the configuration file, on one line. */
export function toEntry({ code, crd, version, field, versions }: Subject): string {
  const named = Object.entries({ code, crd, version: versions ? undefined : version, field });
  const pairs = named.flatMap(([key, value]) => {
    if (value === undefined) return [];
    return [`${key}: ${/^[a-z][\w.-]*$/i.test(value) ? value : JSON.stringify(value)}`];
  });
  return `{${pairs.join(', ')}}`;
}
