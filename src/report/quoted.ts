import type { Json } from '../json.js';

const LONGEST_VALUE = 60;

export function quoted(value: Json | undefined): string {
  const text = JSON.stringify(value) ?? 'nothing';
  if (text.length <= LONGEST_VALUE) return text;
  if (typeof value === 'string') return `a string of ${Array.from(value).length} characters`;
  return Array.isArray(value) ? `a list of ${value.length}` : `${text.slice(0, LONGEST_VALUE - 1)}…`;
}
