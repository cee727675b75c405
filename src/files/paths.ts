import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';

/** The path itself, then each directory above it. */
export function ancestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestors(dirname(path))];
}

/** Whether `path` is `top` or lies below it. Both are absolute. */
export function isWithin(path: string, top: string): boolean {
  return join(path, sep).startsWith(join(top, sep));
}

/** Absolute, with every link resolved, also where the last steps do not exist yet. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  // A pipe exists, but has no real path.
  if (isFile(absolute) || isDirectory(absolute)) return realpathSync.native(absolute);
  return dirname(absolute) === absolute ? absolute : join(realPath(dirname(absolute)), basename(absolute));
}

export function isDirectory(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** From the current directory, in a form that no program takes for a flag or for the name of a remote chart. */
export function asArgument(path: string): string {
  return `.${sep}${relative('', path)}`;
}

/** How many directories two paths share, at any depth. */
export function likeness(a: string, b: string): number {
  const steps = new Set(a.split('/'));
  return b.split('/').filter((step) => steps.has(step)).length;
}

/** Absolute, with every link resolved but the last step. */
export function entryPath(path: string): string {
  return join(realPath(dirname(resolve(path))), basename(resolve(path)));
}
