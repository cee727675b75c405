import uniq from 'lodash/uniq.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import { observe, type Observation } from '../../report/finding.js';
import type { Declaration } from '../diff/inferred.js';

const MOST_NAMED = 4;

/** What a few samples cannot settle. */
const GUESSES: [label: string, isOne: (schema: Schema) => boolean][] = [
  ['map', ({ additionalProperties }) => additionalProperties !== undefined],
  ['int-or-string', ({ intOrString }) => intOrString === true],
  ['integer, so no fraction', ({ type }) => type === 'integer'],
  ['left open', ({ preserveUnknown, properties }) => preserveUnknown === true && !properties],
];

export function describeInferred(declarations: readonly Declaration[], sampleCount: number): Observation[] {
  const fieldsOf = (some: readonly Declaration[]): string[] => uniq(some.map(({ field }) => field));
  // A migration declares an open status by itself.
  const [first] = declarations.filter(({ schema }) => schema.type ?? schema.intOrString);
  if (!first) return [];
  const guesses = GUESSES.flatMap(([label, isOne]) => {
    const fields = fieldsOf(declarations.filter(({ schema }) => isOne(schema)));
    const more = fields.length > MOST_NAMED ? ` and ${fields.length - MOST_NAMED} more` : '';
    return fields.length > 0 ? [`${fields.slice(0, MOST_NAMED).join(', ')}${more} (${label})`] : [];
  });
  const lead = `the samples (${sampleCount}) gave a type to new fields (${fieldsOf(declarations).length}), which now refuse any other`;
  const message = guesses.length > 0 ? `${lead}. Check the guesses: ${guesses.join('; ')}` : lead;
  return [observe('types-inferred', first.schema.at, message, { impact: 'breaking' })];
}
