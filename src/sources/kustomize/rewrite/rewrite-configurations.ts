import { join } from 'node:path';
import type { Edit } from '../../../../transforms/core/contract.js';
import { realPath } from '../../../files/paths.js';
import { V1 } from '../../../kubernetes/definition.js';
import { observe } from '../../../report/finding.js';
import type { Builder } from '../model/builder.js';
import type { Place } from '../model/config-text.js';
import { valueOf, wholeOf } from '../model/kustomization.js';
import { isCrd, type Resource } from '../model/resource.js';
import { rewriteFieldSpecs, rewriteVar } from './rewrite-references.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

interface Reference {
  place: Place;
  edits: Edit[];
  /** The CRDs of all builds that use it. */
  crds: Set<Resource>;
}

/** Moves the field specs and vars that refer to v1beta1 CRDs. Left behind, they would silently do nothing. */
export function rewriteConfigurations(builder: Builder, workspace: Workspace, units: Units): void {
  const references = new Map<unknown, Reference>();
  const add = (place: Place, rewrite: typeof rewriteVar, resources: readonly Resource[]): void => {
    const value = valueOf(place);
    const reference = references.get(value) ?? { place, edits: rewrite(value, place.at), crds: new Set() };
    references.set(value, reference);
    if (reference.edits.length > 0) for (const crd of resources.filter(isCrd)) reference.crds.add(crd);
  };

  for (const [directory, { configurations, vars, resources }] of builder.results) {
    // kubebuilder's configuration counts even while it is commented out.
    const conventional =
      workspace.before.openConfig(realPath(join(directory, 'kustomizeconfig.yaml')))?.documents ?? [];
    for (const place of [...configurations, ...conventional.map(wholeOf)]) add(place, rewriteFieldSpecs, resources);
    for (const place of vars) add(place, rewriteVar, resources);
  }
  for (const { step, gathered } of builder.visits) {
    if (step.kind === 'fields') for (const place of step.specs) add(place, rewriteFieldSpecs, gathered.resources);
  }

  for (const { place, edits, crds } of references.values()) {
    const migrated = [...crds].filter((crd) => workspace.isMigrated(crd));
    if (migrated.length > 0 || [...crds].some(({ value }) => value.apiVersion === V1)) {
      place.document.edit(edits);
      units.join([place.document.owner.file, ...migrated.map(({ file }) => file)]);
    } else if (crds.size === 0) {
      const message =
        'this refers to a v1beta1 CRD that is not among the files of this run; change it when that CRD is migrated';
      for (const { path } of edits)
        place.document.report(observe('patch-blocked', path, message, { severity: 'warning' }));
    }
  }
}
