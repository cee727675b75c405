// What a run puts beside a file while it writes. The names are fixed, so that the next run finds what a killed one left.
export const STAGED = '.crd-migrate-new';
export const JOURNAL = '.crd-migrate-journal';
export const LOCK = '.crd-migrate-lock';

export function isWorkFile(name: string): boolean {
  return name.endsWith(STAGED) || name.endsWith(JOURNAL) || name.endsWith(LOCK);
}

export class WriteError extends Error {
  constructor(
    readonly target: string,
    cause: string,
  ) {
    super(`not written: ${cause}`);
  }
}

/** The journal is still there, and so are the staged files that were not renamed. */
export class UnfinishedWrite extends WriteError {
  constructor(
    target: string,
    cause: string,
    readonly written: readonly string[],
  ) {
    super(target, cause);
  }
}
