import uniq from 'lodash/uniq.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import { observe, type Observation } from '../../report/finding.js';
import { counted } from '../../report/counted.js';
import type { Declaration } from '../diff/inferred.js';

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
  const details = GUESSES.flatMap(([label, isOne]) =>
    fieldsOf(declarations.filter(({ schema }) => isOne(schema))).map((field) => `${field}: ${label}`),
  );
  const lead = `${counted(fieldsOf(declarations).length, 'field')} got a type from ${counted(sampleCount, 'sample')}, and values of another type are now rejected`;
  const message = details.length > 0 ? `${lead}; check the guesses` : lead;
  return [
    observe('types-inferred', first.schema.at, message, { impact: 'breaking', ...(details.length > 0 && { details }) }),
  ];
}
