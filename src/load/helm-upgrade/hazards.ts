// Mirrors Helm: pkg/action/upgrade.go, validate.go and hooks.go, and Update in pkg/kube/client.go.
import { stringAt } from '../../json.js';
import { apiVersionsOf } from '../../kubernetes/api-groups.js';
import { nameOf } from '../../kubernetes/definition.js';
import {
  hooksOf,
  isAdoptable,
  isFromTemplate,
  isInRelease,
  isInstalled,
  isKept,
  type Release,
  type Rendered,
} from './release.js';

/** A way in which `helm upgrade` harms a CRD, or fails over one. */
export interface Hazard {
  kind:
    | 'removed'
    | 'moved'
    | 'left-out'
    | 'made-a-hook'
    | 'not-owned'
    | 'hook-exists'
    | 'not-served'
    | 'guarded'
    | 'unseen'
    | 'not-rendered'
    | 'no-longer-installed';
  crd: string;
  /** The file that is at fault, relative to the chart. */
  source: string;
  line?: number;
  /** Set where only some users meet it: "with installCRDs=true". */
  when?: string;
}

export interface Upgrade {
  /** What the cluster has, from an install of the first chart. */
  installed: Release;
  /** What the second chart renders for that upgrade, and for a new install. */
  upgraded: Release;
  fresh: Release;
  /** The line of an action on which a CRD of the second chart depends, and that no render can answer. */
  guardOf(rendered: Rendered): { line: number } | undefined;
}

/** Whether Helm leaves an installed CRD alone when it leaves the release. */
type Keeps = (installed: Rendered) => boolean;

export function hazardsOf(upgrade: Upgrade, keeps: Keeps = isKept): Hazard[] {
  const onCluster = upgrade.installed.crds.filter(isInstalled);
  return [
    ...upgrade.installed.crds.flatMap((installed) => ofInstalledCrd(installed, upgrade, keeps) ?? []),
    ...ofGuards(upgrade, onCluster, keeps),
    ...ofCustomResources(upgrade, onCluster),
  ];
}

function ofInstalledCrd(installed: Rendered, { upgraded, fresh }: Upgrade, keeps: Keeps): Hazard | undefined {
  const crd = nameOf(installed.json);
  const [copies = [], freshCopies = []] = [upgraded, fresh].map(({ crds }) =>
    crds.filter(({ json }) => nameOf(json) === crd),
  );
  const hazard = (kind: Hazard['kind'], { source } = installed): Hazard => ({ kind, crd, source });
  const managed = copies.find(isInRelease);
  const hook = copies.find((copy) => hooksOf(copy).length > 0);

  if (isInRelease(installed) && !keeps(installed) && !managed) {
    const [other] = [...copies, ...freshCopies];
    if (!other) return hazard('removed');
    if (hook) return hazard('made-a-hook', hook);
    return freshCopies.some(isFromTemplate)
      ? hazard('left-out', freshCopies.find(isFromTemplate))
      : hazard('moved', other);
  }
  if (isInstalled(installed) && !freshCopies.some(isInstalled)) return hazard('no-longer-installed');
  if (!isInstalled(installed)) return undefined;
  if (managed && !isInRelease(installed) && !isAdoptable(installed)) return hazard('not-owned', managed);
  // Helm 3 creates a hook, and never deletes a CRD to make room for it.
  return hook && hooksOf(hook).some((event) => event.endsWith('-upgrade')) ? hazard('hook-exists', hook) : undefined;
}

/** Only the annotation on the installed CRD keeps it. A CRD that is new gets the one that it is rendered with. */
function ofGuards(upgrade: Upgrade, onCluster: readonly Rendered[], keeps: Keeps): Hazard[] {
  return upgrade.upgraded.crds.filter(isInRelease).flatMap((rendered) => {
    const crd = nameOf(rendered.json);
    const installed = onCluster.find(({ json }) => nameOf(json) === crd) ?? rendered;
    const guard = keeps(installed) ? undefined : upgrade.guardOf(rendered);
    return guard ? [{ kind: 'guarded' as const, crd, source: rendered.source, ...guard }] : [];
  });
}

/** Helm looks up the kind of every object of the release before it applies any, and an upgrade never applies crds/. */
function ofCustomResources({ upgraded }: Upgrade, onCluster: readonly Rendered[]): Hazard[] {
  const served = new Set(onCluster.flatMap(({ json }) => apiVersionsOf(json)));
  return upgraded.customResources.filter(isInRelease).flatMap(({ json, source }) => {
    const api = `${stringAt(json, 'apiVersion')}/${stringAt(json, 'kind')}`;
    const definition = served.has(api) ? undefined : upgraded.crds.find((crd) => apiVersionsOf(crd.json).includes(api));
    return definition ? [{ kind: 'not-served' as const, crd: nameOf(definition.json), source }] : [];
  });
}
