import { basename, dirname } from 'node:path';
import { DISK } from '../../files/tree.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import { inputsOf } from '../../sources/kustomize/model/inputs.js';
import { isKustomizationFile } from '../../sources/kustomize/model/kustomization.js';
import type { Revision } from '../trees/revision.js';
import type { Trees } from './trees.js';

const KUSTOMIZATIONS = ['*kustomization.yaml', '*kustomization.yml', '*Kustomization'];

/** The projects that may read a changed file. Most commits touch none, and that is found without reading them all. */
export function touchedProjects(revision: Revision): Pick<Trees, 'kustomizations' | 'charts'> {
  const changed = [...revision.changed];
  const links = revision.linksTo(changed);
  const isIndirect = links.length > 0 || changed.some((path) => revision.leadsElsewhere(path));
  const inSubmodules = isIndirect ? changed.flatMap((path) => DISK.filesUnder(path)) : [];
  const charts = [
    ...new Set([...changed, ...links, ...inSubmodules].flatMap((path) => chartsAbove(path, DISK).slice(-1))),
  ];

  const isTouched = isIndirect || charts.length > 0 || changed.some(isKustomizationFile) || isListed(revision, changed);
  const files = isTouched
    ? [...revision.listPresent(...KUSTOMIZATIONS), ...changed, ...inSubmodules].filter(isKustomizationFile)
    : [];
  return { kustomizations: [...new Set(files.map(dirname))], charts };
}

/** A build reads only files that a kustomization, or the configuration of a built-in plugin, has by name. */
function isListed(revision: Revision, changed: readonly string[]): boolean {
  const mentioning = revision.filesWith(
    changed.map((path) => basename(path)),
    [...KUSTOMIZATIONS, '*.yaml', '*.yml', '*.json'],
  );
  return mentioning.some((file) => {
    if (!isKustomizationFile(file)) return /\bbuiltin\b/.test(Buffer.from(DISK.read(file) ?? []).toString());
    const { files, obstacle } = inputsOf(dirname(file));
    return obstacle !== undefined || files.some((input) => revision.changed.has(input));
  });
}
