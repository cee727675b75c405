// Mirrors cel-go: checker/cost.go, and apiserver: pkg/cel/library/cost.go, for the worst case alone.
import sumBy from 'lodash/sumBy.js';
import { altered, ANYTHING, mapValues, type Schema } from '../schema/schema.js';
import type { Expression, ExpressionOf } from './expression.js';
import { mostElements } from './sizes.js';
import type { CelType } from './types.js';

export interface Cost {
  cost: number;
  /** Whether it rests on a part of the server's estimate that is only approximated here. */
  isRough: boolean;
}

/** What the server knows of a value's size. */
interface Estimate {
  cost: number;
  size: number;
  /** Undefined once a call has made the server lose track of it. `ANYTHING` where it has a path that leads nowhere. */
  schema?: Schema;
  /** For a list that the rule builds, the size of its items. */
  itemSize?: number;
}

const UNBOUNDED = 2 ** 64;
const NEW_LIST = 10;
const NEW_MAP = 30;
const SCALARS = ['bool', 'int', 'uint', 'double', 'duration', 'timestamp'];
const ANY_STRING = altered(ANYTHING, { type: 'string' });

/** Reading a string costs a tenth for each character. */
const reading = (size: number, factor = 1): number => Math.ceil(size * (0.1 * factor));
const matching = (text: number, pattern: number): number => reading(text + 1) * Math.ceil(pattern / 4);

/** The most that one evaluation of a rule on a value of this schema can cost. */
export function estimateCost(expression: Expression, schema: Schema): Cost {
  const estimator = new Estimator(schema);
  const { cost } = estimator.estimate(expression);
  return { cost, isRough: estimator.isRough };
}

function ofSchema(cost: number, schema: Schema | undefined, { type }: Pick<Expression, 'type'>): Estimate {
  return schema && schema !== ANYTHING
    ? { cost, schema, size: mostElements(schema) }
    : { cost, schema, size: isScalar(type) ? 1 : UNBOUNDED };
}

function isScalar({ name, parameters: [inner] }: Expression['type']): boolean {
  return name === 'optional' && inner ? isScalar(inner) : SCALARS.includes(name);
}

class Estimator {
  isRough = false;
  private readonly variables = new Map<string, Omit<Estimate, 'cost'>>();

  constructor(private readonly self: Schema) {
    for (const name of ['self', 'oldSelf']) this.variables.set(name, { schema: self, size: mostElements(self) });
  }

  estimate(expression: Expression): Estimate {
    switch (expression.kind) {
      case 'literal':
        return { cost: 0, size: typeof expression.value === 'string' ? Array.from(expression.value).length : 1 };
      case 'constant':
        if (expression.type.name === 'type') return ofSchema(1, this.self, expression);
        return { cost: 0, size: expression.source.split('\\x').length - 1 || 1 };
      case 'variable':
        return { ...ofSchema(1, undefined, expression), ...this.variables.get(expression.name) };
      case 'has':
        return { cost: this.estimate(expression.of).cost, size: 1 };
      case 'select':
        return this.select(expression);
      case 'index':
        return this.index(expression);
      case 'list': {
        const items = expression.items.map((item) => this.estimate(item));
        const itemSize = items.reduce((largest, { size }) => Math.max(largest, size), 0);
        return { cost: NEW_LIST + sumBy(items, 'cost'), size: items.length, itemSize };
      }
      case 'map': {
        const parts = expression.entries.flat().map((part) => this.estimate(part));
        const itemSize = parts.reduce((largest, { size }) => Math.max(largest, size), 0);
        return { cost: NEW_MAP + sumBy(parts, 'cost'), size: expression.entries.length, itemSize };
      }
      case 'call':
        return this.call(expression);
      case 'loop':
        return this.loop(expression);
    }
  }

  /** The server takes a step from a value that it has lost track of for a step to `self`. */
  private below({ schema }: Estimate, step: (holder: Schema) => Schema | undefined): Schema {
    return schema ? (step(schema) ?? ANYTHING) : this.self;
  }

  private select(expression: ExpressionOf<'select'>): Estimate {
    const { of, field, isOptional } = expression;
    const holder = this.estimate(of);
    const followsOptional = of.type.name === 'optional';
    // The expression does not tell `a.?b.c` from `a.?b.?c`.
    this.isRough ||= followsOptional;
    if (isOptional && !followsOptional) return ofSchema(holder.cost + 1, undefined, expression);
    const isImplied = of.type.name === 'metadata' || (of.type.isResource && ['kind', 'apiVersion'].includes(field));
    const schema = isImplied ? ANY_STRING : this.below(holder, ({ properties }) => properties?.get(field));
    return ofSchema(holder.cost + (followsOptional ? 0 : 1), schema, expression);
  }

  private index(expression: ExpressionOf<'index'>): Estimate {
    const holder = this.estimate(expression.of);
    const cost = holder.cost + this.estimate(expression.index).cost + 1;
    if (expression.isOptional) return ofSchema(cost, undefined, expression);
    const element = this.elementOf(holder, expression.type);
    return { ...element, cost, size: holder.itemSize ?? element.size };
  }

  private elementOf(holder: Estimate, type: CelType): Estimate {
    const schema = this.below(holder, (each) => each.items ?? mapValues(each));
    return ofSchema(0, schema, { type });
  }

  private call(expression: ExpressionOf<'call'>): Estimate {
    const args = expression.args.map((argument) => this.estimate(argument));
    const [condition, whenTrue, whenFalse] = args;
    if (expression.name === '?:' && condition && whenTrue && whenFalse) {
      const size = Math.max(whenTrue.size, whenFalse.size);
      return { cost: condition.cost + Math.max(whenTrue.cost, whenFalse.cost), size };
    }
    const { cost = 1, ...result } = this.costOfFunction(expression, args);
    return { ...ofSchema(cost + sumBy(args, 'cost'), undefined, expression), ...result };
  }

  /** Without the cost of its arguments. A function that is not listed costs 1. */
  private costOfFunction({ name, args, type }: ExpressionOf<'call'>, estimates: Estimate[]): Partial<Estimate> {
    const [first = 0, second = 0, third = 0] = estimates.map(({ size }) => size);
    const receiver = args[0]?.type ?? type;
    const isText = args.every((argument) => ['string', 'bytes', 'dyn'].includes(argument.type.name));
    const [list] = estimates;
    const item = receiver.name === 'list' ? receiver.parameters[0] : undefined;
    const itemSize = list?.schema && item ? this.elementOf(list, item).size : UNBOUNDED;
    switch (name.replace(/^\./, '')) {
      case '&&':
      case '||':
        return { cost: 0 };
      case '==':
      case '!=':
        return /^(ip|cidr|quantity|semver|url|format)$/.test(receiver.name) && name === '=='
          ? {}
          : { cost: reading(Math.min(first, second)) };
      case '<':
      case '<=':
      case '>':
      case '>=':
        return isText ? { cost: reading(Math.min(first, second)) } : {};
      case '+':
        if (type.name === 'list') return { size: first + second };
        return isText ? { cost: reading(first + second), size: first + second } : {};
      case 'in':
        return args[1]?.type.name === 'map' ? {} : { cost: second };
      case 'dyn':
        return { size: first };
      case 'startsWith':
      case 'endsWith':
        return { cost: reading(second) };
      case 'contains':
        return { cost: reading(first) * reading(second) };
      case 'matches':
        return name === 'matches' ? {} : { cost: matching(first, second) };
      case 'find':
      case 'findAll':
        return { cost: matching(first, second), size: first };
      case 'url':
      case 'lowerAscii':
      case 'upperAscii':
      case 'substring':
      case 'trim':
        return { cost: reading(first), size: first };
      case 'bytes':
        return receiver.name === 'bytes' ? {} : { cost: reading(first), size: first * 4 };
      case 'string':
        return receiver.name === 'bytes' || receiver.name === 'dyn' ? { cost: reading(first), size: first } : {};
      case 'strings.quote':
        return { cost: reading(first), size: first * 2 + 2 };
      case 'replace':
        return {
          cost: reading(first, 2),
          size: sizeAfterReplacing(first, args[1]?.kind === 'literal' ? second : 0, third),
        };
      case 'split':
        return { cost: reading(first, 2), size: args[2]?.kind === 'literal' ? Number(args[2].value) : first };
      case 'join': {
        const size = first * itemSize + Math.max(0, first - 1) * second;
        return { cost: reading(size), size };
      }
      case 'isSorted':
      case 'sum':
      case 'min':
      case 'max':
      case 'indexOf':
      case 'lastIndexOf':
        if (!item) return { cost: reading(first) };
        return { cost: first * (1 + (item.name === 'string' || item.name === 'bytes' ? reading(itemSize) : 0)) };
      case 'ip':
      case 'isIP':
      case 'cidr':
      case 'isCIDR':
      case 'quantity':
      case 'isQuantity':
      case 'semver':
      case 'isSemver':
        return name === '.ip' ? {} : { cost: reading(first) };
      case 'ip.isCanonical':
        return { cost: reading(first, 2) };
      case 'validate':
        return { cost: reading(second) * 32 };
      case 'containsIP':
      case 'containsCIDR':
        return { cost: (name === '.containsIP' ? 4 : 7) + (args[1]?.type.name === 'string' ? reading(second) : 0) };
      case 'sets.contains':
      case 'sets.intersects':
        return { cost: 1 + first * second };
      case 'sets.equivalent':
        return { cost: 1 + 2 * first * second };
      default:
        return {};
    }
  }

  private loop(expression: ExpressionOf<'loop'>): Estimate {
    const { name, variables, body } = expression;
    const range = this.estimate(expression.range);
    const [key = expression.range.type, value = key] = expression.range.type.parameters;
    const isMap = expression.range.type.name === 'map';
    // The server takes the keys of a map in a schema to be empty.
    const keyOfMap = { size: range.schema ? 0 : mostElements(this.self) };
    const keyEstimate = isMap ? keyOfMap : { size: 1 };
    const { cost: _cost, ...element } = this.elementOf(range, value);
    const bound = variables.length === 2 || isMap ? [keyEstimate, element] : [element];
    for (const [position, variable] of variables.entries()) this.variables.set(variable, bound[position] ?? element);

    const steps = body.map((part) => this.estimate(part));
    const overhead = LOOP_OVERHEADS.get(name);
    this.isRough ||= overhead === undefined;
    const [once, perItem] = overhead ?? [NEW_MAP, 2];
    const rounds = name.startsWith('opt') ? 1 : range.size;
    const cost = range.cost + once + rounds * (perItem + sumBy(steps, 'cost'));
    if (expression.type.name === 'bool') return { cost, size: 1 };
    return { cost, size: range.size, itemSize: name === 'filter' ? element.size : steps.at(-1)?.size };
  }
}

/** What the expansion of each macro adds, once and for each item. */
const LOOP_OVERHEADS = new Map<string, [number, number]>([
  ['all', [1, 3]],
  ['exists', [1, 4]],
  ['exists_one', [2, 2]],
  ['filter', [NEW_LIST + 1, NEW_LIST + 3]],
  ['map', [NEW_LIST + 1, NEW_LIST + 2]],
  ['transformList', [NEW_LIST + 1, NEW_LIST + 2]],
]);

function sizeAfterReplacing(text: number, shortestOld: number, replacement: number): number {
  if (shortestOld === 0) return (text + 1) * replacement + text;
  return replacement <= shortestOld ? text : Math.ceil(text / shortestOld) * replacement;
}
