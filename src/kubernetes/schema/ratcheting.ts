// Mirrors apiserver: pkg/cel/common/equality.go.
import once from 'lodash/once.js';
import { child, entriesOf, isObject, isSameJson, listAt, type Json, type Path } from '../../json.js';
import { schemaFor, type Schema } from './schema.js';
import { identityOfItem } from './validate-value.js';

/** A value of an update, with the stored one that it replaces. */
export class Correlation {
  private readonly children = new Map<string | number, Correlation | undefined>();
  private readonly oldItems = once(() => {
    const keys = this.schema?.listMapKeys;
    // Of two items with one key, the first counts.
    return new Map(
      listAt(this.old)
        .toReversed()
        .map((item) => [identityOfItem(item, keys), item]),
    );
  });

  constructor(
    private readonly schema: Schema | undefined,
    private readonly value: Json,
    readonly old: Json,
    private readonly parent?: Correlation,
  ) {}

  /** Undefined where there is no old value, or no telling which it is. Only a list of type map can tell of its items. */
  below(key: string | number): Correlation | undefined {
    if (this.children.has(key)) return this.children.get(key);
    const schema = schemaFor(this.schema, key);
    const value = child(this.value, key);
    const old = typeof key === 'string' ? child(this.old, key) : this.oldItemFor(value);
    const isKnown = schema !== undefined && value !== undefined && old !== undefined;
    const found = isKnown ? new Correlation(schema, value, old, this) : undefined;
    this.children.set(key, found);
    return found;
  }

  private oldItemFor(item: Json | undefined): Json | undefined {
    const keys = this.schema?.listMapKeys;
    return keys && isObject(item) ? this.oldItems().get(identityOfItem(item, keys)) : undefined;
  }

  /** An object with an undeclared field never counts as unchanged, and so neither does the root, with its metadata. */
  readonly isUnchanged = once((): boolean => {
    const { value, old, schema } = this;
    if (!this.parent) return false;
    const goesByParts = Array.isArray(value)
      ? Array.isArray(old) && schema?.listType === 'map'
      : isObject(value) && isObject(old);
    if (!goesByParts) return isSameJson(value, old);
    const entries = entriesOf(value);
    return entries.length === entriesOf(old).length && entries.every(([key]) => this.below(key)?.isUnchanged());
  });

  /** An update may keep a fault, as long as it leaves that value, or one that holds it, as it was stored. */
  isRatcheted([key, ...rest]: Path): boolean {
    return this.isUnchanged() || (key !== undefined && this.below(key)?.isRatcheted(rest) === true);
  }
}
