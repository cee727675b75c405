import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { InputError, UsageError } from '../errors.js';
import { ancestors } from '../files/paths.js';
import { readText } from '../files/read.js';
import type { Allowance } from '../report/allowance.js';
import { isCode } from '../report/codes.js';
import { canBeAllowed } from '../report/finding.js';
import { toField, valueAt, type Json, type Path } from '../json.js';
import { checkText } from '../limits.js';
import { positionFinder, type Position } from '../positions.js';
import { EXCEPTION } from '../commands/options.js';
import type { ExceptionsFile } from '../report/unused-exceptions.js';
import { offsetOf, readDocuments, type SourceDocument } from '../yaml/documents.js';
import { shadowedEntries } from '../yaml/tree.js';
import { unknownCode } from './explain-command.js';

const FILE_NAME = '.crd-migrate.yaml';

/** A stored format: docs/settings.md has it. */
const VERSION_1 = z.strictObject(
  {
    version: z.literal(1, 'must be 1, the only version that this release reads'),
    exclude: z.nullish(z.array(z.string('must be a string'), 'must be a list')),
    allow: z.nullish(z.array(EXCEPTION, 'must be a list')),
    deny: z.nullish(z.array(EXCEPTION, 'must be a list')),
  },
  'must be a map',
);

export interface ConfigFlags {
  config?: string;
  allow?: string[];
  exclude?: string[];
  transform?: string[];
}

/** The settings of the file, together with those of the flags. */
export interface Config extends ExceptionsFile {
  allow: Allowance[];
  deny: Allowance[];
  exclude: string[];
}

/** With `mayBeNew`, the file that `--config` names need not exist yet. */
export function readConfig({ config, allow = [], exclude = [], transform }: ConfigFlags, mayBeNew = false): Config {
  // A user's transform may have codes of its own. Without one, an unknown code is a slip.
  const isUnknown = (code: string): boolean => !transform && !isCode(code);
  const unknown = allow.find(isUnknown);
  if (unknown !== undefined) throw unknownCode(unknown);
  const path = config ?? findFile();
  if (path === undefined || (mayBeNew && !existsSync(path))) return { path: '', allow, deny: [], exclude };

  const file = new ConfigFile(path);
  const settings = file.check();
  const exceptions = settings.allow ?? [];
  for (const list of ['allow', 'deny'] as const) {
    for (const [index, { code }] of (settings[list] ?? []).entries()) {
      if (code === undefined) continue;
      if (isUnknown(code)) throw file.mistake([list, index, 'code'], unknownCode(code).message);
      if (list === 'allow' && !canBeAllowed(code))
        throw file.mistake([list, index, 'code'], `${code} cannot be allowed: only a loss can`);
    }
  }
  return {
    path,
    allow: [...exceptions, ...allow],
    deny: settings.deny ?? [],
    exclude: [...(settings.exclude ?? []).map((pattern) => fromHere(pattern, dirname(resolve(path)))), ...exclude],
    placeOf: (exception) => file.positionOf(['allow', exceptions.findIndex((each) => each === exception)]),
  };
}

/** From the current directory up to the top of its repository. */
function placesForFile(): string[] {
  const directories = ancestors(resolve());
  const top = directories.findIndex((directory) => existsSync(join(directory, '.git')));
  return directories.slice(0, Math.max(top, 0) + 1).map((directory) => relative('', join(directory, FILE_NAME)));
}

function findFile(): string | undefined {
  return placesForFile().find(existsSync);
}

/** The file that is read, or else the place for a new one. */
export function fileToWrite(named: string | undefined): string {
  return named ?? findFile() ?? placesForFile().at(-1) ?? FILE_NAME;
}

/** A pattern with a slash before its end is relative to the file's directory. */
function fromHere(pattern: string, directory: string): string {
  const isAnchored = /\/./.test(pattern) && !/^(!|\*\*\/)/.test(pattern);
  return isAnchored ? join(directory, pattern) : pattern;
}

class ConfigFile {
  private readonly text: string;
  private readonly document: SourceDocument | undefined;

  constructor(private readonly path: string) {
    const source = readText({ path });
    if (!('text' in source)) throw new UsageError(`${path}${source.line ? `:${source.line}` : ''}: ${source.message}`);
    this.text = source.text;
    try {
      checkText(this.text);
      const [first, second] = readDocuments(this.text, 'kustomize');
      if (second) throw new InputError('there is a second document; the file has one', second.start);
      const [repeated] = first ? shadowedEntries(first.root) : [];
      if (first && repeated) throw new InputError(`${repeated.key} is given again below`, first.start + repeated.start);
      this.document = first;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new UsageError(`${path}:${positionFinder(this.text)(error.offset).line}: ${error.message}`);
    }
  }

  check(): z.infer<typeof VERSION_1> {
    const value: Json = this.document?.root.value ?? {};
    const issues = VERSION_1.safeParse(value).error?.issues ?? [];
    // A misspelt key also makes the right one missing, and is the better lead.
    const issue =
      issues.find(({ path }) => path[0] === 'version') ??
      issues.find(({ code }) => code === 'unrecognized_keys') ??
      issues[0];
    if (!issue) return value as z.infer<typeof VERSION_1>;

    const at = issue.path as Path;
    if (issue.code === 'unrecognized_keys')
      throw this.mistake([...at, issue.keys[0] ?? ''], `there is no setting "${issue.keys[0]}"`);
    const name = toField(at).slice(1) || 'the file';
    throw this.mistake(
      at,
      valueAt(value, at) === undefined ? `${name} is missing, and ${issue.message}` : `${name} ${issue.message}`,
    );
  }

  positionOf(at: Path): Position {
    return positionFinder(this.text)(this.document ? offsetOf(this.document, at) : 0);
  }

  mistake(at: Path, message: string): UsageError {
    return new UsageError(`${this.path}:${this.positionOf(at).line}: ${message}`);
  }
}
