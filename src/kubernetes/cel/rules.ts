// Mirrors apiextensions-apiserver: pkg/apiserver/schema/cel/compilation.go.
import { objectAt, stringAt, type JsonObject, type Path } from '../../json.js';
import { anywhereIn, type Schema } from '../schema/schema.js';
import { compile } from './compile.js';
import { evaluate } from './evaluate.js';
import { isConstant, partsOf, type Expression } from './expression.js';
import { CompileError, NotModelled } from './values/errors.js';
import { celType, describeType, typeOfSchema } from './values/types.js';

/** One entry of `x-kubernetes-validations`. */
export interface Rule {
  at: Path;
  written: JsonObject;
  source: string;
  compiled: Compiled;
  compiledMessage: Compiled | undefined;
  /** A rule that speaks of `oldSelf` runs on updates only, unless that is optional. */
  isTransition: boolean;
  hasOptionalOldSelf: boolean;
}

export type Compiled =
  { expression: Expression; fault?: undefined } | { expression?: undefined; fault: CompileError | NotModelled };

const rulesBySchema = new WeakMap<Schema, Rule[]>();

export function rulesOf(schema: Schema | undefined): Rule[] {
  if (!schema?.celRules) return [];
  const rules =
    rulesBySchema.get(schema) ?? schema.celRules.map((each, index) => toRule(objectAt(each), index, schema));
  rulesBySchema.set(schema, rules);
  return rules;
}

/** Whether it or any field below it has a rule. */
export const hasRules = anywhereIn(({ celRules }) => celRules !== undefined);

function toRule(written: JsonObject, index: number, schema: Schema): Rule {
  const source = stringAt(written, 'rule');
  const hasOptionalOldSelf = written.optionalOldSelf === true;
  const compiled = compileOn(schema, source, hasOptionalOldSelf, 'bool');
  const { expression } = compiled;
  const message = stringAt(written, 'messageExpression');
  const isTransition = expression
    ? partsOf(expression).some((part) => part.kind === 'variable' && part.name === 'oldSelf')
    : /\boldSelf\b/.test(source);
  return {
    at: [...schema.at, 'x-kubernetes-validations', index],
    written,
    source,
    compiled,
    compiledMessage: message.trim() ? compileOn(schema, message, hasOptionalOldSelf, 'string') : undefined,
    isTransition,
    hasOptionalOldSelf,
  };
}

/** The rule and its `messageExpression`, each with its key. */
export function expressionsOf({ compiled, compiledMessage }: Rule): [key: string, Compiled][] {
  const ofRule: [string, Compiled] = ['rule', compiled];
  return compiledMessage ? [ofRule, ['messageExpression', compiledMessage]] : [ofRule];
}

export function compileOn(schema: Schema, source: string, hasOptionalOldSelf: boolean, result: string): Compiled {
  const self = typeOfSchema(schema, isRoot(schema));
  if (!self) return { fault: new CompileError('its field has no type that rules can use') };
  try {
    const expression = compile(source, { self, oldSelf: hasOptionalOldSelf ? celType('optional', self) : self });
    if (partsOf(expression).some(isFailingConstant))
      return { fault: new CompileError('a conversion of a constant fails') };
    if (expression.type.name === result) return { expression };
    return { fault: new CompileError(`it must evaluate to a ${result}, not ${describeType(expression.type)}`) };
  } catch (error) {
    if (error instanceof CompileError || error instanceof NotModelled) return { fault: error };
    throw error;
  }
}

/** The API server works out constants when it compiles a rule. */
function isFailingConstant(part: Expression): boolean {
  return part.kind === 'call' && isConstant(part) && evaluate(part).result === 'error';
}

export function isRoot({ at }: Schema): boolean {
  return at.indexOf('openAPIV3Schema') === at.length - 1;
}
