import { dirname, relative, sep } from 'node:path';
import { readText } from '../../../files/read.js';
import { nameOf } from '../../../kubernetes/definition.js';
import type { ConfigDocument } from '../model/config-text.js';
import { wholeOf } from '../model/kustomization.js';
import { isCrd, type Resource } from '../model/resource.js';
import type { Units } from './units.js';
import type { RunFile, Workspace } from './workspace.js';

// For a patch that no build brings together with its CRD.

/** The CRD of that name in the nearest file that has one. */
export function nearestCrd(name: string, near: string, workspace: Workspace): Resource | undefined {
  const stepsUp = ({ real }: RunFile): number =>
    relative(dirname(near), real)
      .split(sep)
      .filter((step) => step === '..').length;
  const candidates = workspace.run.files.filter(
    (file) => !workspace.configs.has(file.real) && file.definedGroups.some((group) => name.endsWith(`.${group}`)),
  );
  for (const file of candidates.toSorted((a, b) => stepsUp(a) - stepsUp(b))) {
    const source = readText(file);
    if (!('text' in source) || !source.text.includes(name)) continue;
    const crd = workspace.before
      .resourcesIn(file.real)
      ?.find((resource) => isCrd(resource) && nameOf(resource.value) === name);
    if (crd) return crd;
  }
  return undefined;
}

export function reportMissingCrd(patch: ConfigDocument, units: Units): void {
  const name = nameOf(patch.value);
  const message = `this v1beta1 patch is left to you: ${name ? `the CRD ${name}` : 'its CRD'} is not among the files of this run; run on a directory that holds both`;
  units.block({ ...wholeOf(patch), at: ['apiVersion'] }, message, []);
}
