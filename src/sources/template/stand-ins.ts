import { hasContent, type Line } from './lines.js';
import type { Action } from './template.js';

/** For keys that cannot hold a word, two values to try in the place of an unknown one. */
const TWO_VALUES: [keys: RegExp, whenTrue: string, whenFalse: string][] = [
  [/^(served|storage|deprecated|nullable|preserveUnknownFields|exclusiveM(in|ax)imum)$/, 'true', 'false'],
  [/^max(imum|Length|Items|Properties)$/, '1001', '1000'],
  [/^(priority|min(Length|Items|Properties))$/, '1', '0'],
  [/^minimum$/, '-1000', '-1001'],
  [/^(port|multipleOf)$/, '1', '2'],
];
const LISTS = /^(enum|required|shortNames|categories|conversionReviewVersions)$/;

/** The key whose value starts with this action. */
export function keyBefore({ line, start }: Action): string {
  const column = start - line.start;
  const before = line.skeleton.slice(Math.max(0, column - 100), column);
  return line.kind === 'content' ? (/([\w-]+)["']? *: *$/.exec(before)?.[1] ?? '') : '';
}

/** As in `labels: {{ include … }}` above more labels: it prints the first keys of the block below its line. */
export function startsBlock(action: Action, lines: readonly Line[]): boolean {
  if (action.role !== 'output' || !/^(labels|annotations)$/.test(keyBefore(action))) return false;
  const next = lines.find((line) => line.start > action.start && hasContent(line));
  return next !== undefined && next.indent > action.line.keyColumn;
}

export function needsTwoValues(key: string): boolean {
  return TWO_VALUES.some(([keys]) => keys.test(key));
}

/** What stands for an unknown value of this key, so that the CRD has the right types. */
export function standInFor(key: string, placeholder: string, isTrue: () => boolean): string {
  const [, whenTrue, whenFalse] = TWO_VALUES.find(([keys]) => keys.test(key)) ?? [];
  if (whenTrue && whenFalse) return isTrue() ? whenTrue : whenFalse;
  return LISTS.test(key) ? `[${placeholder}]` : placeholder;
}
