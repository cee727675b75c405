import sum from 'lodash/sum.js';
import { isCustomResource, qualifiedKindOf } from '../../kubernetes/api-groups.js';
import type { SkippedKinds } from '../../report/results.js';
import { isComposite } from '../../sources/manifest/composite.js';
import type { Item } from '../../sources/manifest/objects.js';

/** Counts the objects that were not checked, by their kind. */
export class Skipped {
  private readonly customResources = new Map<string, number>();
  private readonly builtIn = new Map<string, number>();

  get total(): number {
    return sum([...this.customResources.values(), ...this.builtIn.values()]);
  }

  add(item: Item): void {
    if (!isDeployed(item)) return;
    const counts = isCustomResource(item.object) ? this.customResources : this.builtIn;
    const kind = qualifiedKindOf(item.object);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }

  toKinds(): SkippedKinds {
    const sorted = (counts: Map<string, number>): Record<string, number> =>
      Object.fromEntries([...counts].toSorted(([a], [b]) => (a < b ? -1 : 1)));
    return { customResources: sorted(this.customResources), builtIn: sorted(this.builtIn) };
  }
}

/** A string of a ConfigMap is as often a program's settings, and a Crossplane definition is judged as its CRDs. */
export function isDeployed({ object, isEmbedded }: Item): boolean {
  return !isEmbedded && !isComposite(object) && typeof object.kind === 'string';
}
