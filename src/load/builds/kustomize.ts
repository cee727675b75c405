import { relative } from 'node:path';
import { findProgram } from '../../files/programs.js';
import { inputsOf } from '../../sources/kustomize/model/inputs.js';
import { kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { withoutGeneratorInputs } from './failure.js';
import type { Project } from './project.js';

/** `newFiles` are those that the migration creates, which the original does not list yet. */
export function kustomizeProject(folder: string, newFiles: readonly string[]): Project {
  const kustomize = findProgram('kustomize');
  const program = kustomize ?? findProgram('kubectl');
  const { files, links, obstacle } = inputsOf(folder);
  return {
    name: relative('', kustomizationIn(folder) ?? folder),
    inputs: files,
    reads: [...files, ...links.keys()],
    mayReadMore: obstacle !== undefined,
    obstacle: program ? obstacle : 'neither kustomize nor kubectl is on the PATH',
    asksTheCluster: false,
    async build(stage, workshop) {
      const copy = workshop.copy(stage, [...files, ...newFiles], folder);
      for (const [path, real] of links) workshop.link(stage, path, real);
      // Many projects need this. The copy holds nothing but their own files.
      const result = await workshop.run(program ?? '', [
        kustomize ? 'build' : 'kustomize',
        '--load-restrictor=LoadRestrictionsNone',
        copy,
      ]);
      return result.failure === undefined ? result : { failure: withoutGeneratorInputs(result.failure) };
    },
  };
}
