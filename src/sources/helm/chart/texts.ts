import { join } from 'node:path';
import { textOf, type FileTree } from '../../../files/tree.js';
import { DEEPEST_ARCHIVE, isPackagedChart, unpack } from './archive.js';

/** The text of a file, or of a packaged subchart those of all its files. Undefined stands for an archive that cannot be opened. */
export function textsOf(path: string, tree: FileTree, depth = 0): { path: string; text: string | undefined }[] {
  if (!isPackagedChart(path, tree)) return [{ path, text: textOf(path, tree) }];
  try {
    if (depth >= DEEPEST_ARCHIVE) return [{ path, text: undefined }];
    const inner = unpack(tree.read(path) ?? new Uint8Array());
    const files = inner.filesUnder('/').flatMap((file) => textsOf(file, inner, depth + 1));
    return files.map((file) => ({ ...file, path: join(path, file.path) }));
  } catch {
    return [{ path, text: undefined }];
  }
}
