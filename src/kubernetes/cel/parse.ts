import { Environment, ParseError, type ASTNode } from '@marcbachmann/cel-js';
import once from 'lodash/once.js';
import { remembered } from '../../../transforms/plain/remembered.js';
import { CompileError, NotModelled } from './values/errors.js';

/** What the API server's parser takes and ours does not: optional items, messages, `.5`, `.name`, and some raw strings, a form feed. */
const RARE_SYNTAX = /\f|[[{,]\s*\?|\w\s*\{|(^|[^\w)\]'"\s])\s*\.\w|\b(r|br|rb)["'].*\\["']|\b(br|rb)["']|,\s*\)/i;

const parser = once(() => new Environment({ enableOptionalTypes: true }));

/** Throws a CompileError, or NotModelled. Most rules stand in several versions, and in both CRDs. */
export const parse = remembered((source): ASTNode => {
  try {
    return parser().parse(source).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const mayBeValid = error.code === 'limit_exceeded' || RARE_SYNTAX.test(withoutStrings(source));
    throw mayBeValid ? new NotModelled(`its syntax (${error.summary})`) : new CompileError(error.summary);
  }
});

export function withoutStrings(source: string): string {
  return source.replaceAll(/(?<![a-z])("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/gi, '""');
}
