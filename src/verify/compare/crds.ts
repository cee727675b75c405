import type { Crd } from '../../kubernetes/definition.js';
import type { Change } from '../changes.js';
import type { Pair } from '../pair.js';
import type { Sample } from '../samples.js';
import { Budget } from '../witnesses/budget.js';
import { compareDefinitions } from './definition.js';
import type { Intent } from './field.js';
import { replaySample } from './samples.js';
import { compareSchemas } from './schemas.js';

/** Every difference between two CRDs. */
export function compareCrds(crds: Pair<Crd>, samples: readonly Sample[], intent: Intent): Change[] {
  const [before, after] = crds;
  const budget = new Budget();
  const inSchemas = before.versions.flatMap((was) => {
    const is = after.versions.find(({ name }) => name === was.name);
    if (!is) return [];
    return compareSchemas(
      [
        { crd: before, version: was },
        { crd: after, version: is },
      ],
      budget,
      intent,
    );
  });
  return [
    ...compareDefinitions(before, after),
    ...samples.flatMap((sample) => replaySample(crds, sample)),
    ...inSchemas,
  ];
}
