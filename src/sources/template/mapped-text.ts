import { createHash } from 'node:crypto';
import sortedLastIndex from 'lodash/sortedLastIndex.js';

/** A text that is made from a template piece by piece, and knows where each piece came from. */
export class MappedText {
  text = '';
  private readonly starts: number[] = [];
  private readonly origins: { offset: number; isCopy: boolean }[] = [];

  constructor(private readonly original: string) {}

  copy(start: number, end: number): void {
    this.append(this.original.slice(start, end), start, true);
  }

  /** Text that stands for whatever is at `offset` in the template. */
  standIn(text: string, offset: number): void {
    this.append(text, offset, false);
  }

  toOriginal(offset: number): number {
    const index = sortedLastIndex(this.starts, offset) - 1;
    const origin = this.origins[index];
    if (!origin) return 0;
    return origin.isCopy ? origin.offset + offset - (this.starts[index] ?? 0) : origin.offset;
  }

  private append(text: string, offset: number, isCopy: boolean): void {
    if (text === '') return;
    this.starts.push(this.text.length);
    this.origins.push({ offset, isCopy });
    this.text += text;
  }
}

/** A plain YAML word for text that is not known yet. The verifier takes it for a placeholder. */
export function placeholderFor(identity: string): string {
  return `tpl${createHash('sha1').update(identity).digest('hex').slice(0, 12)}x`;
}
