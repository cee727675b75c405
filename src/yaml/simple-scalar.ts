import type { Json } from '../json.js';
import type { Entry, SyntaxNode } from './tree.js';

const NO_ENTRIES: Entry[] = [];

/** A plain or quoted scalar with no anchor or tag. Most nodes are such, and with getters each takes half the memory. */
export class SimpleScalar implements SyntaxNode {
  end: number;
  holder: Entry | undefined;

  constructor(
    readonly value: Json,
    readonly start: number,
  ) {
    this.end = start;
  }

  get kind(): 'scalar' {
    return 'scalar';
  }

  get isBlock(): boolean {
    return false;
  }

  get entries(): Entry[] {
    return NO_ENTRIES;
  }

  get isEntangled(): boolean {
    return false;
  }
}
