import { isObject, put, type Json, type JsonObject } from '../../json.js';
import { ANYTHING, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import { freshKey } from '../fields/field.js';
import type { Place } from '../proofs/logic/place.js';
import type { Model } from '../proofs/logic/solve.js';
import type { Choice } from '../proofs/values/tests.js';
import { present, type Instances } from './instances.js';

const MOST_ENTRIES = 200_000;

/** Makes JSON of what a proof has found. What the proof did not speak of is left out, unless it is required. */
export class ModelValues {
  constructor(
    private readonly model: Model,
    private readonly instances: Instances,
  ) {}

  /** Undefined where it is absent, or cannot be built. */
  at(place: Place): Json | undefined {
    const choice = this.model.get(place);
    if (!choice || choice.kind === 'absent' || choice.size > 10 * MOST_ENTRIES) return undefined;
    if (choice.kind === 'list') return choice.size > MOST_ENTRIES ? undefined : this.list(place, choice);
    if (choice.kind === 'object') return choice.size > MOST_ENTRIES ? undefined : this.object(place, choice);
    return choice.example?.();
  }

  private partsOf(place: Place, ...steps: Place['step'][]): [Place, Json][] {
    return [...place.children.values()].flatMap((part): [Place, Json][] => {
      const value = steps.includes(part.step) ? this.at(part) : undefined;
      return value === undefined ? [] : [[part, value]];
    });
  }

  private list(place: Place, { size }: Choice): Json[] {
    const [schema = ANYTHING] = schemasAt(place);
    const list = this.partsOf(place, 'item', 'match').map(([, item]) => item);
    for (const [{ key }, item] of this.partsOf(place, 'index')) list[Math.min(Number(key), list.length)] = item;
    const missing = Math.max(size, schema.minItems ?? 0) - list.length;
    return missing > 0 ? [...list, ...this.instances.others(schema, list, missing)] : list;
  }

  private object(place: Place, { size }: Choice): JsonObject {
    const [schema = ANYTHING] = schemasAt(place);
    const pinned: JsonObject = {};
    for (const [{ key }, value] of this.partsOf(place, 'name')) put(pinned, String(key), value);
    const entries = this.partsOf(place, 'entry', 'match');
    const filler = size > entries.length ? this.instances.best(schemasAt(place.slot('entry', 0)).slice(0, 1)) : null;
    for (let index = 0; index < Math.max(size, entries.length); index++) {
      const [entry, value = filler] = entries[index] ?? [];
      const key = entry && this.at(entry.keyOfEntry);
      put(pinned, typeof key === 'string' && !Object.hasOwn(pinned, key) ? key : freshKey([schema], index), value);
    }

    const given = new Map(Object.entries(pinned) as [string, Json][]);
    const whole = accepts(schema, pinned)
      ? pinned
      : (this.instances.first([schema], given) ?? this.instances.first([schema], given, () => true));
    return isObject(whole) ? whole : pinned;
  }
}

/** That of the CRD which takes the value comes first. */
function schemasAt({ field, direction }: Place): Schema[] {
  const [before, after] = field.sides;
  return present(
    direction === 'narrowed' ? [before.own.schema, ...before.others.map(({ schema }) => schema)] : [after.own.schema],
  );
}
