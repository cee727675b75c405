import { endOfBrackets, spanOf, specialsIn, type Special } from './quoted-text.js';
import { BACKSLASH_ESCAPE, commonEscape, type StringSyntax } from './string-literals.js';

const SPECIAL = new RegExp(String.raw`\$\{|${BACKSLASH_ESCAPE.source}`);

export const JAVASCRIPT_TEMPLATES: StringSyntax = {
  tokens:
    /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.|(?<opener>(?:String\.raw)?`(?:(?<!raw`)\\\r?\n)?)/,

  findCloser(host, start) {
    const token = /\\[^]|\$\{|`/g;
    token.lastIndex = start;
    for (let match = token.exec(host); match; match = token.exec(host)) {
      if (match[0] === '`') return spanOf(match);
      if (match[0] === '${') token.lastIndex = Math.min(endOfBrackets(host, match.index + 1), host.length);
    }
    return undefined;
  },

  read(host, literal) {
    const isRaw = literal.opener.startsWith('String.raw');
    return {
      findSpecials: () => specialsIn(host, literal, SPECIAL, (match) => readSpecial(host, match, isRaw)),
      escape: (plain) => (isRaw ? plain : plain.replaceAll(/[\\`]|\$(?=\{)/g, '\\$&')),
    };
  },
};

function readSpecial(host: string, match: RegExpExecArray, isRaw: boolean): Special {
  const [written] = match;
  const span = spanOf(match);
  if (written === '${') return { ...span, end: endOfBrackets(host, span.start + 1), inserts: 'by-name' };
  return { ...span, means: isRaw ? written : (commonEscape(written) ?? written.slice(1)) };
}
