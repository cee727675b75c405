import { positionFinder, type Position } from '../../positions.js';

/** A text that is searched, not parsed. */
export class Lines {
  readonly positionAt: (offset: number) => Position;

  constructor(readonly text: string) {
    this.positionAt = positionFinder(text);
  }

  /** Where the pattern matches, outside comments. */
  offsetsOf(pattern: RegExp): number[] {
    return Array.from(this.text.matchAll(pattern), ({ index }) => index).filter((offset) => !this.isComment(offset));
  }

  /** What stands before `offset` on its line. A whole JSON file may be one line, so only so much of it. */
  before(offset: number): string {
    return this.text.slice(offset - Math.min(this.positionAt(offset).column - 1, 400), offset);
  }

  isComment(offset: number): boolean {
    return /^\s*(#|\/\/)/.test(this.before(offset));
  }
}
