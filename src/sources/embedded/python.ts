import { endOfBrackets, spanOf, specialsIn, type Special } from './quoted-text.js';
import {
  BACKSLASH_ESCAPE,
  commonEscape,
  FORMAT_VERB,
  readFormatVerb,
  type Literal,
  type StringSyntax,
} from './string-literals.js';

const BRACES = /\{\{|\}\}|\{/;
/** A value such as `{name}`, which as YAML would be a map with a key and nothing else. */
const FORMAT_FIELD = /: \{(\w+|\d*)\}[\w.]|: \{\w+\}\r?\n/;

export const PYTHON_TRIPLE_QUOTES: StringSyntax = {
  tokens:
    /#.*|(?<opener>(?:\b[rRbBuUfF]{1,2})?(?:"""|''')(?:(?<![rR].?...)\\\r?\n)?)|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/,

  findCloser(host, start, opener) {
    const token = new RegExp(`\\\\[^]|(${quoteOf(opener)})`, 'g');
    token.lastIndex = start;
    for (let match = token.exec(host); match; match = token.exec(host)) if (match[1]) return spanOf(match);
    return undefined;
  },

  read(host, literal) {
    const isRaw = /r/i.test(literal.opener);
    const isFormat = usesBraces(host, literal);
    const quote = quoteOf(literal.opener);
    const specials = [isFormat ? BRACES : FORMAT_VERB, ...(isRaw ? [] : [BACKSLASH_ESCAPE])];
    const special = new RegExp(specials.map(({ source }) => source).join('|'));
    return {
      findSpecials: () => specialsIn(host, literal, special, (match) => readSpecial(host, match)),
      escape(plain) {
        const text = isFormat ? plain.replaceAll(/[{}]/g, '$&$&') : plain;
        return isRaw ? text : text.replaceAll('\\', '\\\\').replaceAll(quote, quote.replaceAll(/./g, '\\$&'));
      },
    };
  },
};

function quoteOf(opener: string): string {
  return opener.includes('"') ? '"""' : "'''";
}

/** An f-string, or a string whose `format` is called: at once, through its variable, or evidently somewhere else. */
function usesBraces(host: string, { opener, start, end, afterQuote }: Literal): boolean {
  if (/f/i.test(opener) || /^[\s)]*\.format(_map)?\(/.test(host.slice(afterQuote, afterQuote + 100))) return true;
  const before = host.slice(Math.max(0, start - 200), start - opener.length);
  const variable = /(\w+)(?:: *str)? *= *(?:[\w.]*\(\s*)?$/.exec(before)?.[1];
  if (variable !== undefined && new RegExp(`\\b${variable}\\.format(_map)?\\(`).test(host)) return true;
  return FORMAT_FIELD.test(host.slice(start, end));
}

function readSpecial(host: string, match: RegExpExecArray): Special {
  const [written] = match;
  const span = spanOf(match);
  if (written.startsWith('\\')) return { ...span, means: commonEscape(written) ?? written };
  if (written.startsWith('%')) return readFormatVerb(written, span);
  if (written !== '{') return { ...span, means: written.slice(1) };
  const hasName = !/[}:!]/.test(host.charAt(span.end));
  return { ...span, end: endOfBrackets(host, span.start), inserts: hasName ? 'by-name' : 'by-position' };
}
