// Mirrors cel-go: checker/checker.go, with the options of apiserver: pkg/cel/environment/base.go.
import type { ASTNode } from '@marcbachmann/cel-js';
import { isValidPattern } from '../schema/patterns.js';
import type { Expression, Literal } from './expression.js';
import { overloadsOf, resolve } from './functions/overloads.js';
import { typeNamed } from './functions/standard.js';
import { parse } from './parse.js';
import { CompileError, NotModelled, UnmodelledFunction } from './values/errors.js';
import { Whole } from './values/values.js';
import { MACROS } from './macros.js';
import {
  BOOL,
  celType,
  commonType,
  describeType,
  DYN,
  hasFields,
  INT,
  typeOfField,
  unescapeField,
  type CelType,
} from './values/types.js';

/** By the name that the rule uses. A loop variable is renamed by its depth. */
type Variables = ReadonlyMap<string, Expression>;

const TYPE_NAME =
  /^(bool|int|uint|double|string|bytes|list|map|type|null_type|google\.protobuf\.(Duration|Timestamp))$/;
const OTHER_TYPE_NAME = /^(optional_type|net|kubernetes|google)$/;
/** `format`, and the list functions that 1.34 has, but takes in no new rule yet. */
const LACKING = ['format', 'slice', 'flatten', 'distinct', 'reverse', 'sort', 'sortBy'];
const LITERAL_TYPES: Record<string, string> = { bigint: 'int', number: 'double', boolean: 'bool', object: 'null' };

/** Throws a CompileError, or NotModelled. */
export function compile(source: string, variables: Record<string, CelType>): Expression {
  const declared = Object.entries(variables).map(([name, type]): [string, Expression] => [
    name,
    { kind: 'variable', name, type },
  ]);
  return new Checker(new Map(declared), 0).check(parse(source));
}

class Checker {
  constructor(
    private readonly variables: Variables,
    private readonly depth: number,
  ) {}

  check(node: ASTNode): Expression {
    switch (node.op) {
      case 'value':
        return literal(node.args);
      case 'id':
      case '.':
      case '.?':
        return this.checkName(node);
      case '[]':
      case '[?]':
        return index(this.check(node.args[0]), this.check(node.args[1]), node.op === '[?]');
      case 'list':
        return list(this.checkAll(node.args));
      case 'map':
        return map(node.args.map(([key, value]) => [this.check(key), this.check(value)]));
      case 'call':
        return node.args[0] === 'has' ? this.checkHas(node.args[1]) : call(node.args[0], this.checkAll(node.args[1]));
      case 'rcall':
        return this.checkMethod(...node.args);
      case '!_':
      case '-_':
        return call(node.op, [this.check(node.args)]);
      default:
        if (bindsOtherwise(node)) throw new NotModelled('a chain of comparisons');
        return call(node.op, this.checkAll(node.args));
    }
  }

  private checkAll(nodes: readonly ASTNode[]): Expression[] {
    return nodes.map((node) => this.check(node));
  }

  private checkName(node: Extract<ASTNode, { op: 'id' | '.' | '.?' }>): Expression {
    const variable = node.op === 'id' ? this.variables.get(node.args) : undefined;
    if (variable) return variable;
    const source = dottedName(node);
    if (TYPE_NAME.test(source))
      return { kind: 'constant', source, value: typeNamed(inOwnWords(source)), type: celType('type') };
    if (node.op !== 'id') return select(this.check(node.args[0]), node.args[1], node.op === '.?');
    if (OTHER_TYPE_NAME.test(source)) throw new NotModelled(`the name ${source}`);
    throw new CompileError(`undeclared reference to ${source}`);
  }

  private checkHas([argument, ...others]: readonly ASTNode[]): Expression {
    const field = argument?.op === '.' && others.length === 0 ? this.check(argument) : undefined;
    if (field?.kind !== 'select') throw new CompileError('has() takes one field, as in has(self.size)');
    return { kind: 'has', of: field.of, field: field.field, type: BOOL };
  }

  private checkMethod(name: string, receiver: ASTNode, args: readonly ASTNode[]): Expression {
    const qualified = `${dottedName(receiver)}.${name}`;
    if (receiver.op === 'id' && overloadsOf(qualified).length > 0) return call(qualified, this.checkAll(args));
    if (MACROS.has(`${name}/${args.length}`)) return this.checkLoop(name, this.check(receiver), args);
    if (LACKING.includes(name) || qualified === 'lists.range') throw new UnmodelledFunction(`.${name}`);
    return call(`.${name}`, this.checkAll([receiver, ...args]));
  }

  private checkLoop(written: string, range: Expression, args: readonly ASTNode[]): Expression {
    const macro = MACROS.get(`${written}/${args.length}`);
    if (!macro) throw new CompileError(`there is no macro ${written}`);
    const types = variableTypes(written, range.type, macro.variables);
    const variables = new Map(this.variables);
    const names = types.map((type, position) => {
      const argument = args[position];
      if (argument?.op !== 'id') throw new CompileError(`${written}() takes the name of a variable first`);
      const name = `v${this.depth + position}`;
      variables.set(argument.args, { kind: 'variable', name, type });
      return name;
    });

    const body = new Checker(variables, this.depth + names.length).checkAll(args.slice(names.length));
    const wrong = body.slice(0, macro.conditions).find(({ type }) => !commonType(type, BOOL));
    if (wrong) throw new CompileError(`${written}() takes a condition, not ${describeType(wrong.type)}`);
    const type = macro.result(types[0] ?? DYN, body.at(-1)?.type ?? DYN);
    return {
      kind: 'loop',
      name: written === 'existsOne' ? 'exists_one' : written,
      range,
      variables: names,
      body,
      type,
    };
  }
}

/** The server reads `a == b in c` from the left, and the parser does not. */
function bindsOtherwise(node: ASTNode): boolean {
  if (node.op !== '==' && node.op !== '!=') return false;
  const [left, right] = node.args;
  return /^(in|[<>]=?)$/.test(right.op) && !node.input.slice(left.end, right.start).includes('(');
}

function variableTypes(macro: string, range: CelType, count: number): CelType[] {
  const [first = DYN, second = DYN] = range.parameters;
  const ranges = macro.startsWith('opt') ? ['optional', 'dyn'] : ['list', 'map', 'dyn'];
  if (!ranges.includes(range.name)) throw new CompileError(`${macro}() cannot range over ${describeType(range)}`);
  if (count === 1) return [first];
  return range.name === 'list' ? [INT, first] : [first, second];
}

/** `google.protobuf.Duration` is `duration`, and `null_type` is `null`. */
function inOwnWords(typeName: string): string {
  return typeName.replace(/^google\.protobuf\.|_type$/, '').toLowerCase();
}

function dottedName(node: ASTNode): string {
  if (node.op === 'id') return node.args;
  return node.op === '.' ? `${dottedName(node.args[0])}.${node.args[1]}` : '';
}

function literal(value: unknown): Expression {
  if (value instanceof Uint8Array) {
    const source = `b"${Array.from(value, (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')}"`;
    return { kind: 'constant', source, value, type: celType('bytes') };
  }
  if (typeof value === 'object' && value !== null) {
    const unsigned = new Whole('uint', value.valueOf() as bigint);
    return { kind: 'constant', source: `${unsigned.value}u`, value: unsigned, type: celType('uint') };
  }
  return { kind: 'literal', value: value as Literal, type: celType(LITERAL_TYPES[typeof value] ?? 'string') };
}

/** Below an optional, each step is optional too. */
function unwrap({ type }: Expression, isOptional: boolean): [CelType, (inner: CelType) => CelType] {
  const staysOptional = isOptional || type.name === 'optional';
  return [
    type.name === 'optional' ? (type.parameters[0] ?? DYN) : type,
    (inner) => (staysOptional ? celType('optional', inner) : inner),
  ];
}

function select(of: Expression, identifier: string, isOptional: boolean): Expression {
  const [owner, wrap] = unwrap(of, isOptional);
  const field = hasFields(owner) ? unescapeField(identifier) : identifier;
  const inMap = owner.name === 'map' || owner.name === 'dyn' ? (owner.parameters[1] ?? DYN) : undefined;
  const type = hasFields(owner) ? typeOfField(owner, field) : inMap;
  if (type)
    return { kind: 'select', of, field, isOptional: wrap(DYN) !== DYN, hasQuestionMark: isOptional, type: wrap(type) };
  throw new CompileError(hasFields(owner) ? `undefined field ${field}` : `${describeType(owner)} has no fields`);
}

function index(of: Expression, key: Expression, isOptional: boolean): Expression {
  const [owner, wrap] = unwrap(of, isOptional);
  const [keyType = DYN, valueType = DYN] = owner.name === 'list' ? [INT, ...owner.parameters] : owner.parameters;
  if (!['list', 'map', 'dyn'].includes(owner.name) || !commonType(keyType, key.type))
    throw new CompileError(`${describeType(owner)} cannot be indexed by ${describeType(key.type)}`);
  return { kind: 'index', of, index: key, isOptional: wrap(DYN) !== DYN, type: wrap(valueType) };
}

function typeOfAll(expressions: readonly Expression[]): CelType {
  let common = expressions[0]?.type ?? DYN;
  for (const { type } of expressions) {
    const joined = commonType(common, type);
    if (!joined) throw new CompileError(`a literal mixes ${describeType(common)} and ${describeType(type)}`);
    common = joined;
  }
  return common;
}

function list(items: Expression[]): Expression {
  return { kind: 'list', items, type: celType('list', typeOfAll(items)) };
}

function map(entries: [Expression, Expression][]): Expression {
  const keys = typeOfAll(entries.map(([key]) => key));
  const values = typeOfAll(entries.map(([, value]) => value));
  return { kind: 'map', entries, type: celType('map', keys, values) };
}

function call(name: string, args: Expression[]): Expression {
  const [first] = args;
  if (name === '-_' && first?.kind === 'literal' && (first.type.name === 'int' || first.type.name === 'double'))
    return { ...first, value: -(first.value as number) };

  const shown = name.replace(/^\.|_$/, '');
  if (overloadsOf(name).length === 0) throw new CompileError(`undeclared reference to ${shown}`);
  const types = args.map(({ type }) => type);
  const resolved = resolve(name, types);
  if (!resolved) throw new CompileError(`no overload of ${shown} takes (${types.map(describeType).join(', ')})`);
  checkPattern(shown, args);
  return { kind: 'call', name, args, ...resolved };
}

function checkPattern(name: string, [, pattern]: readonly Expression[]): void {
  const written = /^(matches|find|findAll)$/.test(name) && pattern?.kind === 'literal' ? pattern.value : undefined;
  if (typeof written === 'string' && !isValidPattern(written))
    throw new CompileError(`invalid argument of ${name}: ${written}`);
}
