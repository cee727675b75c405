import { Document, Scalar } from 'yaml';
import type { Json } from '../json.js';

export type Quote = '' | '"' | "'";

/**
 * Whose reading of YAML counts. kustomize reads resources and strategic-merge patches as YAML 1.2: `yes` and `on` are
 * strings, and a key beats `<<` wherever it stands.
 */
export type Dialect = 'kubectl' | 'kustomize';

/** Such text is read as JSON, not as YAML. `\s` takes a byte order mark too. */
export function startsAsJson(text: string): boolean {
  return /^\s*\{\s*"/.test(text);
}

const YAML_1_1_BOOLEAN = /^(y|n|yes|no|on|off)$/i;
const WORDS = new Map<string, Json>([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word) => [word, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
]);
const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;

/** What kubectl makes of an unquoted scalar: YAML 1.1, less dates and base 60. NaN stands for what JSON cannot hold. */
export function resolvePlain(text: string, dialect: Dialect = 'kubectl'): Json {
  if (dialect === 'kustomize' && YAML_1_1_BOOLEAN.test(text)) return text;
  if (text.length <= 5 && WORDS.has(text)) return WORDS.get(text) ?? null;
  // Every number starts with a digit, a sign or a dot, which all sort before the letters.
  if (text.charAt(0) > '9' || text.startsWith('._')) return text;
  if (NOT_FINITE.test(text)) return Number.NaN;
  const digits = text.replaceAll('_', '');
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude) return (sign === '-' ? -1 : 1) * Number(magnitude.replace(/^0(?=\d)/, '0o')) + 0;
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) + 0 : text;
}

/** Undefined for a number that is not written as an integer. */
export function exactInteger(text: string): bigint | undefined {
  const [, sign, magnitude] = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|[1-9]\d*)$/i.exec(text.replaceAll('_', '')) ?? [];
  return magnitude ? BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n) : undefined;
}

export function resolveTagged(text: string, tag: string): Json {
  if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
  return ['!!int', '!!float', '!!bool', '!!null'].includes(tag) ? resolvePlain(text) : text;
}

const WORD_LIKE = /^[a-z][\w./-]*$/i;

/** One line that kubectl, kustomize and Helm all read back as `value`, in block or flow context. */
export function writeScalar(value: Json, quote: Quote, inFlow: boolean): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  if (WORD_LIKE.test(value) && (quote || resolvePlain(value) === value)) return quote + value + quote;
  const needsEscapes = /[^ -~]/.test(value);
  if (quote === '"' || needsEscapes) {
    return JSON.stringify(value).replaceAll(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, (character) => {
      return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
  }
  const scalar = new Scalar(value);
  if (quote) scalar.type = Scalar.QUOTE_SINGLE;
  else if (resolvePlain(value) !== value || value === '<<' || (inFlow && /[,:?[\]{}]/.test(value))) {
    scalar.type = Scalar.QUOTE_DOUBLE;
  }
  return new Document(scalar, { version: '1.1' })
    .toString({ lineWidth: 0, blockQuote: false, directives: false })
    .trimEnd();
}
