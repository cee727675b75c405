import { basename, dirname } from 'node:path';
import { DISK, textOf } from '../../files/tree.js';
import { inputsOf } from '../../sources/kustomize/model/inputs.js';
import { isKustomizationFile } from '../../sources/kustomize/model/kustomization.js';
import type { Revision } from '../trees/revision.js';
import { chartsOf, type Trees } from './trees.js';

/** The projects that may read a changed file. Most commits touch none, and that is found without reading them all. */
export function touchedProjects(revision: Revision): Pick<Trees, 'kustomizations' | 'charts'> {
  const changed = [...revision.changed];
  const links = revision.linksTo(changed);
  const isIndirect = links.length > 0 || changed.some((path) => revision.leadsElsewhere(path));
  const inSubmodules = isIndirect ? changed.flatMap((path) => DISK.filesUnder(path)) : [];
  const charts = chartsOf([...changed, ...links, ...inSubmodules]);

  const present = changed.length > 0 ? revision.listPresent().filter(isKustomizationFile) : [];
  const isTouched =
    isIndirect || charts.length > 0 || changed.some(isKustomizationFile) || isListed(present, revision.changed);
  const files = isTouched ? [...present, ...changed, ...inSubmodules].filter(isKustomizationFile) : [];
  return { kustomizations: [...new Set(files.map(dirname))], charts };
}

/** A build reads only files that a kustomization, or the configuration of a built-in plugin, has by name. */
function isListed(kustomizations: readonly string[], changed: ReadonlySet<string>): boolean {
  const wordsIn = (text: string): string[] => text.match(/[\w.-]+/g) ?? [''];
  const names = new Set([...changed].map((path) => wordsIn(basename(path)).at(-1)));
  return kustomizations.some((file) => {
    const text = textOf(file, DISK);
    const hasPlugins = /\b(generators|transformers|validators)\b/i.test(text);
    if (!hasPlugins && !names.has('') && !wordsIn(text).some((word) => names.has(word))) return false;
    const { files, obstacle } = inputsOf(dirname(file), { entersBases: false });
    return obstacle !== undefined || files.some((input) => changed.has(input));
  });
}
