import { set, type Edit } from '../../../../transforms/core/contract.js';
import { listAt, stringAt } from '../../../json.js';
import type { Visit } from '../model/builder.js';
import type { Place } from '../model/config-text.js';
import { itemsOf, keyAsWritten, settingOf, valueOf } from '../model/kustomization.js';
import { fieldPathsOf, fieldsAt, isTargetOf, splitFieldPath } from '../model/replacements.js';
import type { Resource } from '../model/resource.js';
import { selects } from '../model/selectors.js';
import { rewriteFieldPath, rewriteVersion, toV1FieldPath } from './rewrite-references.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

/** Moves the selectors and field paths of a replacement along with the CRDs that it reads from and writes to. */
export function rewriteReplacement(entry: Place, visits: readonly Visit[], workspace: Workspace, units: Units): void {
  const crds = visits
    .flatMap(({ gathered }) => gathered.resources)
    .filter((resource) => workspace.isMigrated(resource));
  const edits = [
    ...rewriteSource(entry, crds),
    ...itemsOf(entry, 'targets').flatMap((target) => rewriteReplacementTarget(target, crds, workspace)),
  ];
  if (edits.length === 0) return;
  entry.document.edit(edits);
  units.join([entry.document.owner.file, ...crds.map(({ file }) => file)]);
}

function rewriteSource(entry: Place, crds: readonly Resource[]): Edit[] {
  const source = settingOf(valueOf(entry), 'source');
  if (!source || !crds.some((crd) => selects(source, crd))) return [];
  const at = [...entry.at, keyAsWritten(valueOf(entry), 'source')];
  const pathKey = keyAsWritten(source, 'fieldPath');
  return [...rewriteVersion(source, at), ...rewriteFieldPath(stringAt(source, pathKey), [...at, pathKey], '0')];
}

function rewriteReplacementTarget(place: Place, crds: readonly Resource[], workspace: Workspace): Edit[] {
  const target = valueOf(place);
  const selectors = [{ ...place, at: [...place.at, keyAsWritten(target, 'select')] }, ...itemsOf(place, 'reject')];
  const edits = selectors
    .filter((selector) => crds.some((crd) => selects(valueOf(selector), crd)))
    .flatMap((selector) => rewriteVersion(valueOf(selector), selector.at));

  const written = crds.filter((crd) => isTargetOf(target, crd));
  if (written.length === 0) return edits;
  const pathsKey = keyAsWritten(target, 'fieldPaths');
  for (const [index, fieldPath] of listAt(target, pathsKey).entries())
    edits.push(...rewriteFieldPath(stringAt(fieldPath), [...place.at, pathsKey, index], '*'));

  // The migration removes a placeholder such as `caBundle: Cg==`, which the replacement then has to create.
  const isGone = (fieldPath: string, crd: Resource): boolean =>
    fieldsAt(crd.value, splitFieldPath(fieldPath), false).length > 0 &&
    fieldsAt(workspace.expected(crd).crd, splitFieldPath(toV1FieldPath(fieldPath, '*')), false).length === 0;
  if (fieldPathsOf(target).some((fieldPath) => written.some((crd) => isGone(fieldPath, crd)))) {
    edits.push(set([...place.at, keyAsWritten(target, 'options'), 'create'], true));
  }
  return edits;
}
