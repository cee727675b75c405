import * as z from 'zod/mini';
import type { ListedTransform, Transform } from '../../transforms/core/contract.js';
import { UsageError } from '../errors.js';
import type { Json } from '../json.js';
import { readList } from '../kubernetes/lists.js';
import type { Settings } from '../migrate/settings.js';
import { withBuiltIn } from '../migrate/transform-crd.js';
import { codeOf, type Allowance } from '../report/allowance.js';
import { isCode } from '../report/codes.js';
import { canBeAllowed } from '../report/finding.js';
import { samplesIn } from '../sources/manifest/samples.js';
import type { Sample } from '../verify/index.js';
import { toReleases } from './kube-version.js';

interface SharedOptions {
  /** Make the three deliberate changes errors, and so leave them out of a migration. */
  exact?: boolean;
  /** Drop undeclared fields, as a CRD written for v1 does. */
  prune?: boolean;
  /** Custom resources, or lists of them, that must go on passing with all their data. */
  samples?: readonly object[];
  /** Errors to accept as warnings: all of a code, or those that an exception names. */
  allow?: readonly Allowance[];
  /** Declare the types of the fields that the samples hold and the schema lacks. In `verify`, let such types pass. */
  infer?: boolean;
}

interface ServerOptions {
  /** The Kubernetes release to judge by, such as `1.29`, or a range such as `1.25..1.34`. The default is 1.34, with `breaking` also every later one, and with `cluster` the cluster's. */
  kubeVersion?: string;
}

interface ObjectOptions extends ServerOptions, Pick<SharedOptions, 'allow'> {}

interface RequireOptions {
  /** Make a custom resource an error if its CRD is not known. Built-in kinds are still skipped. */
  requireCrds?: boolean;
}

export interface ValidateOptions extends ObjectOptions, RequireOptions {
  /** CRDs to judge by, besides those in the input: text, a parsed CRD, or a list of those. */
  crds?: string | object | readonly (string | object)[];
}

export interface ValidatePathsOptions extends ObjectOptions, RequireOptions {
  /** With false, judge files as they are written, and skip patches and templates. */
  build?: boolean;
  /** Files and directories with CRDs to judge by. They win over copies among the paths. */
  crds?: readonly string[];
  /** A git revision. What it had too is judged as an update. */
  against?: string;
  /** Paths to leave out, in the syntax of `.gitignore`. */
  exclude?: readonly string[];
}

export interface ImpactPathsOptions extends ObjectOptions {
  /** With false, judge files as they are written, and skip patches and templates. */
  build?: boolean;
  /** Files and directories with the stored objects. */
  objects?: readonly string[];
  /** Read the live CRDs and their objects through kubectl. */
  cluster?: boolean;
  /** With `cluster`, the kubectl context in place of the current one. */
  context?: string;
  /** Paths to leave out, in the syntax of `.gitignore`. */
  exclude?: readonly string[];
}

export interface VerifyOptions extends SharedOptions, ServerOptions {
  /** Pass the changes that are proven harmless to users. */
  breaking?: boolean;
  /** With `breaking`, compatible changes that are to fail all the same. A matching entry of `allow` wins. */
  deny?: readonly Allowance[];
}

export interface VerifyPathsOptions extends VerifyOptions {
  /** A git revision, with which the paths are compared. */
  against?: string;
  /** With `breaking`, the git revision of the last release, or a pattern of tags such as `v*`. A change to what that did not have passes with a note. */
  released?: string;
  /** With false, do not build charts and kustomizations with Helm and kustomize, even if those are installed. */
  build?: boolean;
  /** Paths to leave out, in the syntax of `.gitignore`. */
  exclude?: readonly string[];
  /** Files and directories with more samples. */
  samplePaths?: readonly string[];
}

export interface MigrateOptions extends SharedOptions {
  /** Fields to make int-or-string: a whole path such as `.spec.size`, or the end of one. */
  quantities?: readonly string[];
  /** With `prune`, fields under which undeclared fields stay, named in the same way. */
  keep?: readonly string[];
  /** Apply `prune`, `quantities`, `pinPruning` and `transforms` to valid v1 CRDs too. */
  includeV1?: boolean;
  /** Always write `spec.preserveUnknownFields: false`. */
  pinPruning?: boolean;
  /** Names of transforms to leave out. */
  skip?: readonly string[];
  /** Your own transforms, which run after the built-in ones, or where their `before` says. */
  transforms?: readonly ListedTransform[];
}

export interface MigratePathsOptions extends MigrateOptions {
  /** Rewrite files in place. */
  write?: boolean;
  /** Write the results under this directory instead. */
  outDir?: string;
  /** Give each migrated file a `diff`. */
  diff?: boolean;
  /** With false, do not check charts and kustomizations with Helm and kustomize, even if those are installed. */
  build?: boolean;
  /** Paths to leave out, in the syntax of `.gitignore`. */
  exclude?: readonly string[];
  /** Files and directories with more samples. Custom resources under the migrated paths count without it. */
  samplePaths?: readonly string[];
  onProgress?: (done: number, total: number) => void;
  /** Stops the run between two files. The promise is rejected with the signal's reason. */
  signal?: AbortSignal;
}

const flag = z.optional(z.boolean('must be true or false'));
const words = z.optional(z.array(z.string('must be a string'), 'must be a list'));
const transform = z.custom<Transform>((value) => {
  const given = (value ?? {}) as Partial<Transform>;
  return typeof given.name === 'string' && typeof given.run === 'function' && words.safeParse(given.before).success;
}, 'must be a transform: an object with a name, a run function, and in `before` a list of names if it has that');

const name = z.string('must be a string').check(z.minLength(1, 'must not be empty'));
export const EXCEPTION = z
  .strictObject(
    {
      code: z.optional(name),
      crd: z.optional(name),
      crds: z.optional(z.array(name, 'must be a list')),
      version: z.optional(name),
      field: z.optional(name),
      change: z.optional(name),
      reason: z.optional(name),
    },
    'must be a map',
  )
  .check(
    z.refine(
      ({ code, crd, crds, version, field }) => (code ?? crd ?? crds ?? version ?? field) !== undefined,
      'must name a code, a crd, a version or a field',
    ),
  );
const entries = z.optional(
  z.array(
    z.union(
      [z.string(), EXCEPTION],
      'must be a string, or an object with a code, a crd, a version or a field, and perhaps a change and a reason',
    ),
    'must be a list',
  ),
);

const anObject = z.custom((value) => typeof value === 'object', 'must be an object');
const sharedOptions = {
  exact: flag,
  prune: flag,
  infer: flag,
  allow: entries,
  samples: z.optional(z.array(anObject, 'must be a list')),
};
const kubeVersion = z.optional(z.string('must be a string, such as "1.30"'));
const verifyOptions = { ...sharedOptions, breaking: flag, deny: entries, kubeVersion };
const objectOptions = { allow: sharedOptions.allow, kubeVersion };
const validateOptions = {
  ...objectOptions,
  requireCrds: flag,
  crds: z.optional(z.union([z.string(), anObject], 'must be text, an object or a list')),
};
const validatePathsOptions = {
  ...objectOptions,
  requireCrds: flag,
  build: flag,
  crds: words,
  against: z.optional(name),
  exclude: words,
};
const impactOptions = {
  ...objectOptions,
  build: flag,
  objects: words,
  cluster: flag,
  context: z.optional(name),
  exclude: words,
};
const verifyPathsOptions = {
  ...verifyOptions,
  against: z.optional(name),
  released: z.optional(name),
  build: flag,
  exclude: words,
  samplePaths: words,
};
const migrateOptions = {
  ...sharedOptions,
  quantities: words,
  keep: words,
  includeV1: flag,
  pinPruning: flag,
  skip: words,
  transforms: z.optional(z.array(transform, 'must be a list')),
};

const pathsOptions = {
  ...migrateOptions,
  write: flag,
  diff: flag,
  build: flag,
  outDir: z.optional(name),
  exclude: words,
  samplePaths: words,
  onProgress: z.optional(z.custom((value) => typeof value === 'function', 'must be a function')),
  signal: z.optional(z.instanceof(AbortSignal, { error: 'must be an AbortSignal' })),
};

export function toVerifySettings(options: VerifyOptions): Settings {
  return toSettings(options, verifyOptions);
}

export function toVerifyPathsSettings(options: VerifyPathsOptions): Settings {
  return toSettings(options, verifyPathsOptions);
}

export function toValidateSettings(options: ValidateOptions): Settings {
  return toSettings(options, validateOptions);
}

export function toValidatePathsSettings(options: ValidatePathsOptions): Settings {
  return toSettings(options, validatePathsOptions);
}

export function toImpactSettings(options: ImpactPathsOptions): Settings {
  return toSettings(options, impactOptions);
}

export function toMigrateSettings(options: MigrateOptions): Settings {
  return toSettings(options, migrateOptions);
}

export function toPathsSettings(options: MigratePathsOptions): Settings {
  const settings = toSettings(options, pathsOptions);
  if (options.write && options.outDir !== undefined) throw new UsageError('write and out-dir exclude each other');
  return settings;
}

export function checkPaths(paths: readonly string[]): void {
  if (!z.array(z.string()).safeParse(paths).success) throw new UsageError('paths must be a list of strings');
}

function toSettings(options: MigrateOptions & VerifyOptions, shape: z.core.$ZodLooseShape): Settings {
  const [issue] = z.strictObject(shape, 'must be an object').safeParse(options).error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys') throw new UsageError(`unknown option: ${issue.keys.join(', ')}`);
  if (issue) throw new UsageError(`${['options', ...issue.path].join('.')} ${issue.message}`);

  const {
    exact = false,
    prune = false,
    breaking = false,
    pinPruning = false,
    includeV1 = false,
    infer = false,
    keep = [],
    allow = [],
    deny = [],
    quantities = [],
    skip = [],
    transforms = [],
    samples = [],
  } = options;
  if (exact && prune) throw new UsageError('exact and prune exclude each other');
  if (exact && breaking) throw new UsageError('exact and breaking exclude each other');
  if (exact && quantities.length > 0) throw new UsageError('a quantity is a deliberate change, which exact rules out');
  if (exact && infer) throw new UsageError('inferred types are a deliberate change, which exact rules out');
  if (breaking && infer) throw new UsageError('infer and breaking exclude each other: a new type can break users');
  if (keep.length > 0 && !prune) throw new UsageError('keep goes with prune; without that, all fields are kept');
  const final = allow.map(codeOf).find((code) => code !== undefined && !canBeAllowed(code));
  const unknownCode = deny.map(codeOf).find((code) => code !== undefined && !isCode(code));
  if (unknownCode) throw new UsageError(`there is no finding "${unknownCode}" to deny`);
  if (final) throw new UsageError(`${final} cannot be allowed: only a loss can, never an invalid or unfinished result`);
  const names = namesInOrder(transforms);
  const unknown = skip.find((skipped) => !names.includes(skipped));
  if (unknown !== undefined)
    throw new UsageError(`there is no transform "${unknown}" to skip; there are: ${names.join(', ')}`);
  const lossyMode = prune ? 'prune' : 'default';
  return {
    mode: exact ? 'exact' : lossyMode,
    breaking,
    explainsEdits: false,
    pinPruning,
    includeV1,
    infer,
    releases: options.kubeVersion === undefined ? undefined : toReleases(options.kubeVersion),
    keep,
    allow,
    deny,
    quantities,
    skip,
    transforms,
    samples: toSamples(samples),
  };
}

function toSamples(given: readonly object[]): Sample[] {
  return readList(given as Json).items.flatMap(({ object }) => samplesIn(object));
}

function namesInOrder(transforms: readonly ListedTransform[]): string[] {
  try {
    return withBuiltIn(transforms).map((each) => each.name);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}
