import type { Json } from '../json.js';

const LONGEST_VALUE = 60;

export function quoted(value: Json | undefined): string {
  const text = JSON.stringify(value) ?? 'nothing';
  if (text.length <= LONGEST_VALUE) return text;
  if (typeof value === 'string') return `a string of ${Array.from(value).length} characters`;
  return Array.isArray(value) ? `a list of ${value.length}` : `${text.slice(0, LONGEST_VALUE - 1)}…`;
}

const MOST_MEMBERS = 50;

/** What a value must be. The members of an enum are the CRD's, and are no secret. */
export function describeDemand({
  message,
  keyword,
  schema,
}: {
  message: string;
  keyword?: string;
  schema?: { enum?: readonly Json[] };
}): string {
  const members = keyword === 'enum' ? (schema?.enum ?? []) : [];
  if (members.length === 0) return message;
  const more = members.length > MOST_MEMBERS ? ` and ${members.length - MOST_MEMBERS} more` : '';
  return `${message}: ${members.slice(0, MOST_MEMBERS).map(quoted).join(', ')}${more}`;
}
