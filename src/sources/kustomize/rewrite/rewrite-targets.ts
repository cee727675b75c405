import { set } from '../../../../transforms/core/contract.js';
import { objectAt, valueAt, type Json } from '../../../json.js';
import { CRD_KIND, nameOf, V1 } from '../../../kubernetes/definition.js';
import type { Visit } from '../model/builder.js';
import type { Place } from '../model/config-text.js';
import { keyAsWritten, settingOf, valueOf } from '../model/kustomization.js';
import { describeResource, isCrd, type Resource } from '../model/resource.js';
import { namesCrds, selects, selectsOnlyV1beta1 } from '../model/selectors.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

/** Makes the target of a patch select the same objects after the migration as before it: no fewer, and no more. */
export function rewriteTarget(entry: Place, visits: readonly Visit[], workspace: Workspace, units: Units): void {
  const place = { document: entry.document, at: [...entry.at, keyAsWritten(valueOf(entry), 'target')] };
  const target = valueOf(place);
  const selected = visits.flatMap(({ effects }) => effects.map(({ before }) => before));
  const migrating = selected.filter((resource) => workspace.isMigrated(resource));
  const passedOver = visits
    .flatMap(({ gathered }) => gathered.resources)
    .filter((resource) => isCrd(resource) && !selected.includes(resource));

  if (selectsOnlyV1beta1(target)) {
    const fault =
      migrating.length > 0
        ? tryMoveToV1(place, selected, visits, workspace)
        : faultOfIdleTarget(target, selected, passedOver, visits);
    if (fault) {
      units.block(place, fault, migrating);
      return;
    }
  }

  const newTarget = valueAt(place.document.editedValue, place.at);
  const newlySelected = passedOver.filter((crd) => selects(newTarget, workspace.isMigrated(crd) ? asV1(crd) : crd));
  const [first] = newlySelected;
  if (!first) return;
  const advice = workspace.isMigrated(first)
    ? 'remove the entry if it is not meant to apply, or make its version v1beta1'
    : 'give it the name of each CRD that it is for';
  units.block(
    place,
    `this target does not select ${nameOf(first.original)} today, and would after the migration; ${advice}`,
    [...newlySelected, ...migrating],
  );
}

/** Edits the target to ask for v1, or returns why that cannot be done. */
function tryMoveToV1(
  place: Place,
  selected: readonly Resource[],
  visits: readonly Visit[],
  workspace: Workspace,
): string | undefined {
  const target = valueOf(place);
  const other = selected.find((resource) => !workspace.isMigrated(resource));
  if (other)
    return `this target also selects ${describeResource(other)}, which stays v1beta1; give the CRDs an entry of their own, with "kind: ${CRD_KIND}" and their name`;
  const isForOneCrd = selected.every(({ original }) => settingOf(target, 'name') === nameOf(original));
  const unseenSource = visits.find(({ gathered }) => gathered.unseenSource)?.gathered.unseenSource;
  if (unseenSource && !isForOneCrd)
    return `this target may also select objects from ${unseenSource}, which cannot be seen here; give it the name of its CRD`;

  place.document.edit([set([...place.at, keyAsWritten(target, 'version')], 'v1')]);
  // Many other objects are v1.
  if (!isForOneCrd && !namesCrds(target))
    place.document.edit([set([...place.at, keyAsWritten(target, 'kind')], CRD_KIND)]);
  return undefined;
}

/** A v1beta1 target that selects no CRD which this run migrates. */
function faultOfIdleTarget(
  target: Json | undefined,
  selected: readonly Resource[],
  passedOver: readonly Resource[],
  visits: readonly Visit[],
): string | undefined {
  if (!namesCrds(target) || selected.length > 0) return undefined;
  const missed = passedOver.find((crd) =>
    selects({ ...objectAt(target), [keyAsWritten(target, 'version')]: 'v1' }, crd),
  );
  if (missed) {
    return `this patch is silently skipped, since ${nameOf(missed.original)} is v1 already; make the version v1 if it is meant to apply, or remove the entry`;
  }
  const isInDoubt = visits.some(({ gathered }) => gathered.unseenSource);
  return isInDoubt ? 'this v1beta1 patch is left to you: its CRD is not among the files of this run' : undefined;
}

function asV1(crd: Resource): Resource {
  return { ...crd, value: { ...crd.value, apiVersion: V1 } };
}
