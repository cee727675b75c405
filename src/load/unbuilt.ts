import { basename } from 'node:path';
import once from 'lodash/once.js';
import { DISK, textOf, type FileTree } from '../files/tree.js';
import { finding, type Finding } from '../report/finding.js';
import { DEEPEST_ARCHIVE, isPackagedChart, unpack } from '../sources/helm/chart/archive.js';
import { chartOfTemplate } from '../sources/helm/chart/chart.js';
import { COMPOSITE_KIND } from '../sources/manifest/composite.js';
import { looksTemplated } from '../sources/template/lexer.js';
import { hasSignOfCrd } from '../sources/text-kind.js';
import type { ModelledChart } from './builds/chart-model.js';
import type { Project } from './builds/project.js';
import type { Input } from './input.js';

// A project that cannot be built fails the run, unless nothing in it can be what the command judges.

export interface Unbuilt {
  cause: string;
  /** Whether it gets objects from what cannot be seen here, such as a remote base. */
  hasUnseenSource: boolean;
  /** Set for a chart on a machine without Helm, where our model reads the plain files and the templates of CRDs. */
  modelled?: ModelledChart;
}

export function describeUnbuilt({ kind }: Project, cause: string): Finding {
  return finding('not-compared', `this ${kind} was not checked, since it cannot be built: ${cause}`, {
    advice: 'Remove that cause, or pipe in what it builds. `--no-build` judges its files as they are written.',
  });
}

export function unbuiltInput(project: Project, path: string, { cause, hasUnseenSource, modelled }: Unbuilt): Input {
  const fault = describeUnbuilt(project, cause);
  const textsIn = (files: readonly string[]): string[] => files.flatMap((file) => textsOf(file, DISK));
  const texts = once(() =>
    textsIn(modelled ? project.reads.filter(needsHelm) : project.inputs.filter((file) => !file.endsWith('.md'))),
  );
  const holdsCrds = (): boolean => {
    if (!modelled) return texts().some(namesCrd);
    return modelled.isIndirect || textsIn(project.reads.filter((file) => isPackagedChart(file, DISK))).some(namesCrd);
  };
  return {
    path,
    real: project.file,
    isNamed: false,
    project,
    crds: () => (hasUnseenSource || holdsCrds() ? [fault] : []),
    objects: (isRelevant) => (hasUnseenSource || texts().some(isRelevant) ? [fault] : []),
  };
}

/** Whether a project has to be built for its CRDs. */
export function mayHoldCrds(project: Project): boolean {
  return project.obstacle !== undefined || project.inputs.some((file) => textsOf(file, DISK).some(namesCrd));
}

function namesCrd(text: string): boolean {
  return hasSignOfCrd(text) || text.includes(COMPOSITE_KIND);
}

/** A file that is not rendered reaches the output only through a template. */
function needsHelm(file: string): boolean {
  if (chartOfTemplate(file, DISK) !== undefined)
    return basename(file) !== 'NOTES.txt' && looksTemplated(textOf(file, DISK));
  return basename(file) === 'values.yaml' || isPackagedChart(file, DISK);
}

/** Of a packaged subchart, the texts of all its files. One that cannot be opened may hold anything. */
function textsOf(file: string, tree: FileTree, depth = 0): string[] {
  if (!isPackagedChart(file, tree)) return [textOf(file, tree)];
  try {
    if (depth >= DEEPEST_ARCHIVE) return [COMPOSITE_KIND];
    const inner = unpack(tree.read(file) ?? new Uint8Array());
    return inner.filesUnder('/').flatMap((path) => textsOf(path, inner, depth + 1));
  } catch {
    return [COMPOSITE_KIND];
  }
}
