import { RE2JS, RE2JSSyntaxException } from 're2js';
import { remembered } from './remembered.js';

// Go's regexp takes a little more than re2js does. This is a fact about Go, so the transforms and the model share it.

const CATEGORIES = new Map(
  `letter=L casedletter=LC lowercaseletter=Ll uppercaseletter=Lu titlecaseletter=Lt modifierletter=Lm otherletter=Lo
  mark=M combiningmark=M spacingmark=Mc enclosingmark=Me nonspacingmark=Mn number=N decimalnumber=Nd digit=Nd
  letternumber=Nl othernumber=No punctuation=P punct=P connectorpunctuation=Pc dashpunctuation=Pd closepunctuation=Pe
  finalpunctuation=Pf initialpunctuation=Pi otherpunctuation=Po openpunctuation=Ps symbol=S currencysymbol=Sc
  modifiersymbol=Sk mathsymbol=Sm othersymbol=So separator=Z lineseparator=Zl paragraphseparator=Zp spaceseparator=Zs
  other=C control=Cc cntrl=Cc format=Cf unassigned=Cn privateuse=Co surrogate=Cs lc=LC`
    .split(/\s+/)
    .map((pair) => pair.split('=') as [string, string]),
);
const NAMED_CLASS_OR_GROUP =
  /\\Q.*?(?:\\E|$)|(\\[pP]\{\^?)([\w -]+)\}|\\.|\[\^?\]?(?:\\[^pP]|[^\]\\])*\]|(\(\?P?<\w+>)/gs;

/** Go takes patterns of twice the size that re2js does, so nothing can be said of one that is too large here. */
export class PatternTooLarge extends Error {
  constructor() {
    super('a pattern is too large: the limit is about 1,400,000 steps, with its counted repeats written out');
  }
}

/** Undefined where Go does not compile it. */
export const compilePattern = remembered(
  (pattern) => tryToCompile(pattern) ?? tryToCompile(respelt(pattern)),
  // Each counted repeat is written out, so a short pattern can compile to a million instructions.
  (compiled) => 1 + (compiled?.programSize() ?? 0) / 1000,
);

function tryToCompile(pattern: string): RE2JS | undefined {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSSyntaxException && error.error === 'expression too large') throw new PatternTooLarge();
    return undefined;
  }
}

/** Groups lose their names, which Go lets repeat, and Unicode classes get their short names. */
function respelt(pattern: string): string {
  return pattern.replaceAll(NAMED_CLASS_OR_GROUP, (token, opener?: string, name?: string, group?: string) => {
    if (group) return '(';
    if (!name) return token;
    const loose = name.replaceAll(/[ _-]/g, '').toLowerCase();
    return `${opener}${CATEGORIES.get(loose) ?? loose.charAt(0).toUpperCase() + loose.slice(1)}}`;
  });
}
