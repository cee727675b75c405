import { statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import isEqual from 'lodash/isEqual.js';
import { UsageError } from '../../errors.js';
import { encode } from '../../files/encoding.js';
import { ancestors, isFile, isDirectory, isWithin, realPath } from '../../files/paths.js';
import { readBytes, readText } from '../../files/read.js';
import { WriteError } from '../../files/work-files.js';
import type { Write } from '../../files/write.js';
import { nameOf, V1BETA1 } from '../../kubernetes/definition.js';
import type { ScannedFile } from '../../load/scan.js';
import type { Member } from '../../sources/migrate-file.js';
import { openSource } from '../../sources/open-source.js';

/** Where the results of a run go. A write never lands on another input, or outside what the user named. */
export interface Destination {
  /** The files that are inputs, as opposed to the results of an earlier run. */
  inputs: ScannedFile[];
  /** Undefined where there is nothing to write. Throws a WriteError where it would land in the wrong place. */
  writeFor(member: Member): Write | undefined;
}

/** Whether a real path is one of the named files, or in one of the named directories. */
export function withinPaths(paths: readonly string[]): (real: string) => boolean {
  const tops = paths.map(realPath);
  return (real) => tops.some((top) => isWithin(real, top));
}

export function nowhere(files: ScannedFile[]): Destination {
  return { inputs: files, writeFor: () => undefined };
}

export function inPlace(paths: readonly string[], files: ScannedFile[]): Destination {
  const isInRun = withinPaths(paths);
  return {
    inputs: files,
    writeFor({ file, outcome: { text, encoding = 'utf-8', hash } }) {
      if (text === undefined) return undefined;
      if (file.bytes) throw new WriteError(file.real, 'it is a pipe');
      if (!isInRun(file.real))
        throw new WriteError(file.real, `it leads to ${file.real}, outside this run; name that file too`);
      return { target: file.real, bytes: encode(text, encoding), expected: hash };
    },
  };
}

/** Throws a UsageError, before anything is written, where a result would replace an input. */
export function inDirectory(
  outDir: string,
  paths: readonly string[],
  files: ScannedFile[],
  samplePaths: readonly string[],
): Destination {
  const top = commonDirectory(paths);
  const out = realPath(outDir);
  if (out === realPath(top))
    throw new UsageError('the output directory is that of the originals; write in place instead');
  const targetOf = (path: string): string => realPath(resolve(out, relative(top, path)));

  // An output directory inside a named directory holds the results of earlier runs. One that was named itself holds inputs.
  const namedInside = withinPaths(paths.filter((path) => isWithin(realPath(path), out)));
  const isEarlierResult = ({ real }: ScannedFile): boolean => isWithin(real, out) && !namedInside(real);
  const inputs = files.filter((file) => !isEarlierResult(file));
  const byRealPath = new Map(files.map((file) => [file.real, file]));
  const isSample = withinPaths(samplePaths.filter((path) => !isDirectory(path)));

  const clashOf = (path: string): string | undefined => {
    const target = targetOf(path);
    if (!isWithin(target, out)) return `would go to ${target}, outside the output directory, through a symlink`;
    const occupant = byRealPath.get(target);
    const isInput = occupant && !(isEarlierResult(occupant) && isResultOf(byRealPath.get(realPath(path)), occupant));
    return isInput || isSample(target)
      ? `would replace ${occupant?.path ?? target}, which is an input; choose another output directory`
      : undefined;
  };
  for (const { path, context } of inputs) {
    const clash = context.mayHoldCrd ? clashOf(path) : undefined;
    if (clash) throw new UsageError(`the result of ${path} ${clash}`);
  }

  return {
    inputs,
    writeFor({ file, outcome: { text, encoding = 'utf-8', holdsCrd } }) {
      // The output directory gets the CRDs that needed no change too, so that it can be applied as a whole.
      if (text === undefined && !holdsCrd) return undefined;
      const clash = clashOf(file.path);
      if (clash) throw new WriteError(file.real, `it ${clash}`);
      return {
        target: targetOf(file.path),
        bytes: text === undefined ? readBytes(file) : encode(text, encoding),
        expected: undefined,
        mode: isFile(file.path) ? statSync(file.path).mode : undefined,
      };
    },
  };
}

/** Whether a file in the output directory can be an earlier migration of the input: the same CRDs, and none of them old. */
function isResultOf(input: ScannedFile | undefined, result: ScannedFile): boolean {
  const crdsIn = (file: ScannedFile | undefined): { name: string; isOld: boolean }[] => {
    const source = file && readText(file);
    const crds = file && source && 'text' in source ? openSource(source.text, file.context).crds : [];
    return crds
      .flatMap(({ variants }) => variants.slice(0, 1))
      .map(({ json }) => ({ name: nameOf(json), isOld: json.apiVersion === V1BETA1 }));
  };
  return isEqual(
    crdsIn(result),
    crdsIn(input).map(({ name }) => ({ name, isOld: false })),
  );
}

function commonDirectory(paths: readonly string[]): string {
  const directories = paths.map((path) => (isDirectory(path) ? resolve(path) : dirname(resolve(path))));
  return (
    ancestors(directories[0] ?? resolve()).find((above) =>
      directories.every((directory) => isWithin(directory, above)),
    ) ?? sep
  );
}
