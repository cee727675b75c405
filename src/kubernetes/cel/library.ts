import { createRequire } from 'node:module';
import type * as Cel from '@marcbachmann/cel-js';
import type * as Values from '@marcbachmann/cel-js/evaluator';
import once from 'lodash/once.js';

type Library = typeof Cel & Pick<typeof Values, 'Duration' | 'UnsignedInt'>;

/** The parser and evaluator. Most CRDs have no rules, so it is loaded with the first one. */
export const cel = once((): Library => {
  const load = createRequire(import.meta.url);
  return {
    ...(load('@marcbachmann/cel-js/evaluator') as typeof Values),
    ...(load('@marcbachmann/cel-js') as typeof Cel),
  };
});

/** The server refuses the rule. */
export class CompileError extends Error {}

/** The server may well know what to do with it, but this model does not. */
export class NotModelled extends Error {}
