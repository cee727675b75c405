import { InputError } from '../../errors.js';

export type Language = 'go' | 'jinja';

/** One `{{ }}`, or in Jinja also a `{% %}` or `{# #}`. */
export interface Token {
  start: number;
  end: number;
  /** As written, with its delimiters. */
  text: string;
  role: 'open' | 'else' | 'close' | 'assignment' | 'comment' | 'output';
  /** For `open` and `else`, in Go's words. `always` is a block that prints its content once, whatever the values. */
  keyword?: 'if' | 'with' | 'range' | 'define' | 'always';
  /** What is evaluated: the text after the keyword, or after the `:=`. */
  expression: string;
  /** The variables that it sets, and whether it declares them or assigns to ones that exist. */
  variables?: { names: string[]; isDeclaration: boolean };
  /** Whether it removes the white space before it, and after it. */
  trimsLeft: boolean;
  trimsRight: boolean;
}

type Meaning = Pick<Token, 'role' | 'keyword' | 'expression' | 'variables'>;

const GO_COMMENT = /\{\{(?:-\s+)?\/\*[^]*?\*\/(?:\s+-)?\}\}/y;
const STRING_OR_CLOSER: Record<string, RegExp> = {
  '{{': /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(\}\})/g,
  '{%': /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(%\})/g,
  '{#': /(#\})/g,
};

export function looksTemplated(text: string): boolean {
  return /\{[{%#]/.test(text);
}

/** For a text that has no file name to go by. */
export function guessLanguage(text: string): Language {
  const hasJinjaStatement = /\{%[-+]?\s*(if|for|set|raw|macro|block|include)\b|\{#[\s-][^]*#\}/.test(text);
  const hasGoAction = /\{\{-?\s*([.$]|end\b|\/\*)/.test(text);
  return hasJinjaStatement && (!hasGoAction || /\{%[-+]?\s*raw\b/.test(text)) ? 'jinja' : 'go';
}

/** Throws an InputError for an action that is never closed. */
export function lex(text: string, language: Language): Token[] {
  const tokens: Token[] = [];
  const opener = language === 'go' ? /\{\{/g : /\{[{%#]/g;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const end = endOfAction(text, match.index, language);
    const token = toToken(text, match.index, end, language);
    tokens.push(token);
    opener.lastIndex = language === 'jinja' && /^\{%[-+]?\s*raw\b/.test(token.text) ? endOfRawText(text, end) : end;
  }
  return tokens;
}

/** A closing delimiter inside a string or a comment does not count. */
function endOfAction(text: string, start: number, language: Language): number {
  GO_COMMENT.lastIndex = start;
  if (language === 'go' && GO_COMMENT.test(text)) return GO_COMMENT.lastIndex;
  const opener = text.slice(start, start + 2);
  const pattern = STRING_OR_CLOSER[opener] ?? /$/g;
  pattern.lastIndex = start + 2;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[1]) return pattern.lastIndex;
  }
  throw new InputError(`this ${opener} is never closed`, start);
}

function endOfRawText(text: string, start: number): number {
  const length = text.slice(start).search(/\{%[-+]?\s*endraw\b/);
  return length < 0 ? text.length : start + length;
}

function toToken(text: string, start: number, end: number, language: Language): Token {
  const written = text.slice(start, end);
  const inner = written.slice(2, -2);
  // In Go a dash trims only beside white space: {{-3}} is a number.
  const trimsLeft = language === 'go' ? /^-\s/.test(inner) : inner.startsWith('-');
  const trimsRight = language === 'go' ? /\s-$/.test(inner.slice(-2)) : inner.endsWith('-');
  const body = inner.slice(trimsLeft ? 1 : 0, trimsRight ? -1 : undefined).trim();
  const meaning = language === 'go' ? goMeaning(body) : jinjaMeaning(written.slice(0, 2), body.replace(/^\+\s*/, ''));
  return { start, end, text: written, trimsLeft, trimsRight, ...meaning };
}

function goMeaning(body: string): Meaning {
  if (body.startsWith('/*')) return { role: 'comment', expression: '' };
  const control = /^(?<isElse>else\b\s*)?(?:(?<word>if|with|range|define|block|end)\b\s*)?/.exec(body);
  const { isElse, word } = control?.groups ?? {};
  const pipeline = withVariables(body.slice(control?.[0].length));
  if (word === 'end') return { role: 'close', expression: '' };
  const keyword = (word === 'block' ? 'always' : word) as Token['keyword'];
  if (isElse) return { role: 'else', keyword, ...pipeline };
  if (keyword) return { role: 'open', keyword, ...pipeline };
  return { role: pipeline.variables ? 'assignment' : 'output', ...pipeline };
}

function withVariables(pipeline: string): Pick<Token, 'expression' | 'variables'> {
  const [prefix, names, operator] = /^(\$\w*(?:\s*,\s*\$\w*)?)\s*(:?=)\s*/.exec(pipeline) ?? [];
  if (prefix === undefined || names === undefined) return { expression: pipeline };
  return {
    expression: pipeline.slice(prefix.length),
    variables: { names: names.split(/\s*,\s*/), isDeclaration: operator === ':=' },
  };
}

function jinjaMeaning(opener: string, body: string): Meaning {
  if (opener === '{{') return { role: 'output', expression: body };
  const [, word = '', expression = ''] = /^(\w*)\s*([^]*)$/.exec(body) ?? [];
  if (opener === '{#' || ['raw', 'endraw', 'import', 'from', 'do'].includes(word))
    return { role: 'comment', expression: '' };
  if (word.startsWith('end')) return { role: 'close', expression: '' };
  if (word === 'else') return { role: 'else', expression: '' };
  if (word === 'elif') return { role: 'else', keyword: 'if', expression };
  if (word === 'if') return { role: 'open', keyword: 'if', expression };
  if (word === 'for') return { role: 'open', keyword: 'range', expression };

  const [, name, value] = /^([\w.]+)\s*=([^]*)$/.exec(expression) ?? [];
  if (word === 'set' && name && value)
    return { role: 'assignment', expression: value.trim(), variables: { names: [name], isDeclaration: false } };
  if (word === 'set' || word === 'macro') return { role: 'open', keyword: 'define', expression };
  if (['block', 'with', 'filter', 'call'].includes(word)) return { role: 'open', keyword: 'always', expression };
  return { role: 'output', expression: body };
}
