/** The caller's mistake, as opposed to a fault in a CRD. */
export class UsageError extends TypeError {}

/** Input that cannot be read. `offset` points into the text that was being read. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly offset = 0,
    readonly code: 'unreadable' | 'limit-exceeded' = 'unreadable',
  ) {
    super(message);
  }
}

/** An edited text that does not hold what the edits meant. */
export class PrintError extends Error {
  constructor() {
    super('the edited text does not read back as intended, so nothing was changed');
  }
}
