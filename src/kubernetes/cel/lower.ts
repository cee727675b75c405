import type { Expression, ExpressionOf, Literal } from './expression.js';
import { overloadsOf } from './functions.js';
import { MACROS } from './macros.js';

// The evaluator has CEL's operators, loops and errors, but not Kubernetes' functions, its equality or its newer macros,
// and its `matches` is not RE2. So it is given the rule in a form that calls ours for those: see program.ts.

export function toSource(expression: Expression): string {
  // The rule was checked by the server's rules, so the evaluator's own checker is told nothing of its types.
  return `dyn(${untyped(expression)})`;
}

function untyped(expression: Expression): string {
  switch (expression.kind) {
    case 'literal':
      return literal(expression.value);
    case 'constant':
      return expression.source;
    case 'variable':
      return expression.name;
    case 'select':
      return `${toSource(expression.of)}[${expression.isOptional ? '?' : ''}${literal(expression.field)}]`;
    case 'index':
      return `${toSource(expression.of)}[${expression.isOptional ? '?' : ''}${toSource(expression.index)}]`;
    case 'has':
      return `has_field(${toSource(expression.of)}, ${literal(expression.field)})`;
    case 'list':
      return `[${expression.items.map(toSource).join()}]`;
    case 'map':
      return `to_map([${expression.entries.map((entry) => `[${entry.map(toSource).join()}]`).join()}])`;
    case 'call':
      return call(expression);
    case 'loop':
      return loop(expression);
  }
}

function literal(value: Literal): string {
  if (typeof value === 'number') return value.toExponential();
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

function call({ name, args, type }: ExpressionOf<'call'>): string {
  const sources = args.map(toSource);
  const [first, second, third] = sources;
  const isOurs = name === '+' ? type.name === 'list' : overloadsOf(name).some(({ run }) => run);
  if (isOurs) return `invoke(${literal(name)}, [${sources.join()}])`;
  if (name === '?:') return `${first} ? ${second} : ${third}`;
  if (name.endsWith('_')) return `${name.slice(0, -1)}${first}`;
  if (name.startsWith('.')) return `${first}${name}(${sources.slice(1).join()})`;
  return /^\w/.test(name) ? `${name}(${sources.join()})` : `${first} ${name} ${second}`;
}

function loop({ name, range, variables, body }: ExpressionOf<'loop'>): string {
  const [first = '', second] = variables;
  const sources = body.map(toSource);
  const [last] = sources.slice(-1);
  const whole = `${first}_range`;
  const withRange = (source: string): string => `cel.bind(${whole}, counted(${toSource(range)}), ${source})`;

  if (name.startsWith('opt')) {
    const mapped = `cel.bind(${first}, ${whole}.value(), ${last})`;
    const result = name === 'optMap' ? `optional.of(${mapped})` : mapped;
    return withRange(`${whole}.hasValue() ? dyn(${result}) : dyn(optional.none())`);
  }
  if (second === undefined) return `counted(${toSource(range)}).${name}(${first}, ${sources.join()})`;

  // With two variables, the loop runs over the keys, and the second is looked up.
  const conditions = MACROS.get(`${name}/${body.length + 2}`)?.conditions ?? 0;
  const steps = sources.map((source, position) => {
    const step = name === 'transformMap' && position >= conditions ? `[${first}, ${source}]` : source;
    return `cel.bind(${second}, ${whole}[${first}], ${step})`;
  });
  const overKeys = `keys_of(${whole}).${name.startsWith('transform') ? 'map' : name}(${first}, ${steps.join()})`;
  if (name === 'transformMap') return withRange(`to_map(${overKeys})`);
  return withRange(name === 'transformMapEntry' ? `merged(${overKeys})` : overKeys);
}
