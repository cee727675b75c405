import type { Field } from '../../fields/field.js';
import type { Direction } from '../../pair.js';

/**
 * How a place hangs in its parent. A `name` is a key and an `index` a position. An `item` or an `entry` is one of the
 * few that stand for all items of a list, or all undeclared keys of an object. `key` is the name of such an entry, and
 * `match` the stored item or entry that an update replaces.
 */
export type Edge = 'name' | 'index' | 'item' | 'entry' | 'key' | 'match';

/** A value in an object, as it is sent or as it is stored. It is a variable of a proof. */
export class Place {
  readonly id: string;
  readonly children = new Map<string, Place>();
  /** How many quantifiers over it are being built, each with an item of its own. */
  openQuantifiers = 0;

  constructor(
    readonly field: Field,
    readonly direction: Direction,
    readonly isStored: boolean,
    readonly parent?: Place,
    readonly step?: Edge,
    readonly key: string | number = '',
  ) {
    this.id = parent ? `${parent.id}/${step}${JSON.stringify(key)}` : isStored ? 'stored' : 'sent';
  }

  named(name: string): Place {
    return this.child('name', name, this.field.below(name));
  }

  atIndex(index: number): Place {
    return this.child('index', index, this.field.items);
  }

  slot(step: 'item' | 'entry', number: number): Place {
    return this.child(step, number, step === 'item' ? this.field.items : this.field.otherKeys);
  }

  get keyOfEntry(): Place {
    return this.child('key', '', this.field);
  }

  /** The place that leads to a field, by way of the first item or entry of each list or map. */
  toward(field: Field): Place {
    if (!field.parent) return this;
    const holder = this.toward(field.parent);
    if (typeof field.key === 'number') return holder.slot('item', 0);
    return field === field.parent.otherKeys ? holder.slot('entry', 0) : holder.named(String(field.key));
  }

  /** The place of the old value that this one replaces. */
  inStored(storedRoot: Place): Place {
    const holder = this.parent?.inStored(storedRoot);
    if (!holder) return storedRoot;
    return this.step === 'name'
      ? holder.named(String(this.key))
      : holder.child('match', `${this.step}${this.key}`, this.field);
  }

  /** From the root down to itself. */
  get lineage(): Place[] {
    return [...(this.parent?.lineage ?? []), this];
  }

  private child(step: Edge, key: string | number, field: Field): Place {
    const name = `${step} ${key}`;
    const place = this.children.get(name) ?? new Place(field, this.direction, this.isStored, this, step, key);
    this.children.set(name, place);
    return place;
  }
}
