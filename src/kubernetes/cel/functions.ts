import groupBy from 'lodash/groupBy.js';
import once from 'lodash/once.js';
import { FORMAT_FUNCTIONS } from './functions/formats.js';
import { LIST_FUNCTIONS } from './functions/lists.js';
import { NETWORK_FUNCTIONS } from './functions/network.js';
import { QUANTITY_FUNCTIONS } from './functions/quantity.js';
import { SEMVER_FUNCTIONS } from './functions/semver.js';
import { STANDARD_FUNCTIONS } from './functions/standard.js';
import { STRING_FUNCTIONS } from './functions/strings.js';
import { celType, commonType, describeType, DYN, type CelType } from './types.js';
import type { Implementation } from './values.js';

export interface Overload {
  name: string;
  parameters: CelType[];
  result: CelType;
  /** Undefined where the evaluator has it. */
  run: Implementation | undefined;
}

const TYPE_VARIABLE = /^[A-Z]$/;

/** All that Kubernetes 1.34 declares. */
const overloads = once(() => {
  const definitions = Object.entries({
    ...STANDARD_FUNCTIONS,
    ...STRING_FUNCTIONS,
    ...LIST_FUNCTIONS,
    ...NETWORK_FUNCTIONS,
    ...QUANTITY_FUNCTIONS,
    ...SEMVER_FUNCTIONS,
    ...FORMAT_FUNCTIONS,
  });
  const all = definitions.map(([signature, run]) => ({ ...parseSignature(signature), run }));
  return new Map<string, Overload[]>(Object.entries(groupBy(all, 'name')));
});

export function overloadsOf(name: string): Overload[] {
  return overloads().get(name) ?? [];
}

/** `.split(string, string): list<string>`. Inside angle brackets, a comma has no space after it. */
function parseSignature(signature: string): Omit<Overload, 'run'> {
  const [, name = '', parameters = '', result = ''] = /^(.+?)\((.*)\): (.+)$/.exec(signature) ?? [];
  return { name, parameters: parameters.split(', ').filter(Boolean).map(parseType), result: parseType(result) };
}

function parseType(written: string): CelType {
  const [, name = '', inner] = /^(\w+)(?:<(.*)>)?$/.exec(written) ?? [];
  return celType(name, ...(inner?.split(',').map(parseType) ?? []));
}

/** Undefined where no overload takes such arguments. */
export function resultType(name: string, args: readonly CelType[]): CelType | undefined {
  const [first, ...others] = overloadsOf(name).flatMap(({ parameters, result }) => {
    const bound = new Map<string, CelType>();
    const takes =
      args.length === parameters.length && parameters.every((each, at) => bind(each, args[at] ?? DYN, bound));
    return takes ? [substitute(result, bound)] : [];
  });
  return first && others.some((other) => describeType(other) !== describeType(first)) ? DYN : first;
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
