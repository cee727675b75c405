import type { Span } from '../../yaml/documents.js';

/** Stands for each character of an action, so that the YAML around it can be searched at the same offsets. */
export const FILLER = '\uE000';

/** A line of a template. An action that runs over several lines makes them one. */
export interface Line extends Span {
  /** Without the line end, and with filler for the actions. */
  skeleton: string;
  /** `block-text` is a line of a `|` or `>` scalar, whatever it holds. */
  kind: 'content' | 'block-text' | 'actions' | 'blank-or-comment';
  /** The column of its key, past any dashes. */
  keyColumn: number;
  indent: number;
}

const ONLY_ACTIONS = new RegExp(`^[ \\t]*${FILLER}[ \\t${FILLER}]*(#.*)?$`);
const OPENS_BLOCK_SCALAR = /[:-][ \t]+[|>][-+\d]*[ \t]*(#.*)?$/;

export function readLines(text: string, actions: readonly Span[]): Line[] {
  const lines: Line[] = [];
  /** While in a block scalar, the column that its text is indented beyond. */
  let blockParent: number | undefined;
  let start = text.startsWith('\uFEFF') ? 1 : 0;

  for (const whole of withFiller(text, actions).slice(start).split('\n')) {
    const skeleton = whole.replace(/\r$/, '');
    const indent = skeleton.search(/\S|$/);
    const keyColumn = /^\s*(-\s+)*/.exec(skeleton)?.[0].length ?? 0;
    const isInBlock = blockParent !== undefined && indent > blockParent && indent < skeleton.length;
    const kind = isInBlock ? 'block-text' : kindOf(skeleton);
    if (kind === 'content') {
      const isListItem = /^[\s-]*[|>]/.test(skeleton);
      const parent = isListItem ? indent : keyColumn;
      blockParent = OPENS_BLOCK_SCALAR.test(skeleton) ? parent : undefined;
    }
    const end = Math.min(text.length, start + whole.length + 1);
    lines.push({ start, end, skeleton, kind, keyColumn, indent });
    start = end;
  }
  return lines;
}

function kindOf(skeleton: string): Line['kind'] {
  if (/^\s*(#|$)/.test(skeleton)) return 'blank-or-comment';
  return ONLY_ACTIONS.test(skeleton) ? 'actions' : 'content';
}

export function withFiller(text: string, actions: readonly Span[]): string {
  const pieces = actions.map(
    ({ start, end }, index) => text.slice(actions[index - 1]?.end ?? 0, start) + FILLER.repeat(end - start),
  );
  return pieces.join('') + text.slice(actions.at(-1)?.end ?? 0);
}

export function hasContent({ kind }: Line): boolean {
  return kind === 'content' || kind === 'block-text';
}

/** The key that the line starts with, if any. */
export function keyOf({ kind, skeleton, keyColumn }: Line): string | undefined {
  return kind === 'content' ? /^["']?([\w$-]+)["']? *:(\s|$)/.exec(skeleton.slice(keyColumn))?.[1] : undefined;
}
