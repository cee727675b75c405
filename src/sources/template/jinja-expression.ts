import { unquote, type Expression } from './expression.js';

const WORD = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w.]+|\S/g;
const TESTS_FOR_API = /^(?<api>["'][\w./]+\/v\w+(?:\/\w+)?["']) (?<not>not )?in /;
/** Ansible's test, on a variable whose name says that it is the cluster's version. */
const TESTS_VERSION =
  /^\S*(k8s|kube|cluster|server)\S* (?:is|\|) version(?:_compare)? \( ["']v?(?<version>[\d.]+)["'] , ["'](?<operator>[<>=!]+|\w\w)["']/i;
const COMPARES_VERSION = /^\S*(k8s|kube|cluster|server)\S* (?<operator>[<>](?: =)?) ["']v?(?<version>[\d.]+)["']$/i;
const OPERATORS: Record<string, string> = { lt: '<', le: '<=', gt: '>', ge: '>=', eq: '=', ne: '!=', '==': '=' };
const CAPABILITIES: Expression = { kind: 'field', of: { kind: 'variable', name: '.' }, name: 'Capabilities' };

/** Understands `and`, `or`, `not`, names, and tests of the cluster's APIs and version. All else is one unknown. */
export function parseJinjaExpression(text: string): Expression {
  return parse(text.match(WORD) ?? []);
}

function parse(words: string[]): Expression {
  for (const operator of ['or', 'and']) {
    const parts = splitAt(operator, words);
    if (parts.length > 1) return call(operator, ...parts.map(parse));
  }
  if (words[0] === 'not') return call('not', parse(words.slice(1)));
  if (isInBrackets(words)) return parse(words.slice(1, -1));
  return simple(words);
}

function simple(words: string[]): Expression {
  const text = words.join(' ');
  if (words.length === 1 && /^["']/.test(text)) return { kind: 'literal', value: unquote(text) };
  if (/^(true|false)$/i.test(text)) return { kind: 'literal', value: text.toLowerCase() === 'true' };
  if (/^\w+$/.test(text)) return { kind: 'variable', name: text };

  const { api, not } = TESTS_FOR_API.exec(text)?.groups ?? {};
  if (api) {
    const has = call(
      'has',
      { kind: 'literal', value: unquote(api) },
      { kind: 'field', of: CAPABILITIES, name: 'APIVersions' },
    );
    return not ? call('not', has) : has;
  }
  const { version, operator } = (TESTS_VERSION.exec(text) ?? COMPARES_VERSION.exec(text))?.groups ?? {};
  if (version && operator) {
    const range = (OPERATORS[operator] ?? operator.replace(' ', '')) + version;
    return call(
      'semverCompare',
      { kind: 'literal', value: range },
      { kind: 'field', of: CAPABILITIES, name: 'KubeVersion' },
    );
  }
  return call(text);
}

function call(name: string, ...args: Expression[]): Expression {
  return { kind: 'call', name, args };
}

/** How deep in brackets each word is. A bracket counts as outside itself. */
function depths(words: string[]): number[] {
  let depth = 0;
  return words.map((word) => {
    if (word === ')') depth--;
    const own = depth;
    if (word === '(') depth++;
    return own;
  });
}

function splitAt(operator: string, words: string[]): string[][] {
  const depthOf = depths(words);
  const parts: string[][] = [[]];
  for (const [index, word] of words.entries()) {
    if (word === operator && depthOf[index] === 0) parts.push([]);
    else parts.at(-1)?.push(word);
  }
  return parts;
}

function isInBrackets(words: string[]): boolean {
  return (
    words[0] === '(' &&
    words.at(-1) === ')' &&
    depths(words)
      .slice(1, -1)
      .every((depth) => depth > 0)
  );
}
