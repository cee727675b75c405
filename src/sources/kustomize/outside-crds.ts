import type { JsonObject } from '../../json.js';
import { nameOf, V1BETA1 } from '../../kubernetes/definition.js';
import { observe } from '../../report/finding.js';
import type { Builder } from './model/builder.js';
import type { Workspace } from './rewrite/workspace.js';

/** Reports each v1beta1 CRD that a kustomization of the run takes from a file outside it, where it is first built. */
export function reportOutsideCrds(builder: Builder, workspace: Workspace): void {
  const reported = new Set<JsonObject>();
  for (const [directory, { resources }] of builder.results) {
    const document = builder.open(directory)?.document;
    if (!document || !workspace.fileAt(document.owner.file)) continue;
    for (const { value, original, file } of resources) {
      const isOutside =
        value.apiVersion === V1BETA1 && !workspace.fileAt(file)?.context.mayHoldCrd && !workspace.run.isExcluded(file);
      if (!isOutside || reported.has(original)) continue;
      reported.add(original);
      const message = `this builds ${nameOf(original)} as v1beta1 from ${workspace.nameOf(file)}, which is not among the manifests of this run`;
      document.report(observe('crd-outside-run', [], message, { crd: nameOf(original) }));
    }
  }
}
