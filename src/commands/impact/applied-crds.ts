import { basename, dirname } from 'node:path';
import maxBy from 'lodash/maxBy.js';
import { isWithin, likeness } from '../../files/paths.js';
import { objectAt } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { MASKED_ACTION } from '../../kubernetes/schema/unknown-values.js';
import type { LoadedCrd } from '../../load/input.js';
import type { Loaded } from '../../load/load.js';
import { REMOVAL } from '../../report/allowance.js';
import type { Collector } from '../../report/collector.js';
import { finding } from '../../report/finding.js';

const NOT_RENDERED =
  'a template fills in a part of this CRD, so it needs Helm; or pipe what it renders into `crd-migrate impact`, as -';

/** The CRDs that a cluster gets from some paths. A file in a project's directory that the project leaves out is not among them. */
export function appliedCrds(loaded: Loaded, collector: Collector, mayBuild: boolean): LoadedCrd[] {
  const all = loaded.crds();
  const projects = loaded.inputs.flatMap(({ project }) => project ?? []);
  const isBesideProject = ({ input }: LoadedCrd): boolean =>
    !input.project && !input.isNamed && projects.some(({ directory }) => isWithin(input.real, directory));
  const built = new Set(all.filter(({ input }) => input.project).map(({ json }) => nameOf(json)));
  return all.filter((crd) => {
    if (crd.isSwitchedOff || (isBesideProject(crd) && built.has(nameOf(crd.json)))) return false;
    if (
      !MASKED_ACTION.test(JSON.stringify([nameOf(crd.json), { ...objectAt(crd.json, 'spec'), conversion: undefined }]))
    )
      return true;
    collector.add(crd.input.path, [
      finding('not-compared', NOT_RENDERED, { ...crd.positionOf([]), severity: mayBuild ? 'error' : 'warning' }),
    ]);
    return false;
  });
}

/** Tools that deploy a kustomization delete what it no longer builds. */
export function reportRemoved(
  live: readonly LoadedCrd[],
  next: Loaded,
  applied: readonly LoadedCrd[],
  collector: Collector,
): void {
  const projects = next.inputs.filter(({ project }) => project?.kind === 'kustomization');
  const isDeployed = ({ input }: LoadedCrd): boolean =>
    input.project !== undefined || !projects.some(({ project }) => project && isWithin(input.real, project.directory));
  const names = new Set(applied.filter(isDeployed).map(({ json }) => nameOf(json)));
  for (const { json, input } of live) {
    const crd = nameOf(json);
    const successor = maxBy(projects, ({ real }) => likeness(real, input.real));
    if (input.project?.kind !== 'kustomization' || !successor) continue;
    // That another overlay still has it is no help to the users of this one.
    const isSameOverlay = basename(dirname(successor.real)) === basename(dirname(input.real));
    const isHeld = applied.some((each) => each.input === successor && nameOf(each.json) === crd);
    if (isSameOverlay ? isHeld : names.has(crd)) continue;
    const message = `all custom resources of ${crd} are lost if it is deleted: ${successor.path} no longer holds it`;
    collector.add(successor.path, [finding('crd-missing', message, { crd, impact: 'breaking', change: REMOVAL })]);
  }
}
