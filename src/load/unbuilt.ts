import { basename } from 'node:path';
import once from 'lodash/once.js';
import { DISK, textOf } from '../files/tree.js';
import { finding, type Finding } from '../report/finding.js';
import { isPackagedChart } from '../sources/helm/chart/archive.js';
import { chartOfTemplate } from '../sources/helm/chart/chart.js';
import { textsOf } from '../sources/helm/chart/texts.js';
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
  return project.obstacle !== undefined || textsIn(project.inputs).some(namesCrd);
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

/** An archive that cannot be opened may hold a CRD. */
function textsIn(files: readonly string[]): string[] {
  return files.flatMap((file) => textsOf(file, DISK)).map(({ text = COMPOSITE_KIND }) => text);
}
