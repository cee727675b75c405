import { InputError } from '../../errors.js';
import { LIMITS, overLimit } from '../../limits.js';
import type { Span } from '../../yaml/documents.js';
import { lex, type Language, type Token } from './lexer.js';
import { readLines, type Line } from './lines.js';

/** A Helm or Jinja template: its actions, how they nest, and how they sit in the YAML around them. */
export interface Template {
  text: string;
  language: Language;
  actions: Action[];
  blocks: Block[];
  lines: Line[];
}

export interface Action extends Token {
  line: Line;
  /** The branch that it stands in. For an `if`, `else` or `end`, the one around their block. */
  branch: Branch | undefined;
  /** The branch that the text after it stands in. */
  nextBranch: Branch | undefined;
  /** The block that it opens, continues or closes. */
  block?: Block;
}

/** From an `if`, `with`, `range` or `define` to its `end`. */
export interface Block extends Span {
  keyword: Token['keyword'];
  parent: Branch | undefined;
  /** An `if` or `with` always ends in an else branch: where none is written, it is empty and has no head. */
  branches: Branch[];
  actions: Action[];
}

export interface Branch extends Span {
  block: Block;
  head: Action | undefined;
}

/** Throws an InputError where the actions do not pair up. */
export function parseTemplate(text: string, language: Language): Template {
  const tokens = lex(text, language);
  const lines = readLines(text, tokens);
  const actions: Action[] = [];
  const blocks: Block[] = [];
  let branch: Branch | undefined;
  let lineIndex = 0;

  for (const token of tokens) {
    while ((lines[lineIndex]?.end ?? Infinity) <= token.start) lineIndex++;
    const action: Action = { ...token, line: lines[lineIndex] as Line, branch, nextBranch: branch };
    actions.push(action);
    if (token.role === 'open') {
      const block: Block = {
        keyword: token.keyword,
        parent: branch,
        branches: [],
        actions: [],
        start: token.start,
        end: token.end,
      };
      blocks.push(block);
      if (branchesAround(branch).length >= LIMITS.templateBlocks)
        throw overLimit('too many nested blocks in this template', LIMITS.templateBlocks, token.start);
      branch = extend(block, action);
    } else if (token.role === 'else' || token.role === 'close') {
      if (!branch) throw new InputError('this action belongs to no if, with or range', token.start);
      branch = extend(branch.block, action);
    }
    action.nextBranch = branch;
  }
  if (branch) throw new InputError('this block of the template has no end', branch.block.start);
  return { text, language, actions, blocks, lines };
}

/** Adds an `if`, `else` or `end` to its block, and returns the branch that follows it. */
function extend(block: Block, action: Action): Branch | undefined {
  const previous = block.branches.at(-1);
  if (previous) previous.end = action.start;
  block.actions.push(action);
  block.end = action.end;
  action.block = block;
  action.branch = block.parent;

  if (action.role !== 'close') {
    const branch = { block, head: action, start: action.end, end: action.end };
    block.branches.push(branch);
    return branch;
  }
  if (isChoice(block) && previous?.head?.keyword) {
    block.branches.push({ block, head: undefined, start: action.start, end: action.start });
  }
  return block.parent;
}

export function isChoice({ keyword }: Block): boolean {
  return keyword === 'if' || keyword === 'with';
}

/** The branch and those around it, outermost first. */
export function branchesAround(branch: Branch | undefined): Branch[] {
  return branch ? [...branchesAround(branch.block.parent), branch] : [];
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** An action for a message. */
export function shown({ text }: Action): string {
  return text.split('\n')[0] ?? '';
}

/** The innermost branch that has the text at `offset`. */
export function branchAt(offset: number, { blocks }: Template): Branch | undefined {
  return blocks
    .flatMap(({ branches }) => branches)
    .findLast((branch) => contains(branch, { start: offset, end: offset }));
}
