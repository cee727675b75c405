import * as z from 'zod/mini';
import type { Transform } from '../transforms/core/contract.js';
import { defaultTransforms } from '../transforms/index.js';
import { canBeAllowed } from './findings/finding.js';
import type { Json } from './json.js';
import { objectsIn, type Sample } from './verify/samples.js';

export interface VerifyOptions {
  /** Make the three deliberate changes errors, and so leave them out of a migration. */
  exact?: boolean;
  /** Drop undeclared fields, as a CRD written for v1 does. */
  prune?: boolean;
  /** Custom resources, or lists of them, that must go on passing with all their data. */
  samples?: readonly object[];
  /** Codes of errors to accept as warnings. */
  allow?: readonly string[];
}

export interface MigrateOptions extends VerifyOptions {
  /** Fields to make int-or-string: a whole path such as `.spec.size`, or the end of one. */
  quantities?: readonly string[];
  /** Always write `spec.preserveUnknownFields: false`. */
  pinPruning?: boolean;
  /** Names of transforms to leave out. */
  skip?: readonly string[];
  /** Your own transforms, which run after the built-in ones. */
  transforms?: readonly Transform[];
}

/** Options that were checked, with their defaults. */
export interface Settings extends Required<Omit<MigrateOptions, 'samples'>> {
  samples: readonly Sample[];
}

/** The caller's mistake, as opposed to a fault in a CRD. */
export class UsageError extends TypeError {}

export const flag = z.optional(z.boolean('must be true or false'));
export const words = z.optional(z.array(z.string('must be a string'), 'must be a list'));
const transform = z.custom<Transform>((value) => {
  const { name, run } = (value ?? {}) as Partial<Transform>;
  return typeof name === 'string' && typeof run === 'function';
}, 'must be a transform: an object with a name and a run function');

export const verifyOptions = {
  exact: flag,
  prune: flag,
  allow: words,
  samples: z.optional(
    z.array(
      z.custom((value) => typeof value === 'object', 'must be an object'),
      'must be a list',
    ),
  ),
};
export const migrateOptions = {
  ...verifyOptions,
  quantities: words,
  pinPruning: flag,
  skip: words,
  transforms: z.optional(z.array(transform, 'must be a list')),
};

export function toSettings(options: MigrateOptions, shape: z.core.$ZodLooseShape): Settings {
  const [issue] = z.strictObject(shape, 'must be an object').safeParse(options).error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys') throw new UsageError(`unknown option: ${issue.keys.join(', ')}`);
  if (issue) throw new UsageError(`${['options', ...issue.path].join('.')} ${issue.message}`);

  const {
    exact = false,
    prune = false,
    pinPruning = false,
    allow = [],
    quantities = [],
    skip = [],
    transforms = [],
    samples = [],
  } = options;
  if (exact && prune) throw new UsageError('exact and prune exclude each other');
  if (exact && quantities.length > 0) throw new UsageError('a quantity is a deliberate change, which exact rules out');
  const final = allow.find((code) => !canBeAllowed(code));
  if (final) throw new UsageError(`${final} cannot be allowed: only a loss can, never an invalid or unfinished result`);
  const names = [...defaultTransforms, ...transforms].map(({ name }) => name);
  const unknown = skip.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`there is no transform "${unknown}" to skip; there are: ${names.join(', ')}`);
  return {
    exact,
    prune,
    pinPruning,
    allow,
    quantities,
    skip,
    transforms,
    samples: objectsIn(samples as Json).map((object) => ({ object })),
  };
}
