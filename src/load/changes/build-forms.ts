import { hash } from 'node:crypto';
import { DISK, textOf } from '../../files/tree.js';
import { differences } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import type { ModelledBuild } from '../builds/kustomize-model.js';
import type { Project } from '../builds/project.js';
import type { Trees } from './trees.js';

// Most overlays change a Deployment and leave the CRDs as their base has them. Building one of those is enough.

/** A kustomization in one tree. */
export interface Side {
  project: Project;
  modelled: ModelledBuild;
  /** Leads from its own tree to the second. */
  toLater: (path: string) => string;
}

/** A field spec that leads into the API of a CRD. kustomize writes names, images and vars there, and the model may not know their values. */
const PATH_INTO_API =
  /\bpath["']?\s*:\s*["']?\/?spec\/(versions?|validation|names|scope|group|preserve|subres|additional)/;

/**
 * One text for each changed CRD, and one for the other changed files. Two overlays with the same text give that CRD the
 * same form, since it comes from the same file through the same patches. Undefined where the model cannot be sure of that.
 */
export function formsOf(before: Side, after: Side, trees: Trees): string[] | undefined {
  if (![before, after].every(isCertain)) return undefined;
  const [was, is] = [before, after].map(({ modelled, toLater }) =>
    modelled.crds.map(({ json, file, stepsOnSpec }) => ({
      json,
      name: nameOf(json),
      file: toLater(file),
      steps: stepsOnSpec.map((step) => ({ ...step, files: step.files.map(toLater) })),
    })),
  );
  const all = [...(was ?? []), ...(is ?? [])];
  const ofCrds = [...new Set(all.map(({ name }) => name))].flatMap((name) => {
    const [olds = [], news = []] = [was, is].map((crds) => crds?.filter((crd) => crd.name === name));
    const changedPaths = differences(
      olds.map(({ json }) => json),
      news.map(({ json }) => json),
    );
    const files = [...olds, ...news].flatMap(({ file, steps }) => [file, ...steps.flatMap((step) => step.files)]);
    if (changedPaths.length === 0 && !files.some((file) => trees.isChanged(file))) return [];
    const origins = [olds, news].map((crds) => crds.map(({ file, steps }) => [file, steps]));
    return [JSON.stringify([name, origins, changedPaths])];
  });
  const reads = [before, after].flatMap(({ project, toLater }) => project.reads.map(toLater));
  const ofFiles = JSON.stringify([...new Set(reads.filter((path) => trees.isChanged(path)))].toSorted());
  // A project outside the paths is compared for fewer CRDs.
  return [...ofCrds, ofFiles].map((text) => hash('sha1', `${trees.isInRun(after.project.file)} ${text}`));
}

function isCertain({ project, modelled }: Side): boolean {
  const hasFieldSpecs = (text: string): boolean =>
    PATH_INTO_API.test(text) && (/fieldSpecs/i.test(text) || !/\bop["']?\s*:/.test(text));
  return (
    project.obstacle === undefined &&
    modelled.unknowns.length === 0 &&
    modelled.followsEveryStep &&
    !modelled.hasUnseenSource &&
    !project.patches.some((file) => hasFieldSpecs(textOf(file, DISK)))
  );
}
