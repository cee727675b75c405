import type { Code } from '../../report/codes.js';
import type { Impact, Severity } from '../../report/finding.js';

/** What a policy has to say of a change. */
export interface Ruling {
  code: Code;
  message: string;
  /** Where the code's usual advice does not fit this direction or cause. */
  advice?: string;
  /** Where it is not the code's usual one. */
  severity?: Severity;
  impact?: Impact;
  /** Of the changes of a version that have one topic, the first stands for all. */
  topic?: string;
  /** Set where the user has asked for it, or an assumption covers it. It then keeps its severity in the breaking-change check. */
  isWaived?: true;
  /** Set on a compatible change that `--breaking` warns of. */
  isNoteworthy?: boolean;
}

const LONGEST_TEXT = 160;

/** The finding's line leads to the whole of it. */
export function shortText(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text;
}

/** For a change that takes nothing away that could be restored. */
export function ifMeant(code: Code): string {
  return `If that is meant, accept it with \`--allow ${code}\`. Otherwise undo the change.`;
}
