// Mirrors cel-go: the literals of parser/parser.go, and parser/unescape.go.
import type { ASTNode } from '@marcbachmann/cel-js';
import type { Expression, Literal } from './expression.js';
import { CompileError, NotModelled } from './values/errors.js';
import { celType } from './values/types.js';
import { Whole } from './values/values.js';

const LITERAL_TYPES: Record<string, string> = { bigint: 'int', number: 'double', boolean: 'bool', object: 'null' };

/** A minus sign is part of the number that it stands before, so that the smallest integer can be written. */
export function literal(node: Extract<ASTNode, { op: 'value' }>, isNegated = false): Expression {
  const written: unknown = node.args;
  if (written instanceof Uint8Array) return bytes(written, node.input.slice(node.start, node.end));
  if (typeof written === 'object' && written !== null) {
    if (isNegated) throw new CompileError('no overload of - takes (uint)');
    const unsigned = new Whole('uint', written.valueOf() as bigint);
    return { kind: 'constant', source: `${unsigned.value}u`, value: unsigned, type: celType('uint') };
  }
  const value = (isNegated ? -(written as number) : written) as Literal;
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value)
    throw new CompileError(`${value} does not fit an int`);
  return { kind: 'literal', value, type: celType(LITERAL_TYPES[typeof value] ?? 'string') };
}

/** The parser makes one byte of each character, where the API server encodes it in UTF-8. */
function bytes(parsed: Uint8Array, written: string): Expression {
  const isAscii = /^\p{ASCII}*$/u.test(written);
  const plain = /^b(["'])([^\\"']*)\1$/i.exec(written)?.[2];
  if (!isAscii && plain === undefined) throw new NotModelled('a bytes literal with both escapes and other scripts');
  const value = isAscii ? parsed : Buffer.from(plain ?? '');
  const source = `b"${Array.from(value, (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')}"`;
  return { kind: 'constant', source, value, type: celType('bytes') };
}
