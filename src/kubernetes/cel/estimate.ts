// Mirrors cel-go: checker/cost.go, for the worst case alone. This is the API server's estimate with its oddities, which
// decides whether a CRD is admitted. It is no bound on what a rule really costs.
import sumBy from 'lodash/sumBy.js';
import { altered, ANYTHING, mapValues, type Schema } from '../schema/schema.js';
import { CURRENT_SERVER, supports, type Feature, type Server } from '../server.js';
import type { Expression, ExpressionOf } from './expression.js';
import { reading, reckon, type Extent } from './functions/prices.js';
import { macroOf, NEW_LIST, NEW_MAP } from './macros.js';
import { mostElementsOn } from './sizes.js';
import { RESOURCE_SCHEMAS } from './values/from-json.js';
import { declaresIdentity, type CelType } from './values/types.js';
import { sizeOf } from './values/values.js';

/** What the API server knows of a value's size. */
interface Estimate extends Extent {
  cost: number;
  /** Undefined once a call has made the API server lose track of it. `ANYTHING` where it has a path that leads nowhere. */
  schema?: Schema;
  isMetadata?: boolean;
}

const UNBOUNDED = 2 ** 64;
const SCALARS = ['bool', 'int', 'uint', 'double', 'duration', 'timestamp'];
/** `==` on these costs 1, whatever their size. */
const SMALL_TYPES = ['ip', 'cidr', 'quantity', 'semver'];

const QUANTITY_PARSERS = ['quantity', 'isQuantity'];
const LONGEST_NAME = altered(ANYTHING, { type: 'string', maxLength: 253 });

/** What one evaluation of a rule on a value of this schema is taken to cost. */
export function estimateCost(
  expression: Expression,
  schema: Schema,
  server: Server = CURRENT_SERVER,
  sizeOfField = mostElementsOn(server),
): number {
  return new Estimator(schema, server, sizeOfField).estimate(expression).cost;
}

function sizeOfType({ name, parameters: [inner] }: CelType): number {
  if (name === 'optional' && inner) return sizeOfType(inner);
  return SCALARS.includes(name) ? 1 : UNBOUNDED;
}

function largest(estimates: readonly Estimate[]): number {
  return estimates.reduce((most, { size }) => Math.max(most, size), 0);
}

class Estimator {
  private readonly variables = new Map<string, Estimate>();

  constructor(
    private readonly self: Schema,
    private readonly server: Server,
    private readonly sizeOfField: (schema: Schema) => number,
  ) {}

  estimate(expression: Expression): Estimate {
    switch (expression.kind) {
      case 'literal':
        return { cost: 0, size: sizeOf(expression.value), literal: expression.value };
      case 'constant':
        // The name of a type is an identifier, which the API server accepts for `self`.
        if (expression.type.name === 'type') return this.ofSchema(1, this.self, expression.type);
        return { cost: 0, size: sizeOf(expression.value) };
      case 'variable':
        return { ...(this.variables.get(expression.name) ?? this.ofSchema(0, this.self, expression.type)), cost: 1 };
      case 'has':
        return { cost: this.has('stringSizes') ? this.estimate(expression.of).cost : 0, size: 1 };
      case 'select':
        return this.select(expression);
      case 'index':
        return this.index(expression);
      case 'list': {
        const items = expression.items.map((item) => this.estimate(item));
        return { cost: NEW_LIST + sumBy(items, 'cost'), size: items.length, itemSize: largest(items) };
      }
      case 'map': {
        const keys = expression.entries.map(([key]) => this.estimate(key));
        const values = expression.entries.map(([, value]) => this.estimate(value));
        return { cost: NEW_MAP + sumBy([...keys, ...values], 'cost'), size: keys.length, itemSize: largest(values) };
      }
      case 'call':
        return this.call(expression);
      case 'loop':
        return this.loop(expression);
    }
  }

  private has(feature: Feature): boolean {
    return supports(this.server, feature);
  }

  private sizeOfType(type: CelType): number {
    return type.name === 'optional' && !this.has('itemSizes') ? UNBOUNDED : sizeOfType(type);
  }

  private ofSchema(cost: number, schema: Schema | undefined, type: CelType): Estimate {
    const isKnown = schema !== undefined && schema !== ANYTHING;
    return { cost, schema, size: isKnown ? this.sizeOfField(schema) : this.sizeOfType(type) };
  }

  /** The API server accepts a step from a value that it has lost track of for a step to `self`. */
  private below({ schema }: Estimate, step: (holder: Schema) => Schema | undefined, type: CelType): Estimate {
    return this.ofSchema(0, schema ? (step(schema) ?? ANYTHING) : this.self, type);
  }

  private elementOf(holder: Estimate, type: CelType): Estimate {
    return this.below(holder, (schema) => schema.items ?? mapValues(schema), type);
  }

  private select({ of, field, hasQuestionMark, type }: ExpressionOf<'select'>): Estimate {
    const holder = this.estimate(of);
    if (hasQuestionMark) return this.ofSchema(holder.cost + 1, undefined, type);
    const implied = of.type.isResource && !declaresIdentity(of.type.schema) ? RESOURCE_SCHEMAS.get(field) : undefined;
    const isFree = of.type.name === 'optional' || of.type.name === 'dyn';
    const found = this.below(holder, ({ properties }) => implied ?? properties?.get(field), type);
    const isName = this.has('nameLength') && holder.isMetadata && found.schema?.maxLength === undefined;
    const size = isName ? Math.min(found.size, this.sizeOfField(LONGEST_NAME)) : found.size;
    const isMetadata = of.type.isResource && field === 'metadata';
    return { ...found, size, isMetadata, cost: holder.cost + (isFree ? 0 : 1) };
  }

  private index({ of, index, isOptional, type }: ExpressionOf<'index'>): Estimate {
    const holder = this.estimate(of);
    const cost = holder.cost + this.estimate(index).cost + 1;
    if (isOptional) return this.ofSchema(cost, undefined, type);
    const element = this.elementOf(holder, type);
    return { ...element, cost, size: (this.has('itemSizes') ? holder.itemSize : undefined) ?? element.size };
  }

  private call({ name, args, overloads, type }: ExpressionOf<'call'>): Estimate {
    const estimates = args.map((argument) => this.estimate(argument));
    const [first, second, third] = estimates;
    if (name === '?:' && first && second && third) {
      const cost = first.cost + Math.max(second.cost, third.cost);
      return { cost, size: largest([second, third]), itemSize: largerItems(second, third) };
    }
    const ofArguments = sumBy(estimates, 'cost');
    const compared = name === '==' && this.has('equalityCost') ? (args[0]?.type.name ?? '') : '';
    if (SMALL_TYPES.includes(compared)) return { cost: ofArguments + 1, size: 1 };
    if (compared === 'url' && second) return { cost: ofArguments + reading(second.size), size: 1 };
    if (QUANTITY_PARSERS.includes(name) && !this.has('quantityCost'))
      return { cost: ofArguments + 1, size: this.sizeOfType(type) };

    const extents = estimates.map((estimate, at) => ({ ...estimate, itemSize: this.itemSizeOf(estimate, args[at]) }));
    const costs = overloads.map(({ price }) => reckon(price.estimate ?? price.cost, extents));
    const sizes = overloads.flatMap(({ price }) =>
      price.size && this.knowsSizeOf(name) ? [reckon(price.size, extents)] : [],
    );
    return {
      cost: ofArguments + Math.max(...costs),
      size: sizes.length > 0 ? Math.max(...sizes) : this.sizeOfType(type),
      itemSize: name === '+' && first && second ? largerItems(first, second) : undefined,
    };
  }

  /** Whether the API server knows how large the result of this function can be. */
  private knowsSizeOf(name: string): boolean {
    if (name === 'dyn') return this.has('itemSizes');
    if (name === 'url') return this.has('equalityCost');
    return name === '+' || this.has('stringSizes');
  }

  /** Kubernetes' own functions find the size of a list's strings in the schema, or not at all. */
  private itemSizeOf(list: Estimate, argument: Expression | undefined): number {
    const [item] = argument?.type.parameters ?? [];
    if (item?.name !== 'string' && item?.name !== 'bytes') return 0;
    return list.schema ? this.elementOf(list, item).size : UNBOUNDED;
  }

  private loop(expression: ExpressionOf<'loop'>): Estimate {
    const { name, variables, body, type } = expression;
    const { once, perItem, perResult } = macroOf(expression).cost;
    const range = this.estimate(expression.range);
    const bound = this.variablesOver(range, expression);
    for (const [position, variable] of variables.entries()) this.variables.set(variable, bound[position] ?? range);

    const steps = body.map((part) => this.estimate(part));
    const ofRound = perItem + perResult + sumBy(steps, 'cost');
    // An optional is evaluated twice: whether it has a value, and then the value.
    if (expression.range.type.name === 'optional')
      return this.ofSchema(2 * range.cost + once + ofRound, undefined, type);
    const cost = range.cost + once + range.size * ofRound;
    if (type.name === 'bool') return { cost, size: 1 };
    const itemSize = name === 'filter' ? bound[0]?.size : steps.at(-1)?.size;
    return {
      cost,
      size: this.has('loopSizes') ? range.size : UNBOUNDED,
      itemSize: type.name === 'list' ? itemSize : undefined,
    };
  }

  private variablesOver(range: Estimate, { range: { type }, variables }: ExpressionOf<'loop'>): Estimate[] {
    const [first = type, second = first] = type.parameters;
    if (type.name === 'optional') return [this.ofSchema(0, undefined, first)];
    const element = this.elementOf(range, second);
    if (type.name === 'list' && variables.length === 1) return [element];
    // The keys of a map in a schema are taken to be empty.
    const key = range.schema ? { cost: 0, size: type.name === 'list' ? 1 : 0, schema: ANYTHING } : element;
    return [key, element];
  }
}

function largerItems(a: Estimate, b: Estimate): number | undefined {
  return a.itemSize === undefined || b.itemSize === undefined ? undefined : Math.max(a.itemSize, b.itemSize);
}
