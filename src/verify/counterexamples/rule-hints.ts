import { partsOf, type Expression } from '../../kubernetes/cel/expression.js';
import type { Rule } from '../../kubernetes/cel/rules.js';
import { patternExamples } from './pattern-examples.js';

/** What some rules speak of. Values that are made of these are the likeliest to matter to them. */
export interface Hints {
  fields: ReadonlySet<string>;
  strings: readonly string[];
  numbers: readonly number[];
}

/** Strings that a function of each kind takes. */
const EXAMPLES: [functions: RegExp, examples: string[]][] = [
  [/url/i, ['https://example.com', 'http://example.com:80/a?b=c', '/a']],
  [/^(isIP|ip|ip\.isCanonical|\.containsIP)$/, ['10.0.0.1', '127.0.0.1', '::1', '2001:DB8::1']],
  [/cidr/i, ['10.0.0.0/8', '10.0.0.1/32', '192.168.0.0/16', '2001:db8::/32']],
  [/quantity/i, ['0', '1m', '1', '1.5Gi', '9E']],
  [/semver/i, ['0.0.1', '1.0.0', '999.0.0']],
  [/^duration$/, ['0s', '1s', '1h', '9999h']],
  [/^timestamp$/, ['1970-01-01T00:00:00Z', '2999-01-01T00:00:00Z']],
];

export function hintsOf(rules: readonly Rule[]): Hints {
  const parts = rules.flatMap(({ compiled }) => (compiled.expression ? partsOf(compiled.expression) : []));
  const literals = parts.flatMap((part) => (part.kind === 'literal' ? [part.value] : []));
  const numbers = literals.filter((value) => typeof value === 'bigint' || typeof value === 'number').map(Number);
  const strings = [...literals.filter((value) => typeof value === 'string'), ...parts.flatMap(examplesFor)];
  return {
    fields: new Set(parts.flatMap((part) => (part.kind === 'select' || part.kind === 'has' ? [part.field] : []))),
    strings: [...new Set(strings)],
    numbers: [...new Set(numbers.flatMap((number) => [number, number + 1, number - 1]))].filter(
      (number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER,
    ),
  };
}

function examplesFor(part: Expression): readonly string[] {
  if (part.kind !== 'call') return [];
  const pattern = part.args[1];
  if (/^\.?(matches|find|findAll)$/.test(part.name) && pattern?.kind === 'literal')
    return patternExamples(String(pattern.value));
  return EXAMPLES.find(([functions]) => functions.test(part.name))?.[1] ?? [];
}

export function joinHints(a: Hints, b: Hints): Hints {
  return {
    fields: new Set([...a.fields, ...b.fields]),
    strings: [...new Set([...a.strings, ...b.strings])],
    numbers: [...new Set([...a.numbers, ...b.numbers])],
  };
}
