/** The API server rejects the rule. */
export class CompileError extends Error {}

/** The API server may well know what to do with it, but this model does not. */
export class NotModelled extends Error {}

/** The rule reads a value that is filled in later. */
export class UnknownValueRead extends NotModelled {}

export class UnmodelledFunction extends NotModelled {
  /** `called` has a dot before the name of a method. */
  constructor(readonly called: string) {
    super(`the function ${called.slice(1)}`);
  }
}

/**
 * An error of CEL, which fails the rule unless `&&`, `||` or a quantifier has its answer anyway. Rules meet these all
 * the time, so it is no Error, which would record a stack.
 */
export class EvaluationError {
  constructor(readonly message: string) {}
}

export function fail(message: string): never {
  throw new EvaluationError(message);
}
