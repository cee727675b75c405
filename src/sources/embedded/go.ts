import { spanOf, specialsIn } from './quoted-text.js';
import { FORMAT_VERB, readFormatVerb, type StringSyntax } from './string-literals.js';

export const GO_RAW_STRINGS: StringSyntax = {
  tokens: /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?<opener>`)/,

  findCloser(host, start) {
    const closer = host.indexOf('`', start);
    return closer < 0 ? undefined : { start: closer, end: closer + 1 };
  },

  read: (host, literal) => ({
    findSpecials: () => specialsIn(host, literal, FORMAT_VERB, (match) => readFormatVerb(match[0], spanOf(match))),
    escape: (plain) => plain.replaceAll('`', '` + "`" + `'),
  }),
};
