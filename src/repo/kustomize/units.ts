import { basename, dirname, relative, sep } from 'node:path';
import { findCrds, isPatch, nameOf } from '../../document/crd-places.js';
import { describeFailure } from '../../document/migrate-document.js';
import type { Settings } from '../../options.js';
import type { Member } from '../deliver.js';
import { readText } from '../encoding.js';
import type { Job } from '../job.js';
import type { ScannedFile } from '../scan.js';
import { applyPatch, isStale, reportUntied } from './apply-patch.js';
import { Builds } from './builds.js';
import type { EditableDocument } from './editable.js';
import { isKustomization, readKustomization } from './kustomization.js';
import { Workspace, type Target } from './workspace.js';

/** Migrates the CRDs that kustomize patches, with their patches. The files of each unit must be written together. */
export function planKustomizeUnits(
  files: readonly ScannedFile[],
  settings: Settings,
  toJob: (file: ScannedFile) => Job,
): Member[][] {
  const workspace = new Workspace(files, settings, toJob);
  const kustomizations = files.filter(isKustomization).flatMap((file) => readKustomization(file, workspace) ?? []);

  /** The CRDs of that name in the nearest files that have one. */
  const findByName = (name: string, near: ScannedFile): Target[] => {
    const distance = (file: ScannedFile): number =>
      relative(dirname(near.real), file.real)
        .split(sep)
        .filter((step) => step === '..').length;
    const candidates = files.filter(
      (file) => !builds.patchFiles.has(file) && file.definedGroups.some((group) => name.endsWith(`.${group}`)),
    );
    for (const file of candidates.toSorted((a, b) => distance(a) - distance(b))) {
      const source = readText(file.path);
      const found =
        'text' in source && source.text.includes(name)
          ? workspace.targetsIn(file).filter((target) => target.name === name)
          : [];
      if (found.length > 0) return found;
    }
    return [];
  };
  const builds: Builds = new Builds(kustomizations, workspace, findByName);

  const unlisted = files
    .filter((file) => file.mayBePatch && !builds.patchFiles.has(file) && !workspace.isOpen(file))
    .flatMap((file) => {
      const documents = workspace.open(file)?.editable.documents ?? [];
      const holdsWholeCrd = documents.some(({ value }) =>
        findCrds(value).some(({ crd }) => crd !== value || !isPatch(crd)),
      );
      const patches = holdsWholeCrd
        ? []
        : documents.filter(
            ({ value }) => isStale(value, undefined) && (Array.isArray(value) || findCrds(value).length > 0),
          );
      if (patches.length === 0) workspace.release(file);
      return patches.map((patch) => ({ file, patch }));
    });

  for (const kustomization of kustomizations) if (builds.concernsCrds(kustomization)) builds.build(kustomization);
  for (const { file, patch } of unlisted) {
    const name = nameOf(patch.value);
    const [target] = name ? findByName(name, file) : namedInComments(file, builds);
    if (target) workspace.tie(file, target.file);
    applyUnlisted(patch, target, name);
  }
  return workspace.finish();
}

/** A patch that is commented out of its kustomization, as kubebuilder ships them, has to work once it is switched on. */
function applyUnlisted(patch: EditableDocument, target: Target | undefined, name: string): void {
  try {
    if (target) applyPatch(patch, target, false);
    else reportUntied(patch, name);
  } catch (error) {
    patch.report([describeFailure(error)]);
  }
}

/** A list of operations names no CRD. Its commented-out entry does, unless the kustomization has only one. */
function namedInComments(file: ScannedFile, builds: Builds): Target[] {
  return builds.kustomizations.flatMap((kustomization) => {
    if (!file.real.startsWith(kustomization.folder + sep)) return [];
    const entry = kustomization.document.owner.text
      .split(/^[\s#]*- /m)
      .find((text) => text.includes(basename(file.path)));
    const targets = entry === undefined ? [] : builds.build(kustomization);
    return targets.length === 1 ? targets : targets.filter(({ name }) => entry?.includes(name));
  });
}
