import { endOfBrackets, spanOf, specialsIn, type QuotedText, type Special } from './quoted-text.js';

const TOKEN = /#.*|\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|<<-?(?<delimiter>[A-Za-z_][\w-]*)\r?\n/g;
const SPECIAL = /\$\$\{|%%\{|\$\{/;
const DIRECTIVE = /(?<!%)%\{/;

export function findTerraformHeredocs(host: string): QuotedText[] {
  const heredocs: QuotedText[] = [];
  const token = new RegExp(TOKEN);
  for (let match = token.exec(host); match; match = token.exec(host)) {
    const delimiter = match.groups?.delimiter;
    if (!delimiter) continue;
    const closerPattern = new RegExp(`(?<=\\n)[ \\t]*${delimiter}[ \\t]*\\r?(\\n|$)`, 'g');
    closerPattern.lastIndex = token.lastIndex;
    const closer = closerPattern.exec(host);
    if (!closer) break;

    const body = { start: token.lastIndex, end: closer.index };
    const hasDirective = DIRECTIVE.test(host.slice(body.start, body.end));
    heredocs.push({
      ...body,
      findSpecials: () => specialsIn(host, body, SPECIAL, (special) => readSpecial(host, special)),
      escape: (plain) => plain.replaceAll(/([$%])\{/g, '$1$1{'),
      obstacle: hasDirective ? 'it has a %{ } directive, which decides what the lines around it mean' : undefined,
    });
    token.lastIndex = closerPattern.lastIndex;
  }
  return heredocs;
}

function readSpecial(host: string, match: RegExpExecArray): Special {
  const span = spanOf(match);
  if (match[0] !== '${') return { ...span, means: match[0].slice(1) };
  return { ...span, end: endOfBrackets(host, span.start + 1), inserts: 'by-name' };
}
