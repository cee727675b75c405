import groupBy from 'lodash/groupBy.js';
import once from 'lodash/once.js';
import { celType, commonType, describeType, DYN, type CelType } from '../values/types.js';
import { FORMAT_FUNCTIONS } from './formats.js';
import { LIST_FUNCTIONS } from './lists.js';
import { NETWORK_FUNCTIONS } from './network.js';
import { NUMBER_FUNCTIONS } from './numbers.js';
import { UNIT, type Implementation, type Price } from './prices.js';
import { QUANTITY_FUNCTIONS } from './quantity.js';
import { SEMVER_FUNCTIONS } from './semver.js';
import { STANDARD_FUNCTIONS } from './standard.js';
import { STRING_FORMAT_FUNCTIONS } from './string-format.js';
import { STRING_FUNCTIONS } from './strings.js';
import { TIME_FUNCTIONS } from './times.js';

export interface Overload {
  name: string;
  parameters: CelType[];
  result: CelType;
  run: Implementation;
  price: Price;
}

const TYPE_VARIABLE = /^[A-Z]$/;

/** All that Kubernetes 1.34 declares. */
const declared = once(() => {
  const definitions = Object.entries({
    ...STANDARD_FUNCTIONS,
    ...NUMBER_FUNCTIONS,
    ...TIME_FUNCTIONS,
    ...STRING_FUNCTIONS,
    ...STRING_FORMAT_FUNCTIONS,
    ...LIST_FUNCTIONS,
    ...NETWORK_FUNCTIONS,
    ...QUANTITY_FUNCTIONS,
    ...SEMVER_FUNCTIONS,
    ...FORMAT_FUNCTIONS,
  });
  const all = definitions.map(([signature, definition]) => {
    const [run, price] = Array.isArray(definition) ? definition : [definition, UNIT];
    return { ...parseSignature(signature), run, price };
  });
  return new Map<string, Overload[]>(Object.entries(groupBy(all, 'name')));
});

export function overloadsOf(name: string): Overload[] {
  return declared().get(name) ?? [];
}

/** `.split(string, string): list<string>`. Inside angle brackets, a comma has no space after it. */
function parseSignature(signature: string): Omit<Overload, 'run' | 'price'> {
  const [, name = '', parameters = '', result = ''] = /^(.+?)\((.*)\): (.+)$/.exec(signature) ?? [];
  return { name, parameters: parameters.split(', ').filter(Boolean).map(parseType), result: parseType(result) };
}

function parseType(written: string): CelType {
  const [, name = '', inner] = /^(\w+)(?:<(.*)>)?$/.exec(written) ?? [];
  return celType(name, ...(inner?.split(',').map(parseType) ?? []));
}

/** The overloads that may take such arguments, of which only a `dyn` leaves several. Undefined where there is none. */
export function resolve(name: string, args: readonly CelType[]): { overloads: Overload[]; type: CelType } | undefined {
  const fitting = overloadsOf(name).flatMap((overload) => {
    const { parameters, result } = overload;
    const bound = new Map<string, CelType>();
    const takes =
      args.length === parameters.length && parameters.every((each, at) => bind(each, args[at] ?? DYN, bound));
    return takes ? [{ overload, type: substitute(result, bound) }] : [];
  });
  const [first] = fitting;
  if (!first) return undefined;
  const isOneType = fitting.every(({ type }) => describeType(type) === describeType(first.type));
  return { overloads: fitting.map(({ overload }) => overload), type: isOneType ? first.type : DYN };
}

/** Whether the argument suits the parameter. It notes in `bound` what the parameter's type variables stand for. */
function bind(parameter: CelType, argument: CelType, bound: Map<string, CelType>): boolean {
  if (TYPE_VARIABLE.test(parameter.name)) {
    const common = commonType(bound.get(parameter.name) ?? argument, argument);
    if (common) bound.set(parameter.name, common);
    return common !== undefined;
  }
  if (argument.name === 'dyn' || parameter.name === 'dyn') return true;
  return (
    parameter.name === argument.name &&
    parameter.parameters.every((inner, at) => bind(inner, argument.parameters[at] ?? DYN, bound))
  );
}

function substitute(type: CelType, bound: ReadonlyMap<string, CelType>): CelType {
  if (TYPE_VARIABLE.test(type.name)) return bound.get(type.name) ?? DYN;
  return { ...type, parameters: type.parameters.map((parameter) => substitute(parameter, bound)) };
}
