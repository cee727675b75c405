import type { Json } from '../../json.js';

/** A condition or a value in a template. Jinja's are put in Go's terms. */
export type Expression =
  | { kind: 'literal'; value: Json }
  /** The dot, `$`, or a variable. In Jinja, any name. */
  | { kind: 'variable'; name: string }
  | { kind: 'field'; of: Expression; name: string }
  /** A function, or with `of` a method. */
  | { kind: 'call'; name: string; of?: Expression; args: Expression[] };

const GO_WORD = /"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])*'|\)(?:\.\w+)*|[(|]|[^\s()|]+/g;
const GO_CONSTANTS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

/** Whatever is not understood becomes a call of an unknown function, whose value is unknown. */
export function parseGoPipeline(text: string): Expression {
  return pipeline((text.match(GO_WORD) ?? []).toReversed());
}

/** Takes words off the end of `words`, which are in reverse order, up to a closing bracket. */
function pipeline(words: string[]): Expression {
  let result = command(words, []);
  while (words.at(-1) === '|') {
    words.pop();
    result = command(words, [result]);
  }
  return result;
}

/** What is piped into a command is its last argument. */
function command(words: string[], piped: Expression[]): Expression {
  const operands: Expression[] = [];
  while (!/^($|\||\))/.test(words.at(-1) ?? '')) operands.push(operand(words));
  const [first = { kind: 'literal', value: null }, ...args] = [...operands, ...piped];
  if (args.length === 0) return first;
  if (first.kind === 'field') return { kind: 'call', name: first.name, of: first.of, args };
  return first.kind === 'call'
    ? { ...first, args: [...first.args, ...args] }
    : { kind: 'call', name: '?', args: [first, ...args] };
}

function operand(words: string[]): Expression {
  const word = words.pop() ?? '';
  if (word === '(') {
    const inner = pipeline(words);
    return withFields(inner, words.pop()?.split('.').slice(1) ?? []);
  }
  if (/^["`']/.test(word)) return { kind: 'literal', value: unquote(word) };
  if (/^-?\d+(\.\d+)?$/.test(word)) return { kind: 'literal', value: Number(word) };
  if (GO_CONSTANTS.has(word)) return { kind: 'literal', value: GO_CONSTANTS.get(word) ?? null };
  if (!/^[.$]/.test(word)) return { kind: 'call', name: word, args: [] };
  const [variable = '', ...fields] = word.split('.');
  return withFields({ kind: 'variable', name: variable || '.' }, fields.filter(Boolean));
}

function withFields(base: Expression, names: string[]): Expression {
  return names.reduce((of: Expression, name) => ({ kind: 'field', of, name }), base);
}

export function unquote(word: string): string {
  const inner = word.slice(1, -1);
  if (word.startsWith('`')) return inner;
  return inner.replaceAll(/\\(.)/g, (_escape, character: string) => ({ n: '\n', t: '\t' })[character] ?? character);
}
