import { toField } from '../../json.js';
import { abridged } from '../../report/allowance.js';
import { observe, type Observation } from '../../report/finding.js';
import { describeObject, referenceTo } from '../../report/object-reference.js';
import { describeDemand } from '../../report/quoted.js';
import type { BrokenRule, SampleChange } from '../changes.js';
import type { Sample } from '../samples.js';

export function judgeSample(change: SampleChange): Observation {
  const { at, version } = change;
  const object = referenceTo(change.sample.object);
  const name = describeSample(change.sample);
  const ofSample = (what: string): string =>
    `sample: ${abridged(`${describeSample({ object: change.sample.object })} ${what}`)}`;
  switch (change.kind) {
    case 'refused-before': {
      const message = `${name} was rejected before as well: ${describeRule(change.rule)}`;
      return observe('sample-invalid', at, message, { version, object });
    }
    case 'version-not-served':
      return observe('sample-refused', at, `${name} is refused: ${version} is not served`, {
        version,
        object,
        change: ofSample('is not served'),
      });
    case 'refused': {
      const details = {
        version,
        object,
        field: toField(change.rule.path) || '.',
        change: ofSample(change.rule.message),
      };
      return observe('sample-refused', at, `${name} is refused: ${describeRule(change.rule)}`, details);
    }
    case 'data-lost': {
      const field = toField(change.path);
      return observe('sample-data-lost', at, `${name} loses ${field}`, {
        version,
        object,
        field,
        change: ofSample('loses it'),
      });
    }
  }
}

function describeSample({ object, source }: Sample): string {
  return `${describeObject(referenceTo(object))}${source ? ` (${source})` : ''}`;
}

function describeRule(rule: BrokenRule): string {
  return `${toField(rule.path) || 'it'} ${describeDemand(rule)}`;
}
