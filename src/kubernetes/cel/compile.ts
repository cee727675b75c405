// Mirrors cel-go: checker/checker.go, with the options of apiserver: pkg/cel/environment/base.go.
import type { ASTNode } from '@marcbachmann/cel-js';
import { isValidPattern } from '../schema/patterns.js';
import { operandsOf, partsOf, type Expression } from './expression.js';
import { overloadsOf, resolve } from './functions/overloads.js';
import { typeNamed } from './functions/standard.js';
import { checkFormatCall } from './check-format.js';
import { literal } from './literals.js';
import { MACROS } from './macros.js';
import { parse, withoutStrings } from './parse.js';
import { CompileError, NotModelled, UnmodelledFunction } from './values/errors.js';
import {
  BOOL,
  celType,
  commonType,
  describeType,
  DYN,
  escapeField,
  hasFields,
  INT,
  isReservedWord,
  typeOfField,
  unescapeField,
  type CelType,
} from './values/types.js';

/** By the name that the rule uses. A loop variable is renamed by its depth. */
type Variables = ReadonlyMap<string, Expression>;

const TYPE_NAME =
  /^(bool|int|uint|double|string|bytes|list|map|type|null_type|google\.protobuf\.(Duration|Timestamp))$/;
const INNERMOST_BRACKETS = /\([^()]*\)|\[[^[\]]*\]/;
const OTHER_TYPE_NAME = /^(optional_type|net|kubernetes|google)$/;
/** The list functions that 1.34 has, but accepts in no new rule yet. */
const LACKING = ['slice', 'flatten', 'distinct', 'reverse', 'sort', 'sortBy'];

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
    /** Only in the arguments of `format()` may a list or a map literal mix types. */
    private readonly mayMixTypes = false,
  ) {}

  check(node: ASTNode): Expression {
    switch (node.op) {
      case 'value':
        return literal(node);
      case 'id':
      case '.':
      case '.?':
        return this.checkName(node);
      case '[]':
      case '[?]':
        return index(this.check(node.args[0]), this.check(node.args[1]), node.op === '[?]');
      case 'list':
        return this.checkList(this.checkAll(node.args));
      case 'map':
        return this.checkMap(node.args.map(([key, value]) => [this.check(key), this.check(value)]));
      case 'call':
        return node.args[0] === 'has' ? this.checkHas(node.args[1]) : call(node.args[0], this.checkAll(node.args[1]));
      case 'rcall':
        return this.checkMethod(...node.args);
      case '!_':
        return call(node.op, [this.check(node.args)]);
      case '-_':
        return node.args.op === 'value' && /^-\s*[\d.]/.test(node.input.slice(node.start))
          ? literal(node.args, true)
          : call(node.op, [this.check(node.args)]);
      default:
        if (nestsWithoutParentheses(node)) throw new CompileError('a ?: between ? and : needs parentheses');
        if (bindsOtherwise(node)) throw new NotModelled('a chain of comparisons');
        return call(node.op, this.checkAll(node.args));
    }
  }

  private checkAll(nodes: readonly ASTNode[]): Expression[] {
    return nodes.map((node) => this.check(node));
  }

  private checkList(items: Expression[]): Expression {
    return { kind: 'list', items, type: celType('list', this.typeOfAll(items)) };
  }

  private checkMap(entries: [Expression, Expression][]): Expression {
    const keys = this.typeOfAll(entries.map(([key]) => key));
    return { kind: 'map', entries, type: celType('map', keys, this.typeOfAll(entries.map(([, value]) => value))) };
  }

  private typeOfAll(expressions: readonly Expression[]): CelType {
    const [first, ...others] = expressions;
    if (!first) return DYN;
    const odd = others.find((other) => !hasSameType(first, other));
    if (odd && !this.mayMixTypes)
      throw new CompileError(`a literal mixes ${describeType(first.type)} and ${describeType(odd.type)}`);
    return odd ? DYN : others.reduce((common, { type }) => commonType(common, type) ?? DYN, first.type);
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
    const checker = name === 'format' ? new Checker(this.variables, this.depth, true) : this;
    return call(`.${name}`, checker.checkAll([receiver, ...args]));
  }

  private checkLoop(written: string, range: Expression, args: readonly ASTNode[]): Expression {
    const macro = MACROS.get(`${written}/${args.length}`);
    if (!macro) throw new CompileError(`there is no macro ${written}`);
    const types = variableTypes(written, range.type, macro.variables);
    const variables = new Map(this.variables);
    const names = types.map((type, position) => {
      const argument = args[position];
      if (argument?.op !== 'id') throw new CompileError(`${written}() takes the name of a variable first`);
      if (position > 0 && argument.args === args[0]?.args)
        throw new CompileError(`${written}() names a variable twice`);
      const name = `v${this.depth + position}`;
      variables.set(argument.args, { kind: 'variable', name, type });
      return name;
    });

    const body = new Checker(variables, this.depth + names.length, this.mayMixTypes).checkAll(args.slice(names.length));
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

/** The API server reads `a == b in c` from the left, and the parser does not. */
function bindsOtherwise(node: ASTNode): boolean {
  if (node.op !== '==' && node.op !== '!=') return false;
  const [left, right] = node.args;
  return /^(in|[<>]=?)$/.test(right.op) && !node.input.slice(left.end, right.start).includes('(');
}

function nestsWithoutParentheses(node: ASTNode): boolean {
  if (node.op !== '?:') return false;
  const [condition, middle, last] = node.args;
  if (middle.op !== '?:') return false;
  let between = withoutStrings(node.input.slice(condition.end, last.start));
  while (INNERMOST_BRACKETS.test(between)) between = between.replace(INNERMOST_BRACKETS, '');
  return /\?[^]*(?<!\.)\?/.test(between);
}

/** Not even `dyn` goes with another type here. An empty list or map takes on the type of its neighbours. */
function hasSameType(a: Expression, b: Expression): boolean {
  if (!commonType(a.type, b.type) || a.type.name !== b.type.name) return false;
  if (a.kind === 'constant' && b.kind === 'constant' && a.type.name === 'type') return a.source === b.source;
  const isOpen = (part: Expression): boolean =>
    part.type.parameters.length > 0 && operandsOf(part).length === 0 && part.kind !== 'variable';
  return describeType(a.type) === describeType(b.type) || [a, b].flatMap(partsOf).some(isOpen);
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
  if (hasFields(owner) && identifier !== escapeField(field) && !isReservedWord(field))
    throw new CompileError(`undefined field ${identifier}: write it as ${escapeField(field)}`);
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

function call(name: string, args: Expression[]): Expression {
  const shown = name.replace(/^\.|_$/, '');
  if (overloadsOf(name).length === 0) throw new CompileError(`undeclared reference to ${shown}`);
  const types = args.map(({ type }) => type);
  const resolved = resolve(name, types);
  if (!resolved) throw new CompileError(`no overload of ${shown} takes (${types.map(describeType).join(', ')})`);
  checkPattern(shown, args);
  if (name === '.format') checkFormatCall(args);
  return { kind: 'call', name, args, ...resolved };
}

function checkPattern(name: string, [, pattern]: readonly Expression[]): void {
  const written = /^(matches|find|findAll)$/.test(name) && pattern?.kind === 'literal' ? pattern.value : undefined;
  if (typeof written === 'string' && !isValidPattern(written))
    throw new CompileError(`invalid argument of ${name}: ${written}`);
}
