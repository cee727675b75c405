// Mirrors apiserver: pkg/cel/library/format.go.
import { checkedFormat } from '../../schema/formats.js';
import {
  isDns1035Label,
  isDns1123Label,
  isDns1123Subdomain,
  isLabelValue,
  isQualifiedName,
} from '../../schema/names.js';
import { Opaque, Optional, type Value } from '../values/values.js';
import { matching, reading, type Functions, type Price } from './prices.js';

type Test = (text: string) => boolean;

/** A prefix may end in a dash. The API server puts a letter in the place of its last two characters. */
function asPrefix(test: Test): Test {
  return (text) => test(text.replace(/[^]-$/, 'a'));
}

function asInSchemas(format: string): Test {
  return (text) => checkedFormat(format)?.test(text) === true;
}

const NAMED_FORMATS = new Map<string, Test>([
  ['dns1123Label', isDns1123Label],
  ['dns1123Subdomain', isDns1123Subdomain],
  ['dns1035Label', isDns1035Label],
  ['qualifiedName', isQualifiedName],
  ['dns1123LabelPrefix', asPrefix(isDns1123Label)],
  ['dns1123SubdomainPrefix', asPrefix(isDns1123Subdomain)],
  ['dns1035LabelPrefix', asPrefix(isDns1035Label)],
  ['labelValue', isLabelValue],
  ...['uri', 'uuid', 'byte', 'date', 'datetime'].map((name): [string, Test] => [name, asInSchemas(name)]),
]);

function formatNamed(name: string): Value {
  const test = NAMED_FORMATS.get(name);
  return test && new Opaque('format', name, test);
}

/** The API server counts a format as a pattern of some length: 128 in its estimate, and at run time at most 1,103. */
const VALIDATING: Price = {
  cost: (_format, text) => matching(text.size, 1103),
  actual: () => 1,
  estimate: (_format, text) => reading(text.size) * (128 / 4),
};

export const FORMAT_FUNCTIONS: Functions = {
  ...Object.fromEntries([...NAMED_FORMATS.keys()].map((name) => [`format.${name}(): format`, () => formatNamed(name)])),
  'format.named(string): optional<format>': (name: string) => new Optional(formatNamed(name)),
  // Rules only ask whether there are faults, so the API server's wording of them is left out.
  '.validate(format, string): optional<list<string>>': [
    ({ identity, content }: Opaque<Test>, text: string) =>
      new Optional(content(text) ? undefined : [`must be a ${identity}`]),
    VALIDATING,
  ],
};
