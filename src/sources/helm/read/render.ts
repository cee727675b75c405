import { nameOf, type Evaluation, type Value } from '../../template/evaluation.js';
import { printed } from '../../template/functions.js';
import { keyOf, type Line } from '../../template/lines.js';
import { MappedText, placeholderFor } from '../../template/mapped-text.js';
import { keyBefore, standInFor, startsBlock } from '../../template/stand-ins.js';
import { branchesAround, type Action, type Block, type Branch, type Template } from '../../template/template.js';
import { isInBody, isWithinValue, type TemplateDocument } from './crd-documents.js';

export interface Rendering {
  yaml: MappedText;
  /** The first action that prints part of a CRD which cannot be known. */
  computed: Action | undefined;
}

/** Functions whose result has lines of its own, with an indentation that would not move with the block around it. */
const PRINTS_LINES = /\n|\\n|\b(n?indent|toYaml|to_nice_yaml|to_yaml|tpl|Files)\b/;
const PRINTS_ONE_LINE = /^\((quote|squote|toJson|toRawJson|b64enc|sha256sum) |\| (quote|to_json|tojson|b64encode)$/;
/** Keys that take no more than a word, so that even an include which is not known must print one. */
const TAKES_ONE_WORD =
  /^(apiVersion|kind|listKind|name|namespace|group|plural|singular|scope|version|path|url|port|caBundle)$/;

/** The blocks of a document that rendering has to decide. Of any other, all branches are printed. */
export function blocksToDecide(document: TemplateDocument): Block[] {
  const inValues = document.actions.flatMap((action) =>
    action.role === 'open' && action.block && isWithinValue(action.block) && isInBody(action, document)
      ? [action.block]
      : [],
  );
  return [...document.shapingBlocks, ...inValues];
}

/** One document as the template engine would print it, with a placeholder for each value that is not known. */
export function render({ text, lines }: Template, document: TemplateDocument, evaluation: Evaluation): Rendering {
  const decided = new Set(blocksToDecide(document));
  const isPrinted = (branch: Branch | undefined): boolean =>
    branchesAround(branch).every((each) => !decided.has(each.block) || evaluation.chosenIn(each.block) === each);
  // Where all branches are printed, trimming would join lines that never meet.
  const trims = (action: Action): boolean =>
    action.block ? decided.has(action.block) : action.role !== 'output' && isInBody(action, document);

  const rendering: Rendering = { yaml: new MappedText(text), computed: undefined };
  let previous: Action | undefined;
  for (const action of [...document.actions, undefined]) {
    let start = previous?.end ?? document.start;
    let end = action?.start ?? document.end;
    if (previous?.trimsRight && trims(previous)) start = end - text.slice(start, end).trimStart().length;
    if (action?.trimsLeft && trims(action)) end = start + text.slice(start, end).trimEnd().length;
    if (isPrinted(previous ? previous.nextBranch : branchAtStart(action))) rendering.yaml.copy(start, end);
    if (action && isPrinted(action.branch)) renderAction(action, document, evaluation, { decided, lines }, rendering);
    previous = action;
  }
  return rendering;
}

function branchAtStart(first: Action | undefined): Branch | undefined {
  return first?.block?.branches.find(({ end }) => end === first.start) ?? first?.branch;
}

function renderAction(
  action: Action,
  document: TemplateDocument,
  evaluation: Evaluation,
  { decided, lines }: { decided: Set<Block>; lines: readonly Line[] },
  rendering: Rendering,
): void {
  const ownsLine = action.line.kind === 'actions';
  if (!isInBody(action, document)) {
    if (!ownsLine && !(action.block && decided.has(action.block)))
      rendering.yaml.standIn(outsideBody(action, lines), action.start);
    return;
  }
  if (action.role !== 'output') return;
  const key = keyBefore(action);
  const value = evaluation.valueOf(action);
  const isKey =
    action.line.kind === 'content' &&
    action.start === action.line.start + action.line.keyColumn &&
    /^\S+ *:/.test(action.line.skeleton.slice(action.line.keyColumn));
  if (ownsLine || mayPrintLines(value, key) || key === 'strategy' || isKey) rendering.computed ??= action;
  if (ownsLine) return;

  const known = value.name === undefined ? printed(value.known) : undefined;
  // An empty value is mostly one that has to be given at install time, but v1beta1 had a default for the scope.
  const isUsable = known !== undefined && (known !== '' || key === 'scope') && !known.includes('\n');
  const text = isUsable ? known : standInFor(key, placeholderFor(nameOf(value)), () => evaluation.isTrue(value));
  rendering.yaml.standIn(text, action.start);
}

function outsideBody(action: Action, lines: readonly Line[]): string {
  if (action.role === 'comment' || action.role === 'assignment') return '';
  const isWholeMap =
    /^(labels|annotations|metadata)$/.test(keyOf(action.line) ?? keyBefore(action)) &&
    !action.line.skeleton.includes('{');
  if (!isWholeMap) return placeholderFor(action.text);
  return keyBefore(action) && !startsBlock(action, lines) ? ' {}' : '';
}

function mayPrintLines(value: Value, key: string): boolean {
  if (value.name === undefined) return typeof value.known === 'string' && value.known.includes('\n');
  if (PRINTS_ONE_LINE.test(value.name)) return false;
  return PRINTS_LINES.test(value.name) || (value.name.includes('(include ') && !TAKES_ONE_WORD.test(key));
}
