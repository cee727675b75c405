import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeLoosely, hashOf } from '../files/encoding.js';
import { describeReadError, readBytes, readChunks } from '../files/read.js';
import { DISK, type FileTree } from '../files/tree.js';
import { LIMITS } from '../limits.js';
import { Account } from '../report/account.js';
import { finding, type Finding } from '../report/finding.js';
import { isArchive } from '../sources/archive.js';
import { FileContexts } from '../sources/file-context.js';
import { isPackagedChart } from '../sources/helm/chart/archive.js';
import { mayBePatch } from '../sources/kustomize/rewrite/unlisted.js';
import { showsCurrentGenerator } from '../sources/leftovers/generators.js';
import { mayHaveLeftovers } from '../sources/leftovers/leftovers.js';
import { mayReadOldPath } from '../sources/leftovers/old-field-paths.js';
import { describeUnsearched } from '../sources/leftovers/unpack.js';
import { hasSignOfCrd, MANIFEST_NAME, namesCrdApi, type TextContext } from '../sources/text-kind.js';
import type { Found, FoundFile } from './trees/find-files.js';

/** What a search of the text tells about a file, before anything is parsed. */
export interface ScannedFile extends FoundFile {
  context: TextContext;
  hash: string;
  size: number;
  /** Why it cannot be read, where that matters. */
  fault?: Finding;
  hasSignOfCrd: boolean;
  namesCrdApi: boolean;
  mayHaveLeftovers: boolean;
  mayReadOldPath: boolean;
  mayBePatch: boolean;
  archive?: 'subchart' | 'other';
  showsCurrentGenerator: boolean;
  /** The API groups that its CRDs define, and those that its objects use. */
  definedGroups: string[];
  usedGroups: string[];
  /** The kinds that it defines or uses. An empty one is not written plainly. Listed only beside a group. */
  kinds: string[];
}

const DEFINED_GROUP = /\bgroup["']?: *["']?([\w-]+\.[\w.-]+)/g;
const USED_GROUP = /apiVersion\\?["']?: *\\?["']?(?!apiextensions\.k8s)([\w-]+\.[\w.-]+)\\?\//g;
const KIND = /\bkind\\?["']?: *\\?["']?(?:(?!CustomResourceDefinition\b)([A-Za-z][\w-]*)|[|>*&!$]|\{\{)/g;

const NOTHING = {
  context: { kind: 'binary', mayHoldCrd: false },
  hash: '',
  size: 0,
  hasSignOfCrd: false,
  namesCrdApi: false,
  mayHaveLeftovers: false,
  mayReadOldPath: false,
  mayBePatch: false,
  showsCurrentGenerator: false,
  definedGroups: [],
  usedGroups: [],
  kinds: [],
} satisfies Omit<ScannedFile, keyof FoundFile>;

export function scanFiles(files: readonly FoundFile[], tree: FileTree = DISK): ScannedFile[] {
  const contexts = new FileContexts(tree);
  const scanned = files.map((file): ScannedFile => {
    try {
      if (file.error !== undefined) throw file.error as Error;
      return file.rawPath ? scanMisnamed(file, file.rawPath) : scan(file, contexts, tree);
    } catch (error) {
      return { ...file, ...NOTHING, fault: describeReadError(error) };
    }
  });
  const hasCurrentGenerator = scanned.some((file) => file.showsCurrentGenerator);
  const withCrds = scanned.filter((file) => file.hasSignOfCrd && file.context.kind === 'manifest');
  const crdFiles = [...new Set(withCrds.map(({ path }) => basename(path)))];
  return scanned.map((file) => {
    const ofRun = { ...(hasCurrentGenerator && { hasCurrentGenerator }), ...(file.mayReadOldPath && { crdFiles }) };
    return hasCurrentGenerator || file.mayReadOldPath ? { ...file, context: { ...file.context, ...ofRun } } : file;
  });
}

/** Scans what was found, and enters all of it in the account. */
export function scanFound(
  { files, ignored }: Pick<Found, 'files' | 'ignored'>,
  account: Account,
  everyFileCounts = false,
): ScannedFile[] {
  for (const { path, reason } of ignored) account.ignore(path, reason);
  const scanned = scanFiles(files);
  for (const file of scanned) {
    if (everyFileCounts || mayMatter(file)) account.found(file.path);
    else account.ignore(file.path, 'not-a-manifest');
  }
  return scanned;
}

/** Whether a command has to look into a file. */
export function mayMatter({ fault, context, isNamed, ...signs }: ScannedFile): boolean {
  return fault !== undefined || isNamed || context.kind === 'manifest' || signs.hasSignOfCrd || signs.mayHaveLeftovers;
}

function scan(file: FoundFile, contexts: FileContexts, tree: FileTree): ScannedFile {
  if ((file.bytes?.length ?? statSync(file.path).size) > LIMITS.packedBytes) {
    if (isArchive(file.path)) return { ...file, ...NOTHING, fault: describeUnsearched('this archive') };
    // A large file is searched in pieces first, since most are data that is none of our business.
    const signs = MANIFEST_NAME.test(file.path) ? mayHoldObjects : hasSignOfCrd;
    if (!file.isNamed && !file.bytes && !shows(signs, file.path)) return { ...file, ...NOTHING };
  }

  const bytes = readBytes(file);
  const text = decodeLoosely(bytes);
  const isPipe = file.isNamed && file.bytes !== undefined;
  const context = contexts.of(file.real, text, file.isNamed, isPipe ? '' : basename(file.path));
  const isPlainManifest = context.kind === 'manifest' && !context.language;
  const definedGroups = context.mayHoldCrd ? namesIn(text, DEFINED_GROUP) : [];
  const usedGroups = isPlainManifest ? namesIn(text, USED_GROUP) : [];
  return {
    ...file,
    context,
    hash: hashOf(bytes),
    size: text.length,
    hasSignOfCrd: context.kind !== 'binary' && hasSignOfCrd(text),
    namesCrdApi: context.kind !== 'binary' && namesCrdApi(text),
    mayHaveLeftovers: context.kind !== 'binary' && mayHaveLeftovers(text),
    mayReadOldPath: context.kind !== 'binary' && mayReadOldPath(text),
    mayBePatch: isPlainManifest && !isPipe && mayBePatch(text, context.mayHoldCrd),
    archive: archiveKind(file, tree),
    showsCurrentGenerator: showsCurrentGenerator(text),
    definedGroups,
    usedGroups,
    kinds: definedGroups.length + usedGroups.length > 0 ? namesIn(text, KIND) : [],
  };
}

function archiveKind({ path, real }: FoundFile, tree: FileTree): ScannedFile['archive'] {
  if (isPackagedChart(real, tree)) return 'subchart';
  return isArchive(path) ? 'other' : undefined;
}

/** A file that can be searched, but not named in a report or a patch. */
function scanMisnamed(file: FoundFile, rawPath: Buffer): ScannedFile {
  const fault = finding('unreadable', 'it may hold a CRD or a custom resource, but its name is not UTF-8; rename it');
  return {
    ...file,
    ...NOTHING,
    fault: shows(MANIFEST_NAME.test(file.path) || file.isNamed ? mayHoldObjects : hasSignOfCrd, rawPath)
      ? fault
      : undefined,
  };
}

function mayHoldObjects(text: string): boolean {
  return text.includes('apiVersion') || hasSignOfCrd(text);
}

function shows(hasSign: (text: string) => boolean, path: string | Buffer): boolean {
  for (const chunk of readChunks(path)) if (hasSign(chunk.toString('latin1'))) return true;
  return false;
}

function namesIn(text: string, pattern: RegExp): string[] {
  const names = new Set(Array.from(text.matchAll(pattern), ([, name = '']) => name));
  // A slice would keep the whole text that it came from in memory.
  return structuredClone([...names]);
}
