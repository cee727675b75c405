import { resolve } from 'node:path';
import { realPath } from '../../files/paths.js';
import { stringAt } from '../../json.js';
import { itemsOf, valueOf, wholeOf, type Kustomization } from './model/kustomization.js';
import type { Workspace } from './rewrite/workspace.js';

/** The files that go into a generated ConfigMap or Secret, by their real paths, each with the line that says so. */
export function findGeneratorInputs(
  kustomizations: readonly Kustomization[],
  workspace: Workspace,
): Map<string, string> {
  const inputs = new Map<string, string>();
  for (const { directory, document } of kustomizations) {
    const generators = ['configMapGenerator', 'secretGenerator'].flatMap((key) => itemsOf(wholeOf(document), key));
    for (const item of generators.flatMap((generator) => itemsOf(generator, 'files'))) {
      // A file may be written as `key=path`.
      const path = stringAt(valueOf(item)).replace(/^[^=]*=/, '');
      const where = `${workspace.nameOf(document.owner.file)}:${document.positionOf(item.at).line}`;
      inputs.set(realPath(resolve(directory, path)), where);
    }
  }
  return inputs;
}
