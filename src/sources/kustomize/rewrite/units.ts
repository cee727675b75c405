import groupBy from 'lodash/groupBy.js';
import { nameOf } from '../../../kubernetes/definition.js';
import { observe } from '../../../report/finding.js';
import type { Place } from '../model/config-text.js';
import type { Resource } from '../model/resource.js';

/** Keeps track of which files have to be written together. */
export class Units {
  /** Each file leads to another of its unit, and so in the end to one that stands for it. */
  private readonly next = new Map<string, string>();
  private readonly blockedFiles = new Set<string>();

  join(files: readonly string[]): void {
    const [first, ...others] = new Set(files.map((file) => this.unitOf(file)));
    for (const other of others) if (first !== undefined) this.next.set(other, first);
  }

  /** Reports an error at a place, and sees to it that the CRDs which depend on that place are not written without it. */
  block({ document, at }: Place, message: string, crds: readonly Resource[]): void {
    document.report(
      observe('patch-blocked', at, message, { crd: crds.length === 1 ? nameOf(crds[0]?.original) : undefined }),
    );
    this.join([document.owner.file, ...crds.map(({ file }) => file)]);
    this.blockedFiles.add(document.owner.file);
  }

  /** Whether `block` was called for the unit of this file. Any other error stops a unit too, when it is delivered. */
  hasBlockedStep(file: string): boolean {
    const unit = this.unitOf(file);
    return [...this.blockedFiles].some((blocked) => this.unitOf(blocked) === unit);
  }

  unitOf(file: string): string {
    let current = file;
    for (let next = this.next.get(current); next !== undefined; next = this.next.get(current)) current = next;
    return current;
  }

  group<Item>(items: readonly Item[], fileOf: (item: Item) => string): Item[][] {
    return Object.values(groupBy(items, (item) => this.unitOf(fileOf(item))));
  }
}
