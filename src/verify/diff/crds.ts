import type { Crd, Version } from '../../kubernetes/definition.js';
import { Budget } from '../budget.js';
import type { Change, FieldChange } from '../changes.js';
import type { Pair } from '../pair.js';
import { isCarriedOver } from './carried-over.js';
import type { Intent } from './comparison.js';
import { compareDefinitions } from './definition.js';
import { compareSchemas } from './schemas.js';
import { areTwins, asInTwin } from './twins.js';

/** Every difference between two CRDs that is not proven to have no effect. */
export function compareCrds(crds: Pair<Crd>, intent: Intent): Change[] {
  const [before, after] = crds;
  const budget = new Budget();
  const compared: { was: Version; is: Version; changes: FieldChange[] }[] = [];
  const inSchemas = before.versions.flatMap((was) => {
    const is = after.versions.find(({ name }) => name === was.name);
    if (!is) return [];
    const twin = compared.find((other) => areTwins(other.was, was) && areTwins(other.is, is));
    if (twin) return twin.changes.map((change) => asInTwin(change, after, twin.is, is));
    const changes = compareSchemas(
      [
        { crd: before, version: was },
        { crd: after, version: is },
      ],
      { budget, intent },
      isCarriedOver,
    );
    compared.push({ was, is, changes });
    return changes;
  });
  return [...compareDefinitions(before, after), ...inSchemas];
}
