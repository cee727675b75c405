/** Changes to one line that people make, and that the specification may forbid. kubectl says which it takes. */
const LIBERTIES = [
  // Less indentation, which kubectl takes inside quotes and brackets.
  (line, random) => line.replace(/^ +/, (spaces) => spaces.slice(0, random(spaces.length))),
  (line, random) => line.replace(/(["'].*?\w) (?=\w)/, (_, before) => `${before}\n${margin(line, random)}`),
  (line, random) => line.replace(/([[{,]) ?/, (_, mark) => `${mark}\n${margin(line, random)}`),
  (line, random) => line.replace(/ ?([\]}])$/, (_, mark) => `\n${margin(line, random)}${mark}`),
  (line, random) => line.replace(/(".*?\w) (?=\w)/, (_, before) => `${before} \\\n${margin(line, random)}`),
  (line) => line.replace(/["'\]}[{,|>]$/, '$&# tight'),
  (line) => line.replace(/: ([a-z][\w./]*)$/i, ': "$1"# tight'),
  (line) => line.replace(/^( *description: )[^|>]*$/, String.raw`$1"it\'s \\\'quoted\' # here"`),
  (line, random) => line.replace(/^( *description: )[^|>]*$/, `$1'it''s\n\n${margin(line, random)}# no: comment'`),
  (line, random) =>
    line.replace(/^( *)description: [^|>]*$/, (_, indent) => `${indent}description: ${brokenText(indent, random)}`),
  (line, random) => line.replace(/^( *shortNames:).*/, `$1 ${FLOW_LISTS[random(FLOW_LISTS.length)]}`),
  (line) => line.replace(/: (?=\S)/, ':\t'),
  (line) => line.replace(/, /, ',\t'),
  (line) => `${line} \t`,
  (line) => `${line}\n`,
];

const FLOW_LISTS = [
  '[-, +]',
  '[a, -]',
  '[http:, https:]',
  '[a,#c\nb]',
  '[a\nb, c]',
  '[a:b, -c,]',
  "[it's, 'x']",
  '[:a]',
];

const BREAKS = ['\n', '\n', '\u2028', '\u2029', '\u0085'];

/** Text in any style but the folded block, with every kind of line break that kubectl knows. */
function brokenText(indent, random) {
  const pick = (choices) => choices[random(choices.length)];
  const gap = () => `${pick(['', ' ', '\\'])}${pick(BREAKS)}${pick(['', '', ...BREAKS])}${indent}  ${pick(['', ' '])}`;
  const text = `one${gap()}two${gap()}three`;
  return pick([text, `'${text}'`, `"${text}"`, `|${pick(['', '-', '+'])}\n${indent}  ${text}`]);
}

/** No deeper than the line itself. */
function margin(line, random) {
  return ' '.repeat(random(line.search(/\S|$/) + 1));
}

/** The text with a few liberties taken. Some of these break it, or change its value. */
export function withLiberties(text, random) {
  const lines = text.trimEnd().split('\n');
  for (let count = 1 + random(4); count > 0; count--) {
    const liberty = LIBERTIES[random(LIBERTIES.length)];
    const changes = lines.map((line, index) => ({ index, line: liberty(line, random) }));
    const possible = changes.filter(({ index, line }) => line !== lines[index]);
    if (possible.length === 0) continue;
    const { index, line } = possible[random(possible.length)];
    lines[index] = line;
  }
  return `${lines.join('\n')}\n`;
}
