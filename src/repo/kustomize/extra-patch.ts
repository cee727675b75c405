import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import isEqual from 'lodash/isEqual.js';
import { stringify } from 'yaml';
import { remove, set } from '../../../transforms/core/contract.js';
import { observe } from '../../findings/finding.js';
import { listAt, objectAt, type JsonObject } from '../../json.js';
import { CRD_KIND } from '../../kubernetes/crd.js';
import { lineEndOf } from '../../yaml/documents.js';
import type { ScannedFile } from '../scan.js';
import type { EditableDocument } from './editable.js';
import type { Kustomization, PatchEntry } from './kustomization.js';
import type { Target, Workspace } from './workspace.js';

/** A patch that a kustomization applied to a CRD. */
export interface Applied {
  entry: PatchEntry;
  patch: EditableDocument;
  /** Its file, where nothing else uses that. */
  ownFile: ScannedFile | undefined;
}

const REASON = 'a strategic-merge patch cannot reach into one version';

/**
 * Makes the kustomization apply `operations` after its other patches. They take the place of a strategic-merge patch
 * that has nothing else left in it, or else go into a new file. Returns the entry that is then no longer needed.
 */
export function addOperations(
  kustomization: Kustomization,
  target: Target,
  operations: JsonObject[],
  applied: readonly Applied[],
  workspace: Workspace,
): PatchEntry | undefined {
  const { document, file, folder } = kustomization;
  const at = applied.at(-1)?.entry.at ?? [];
  const hollow = applied.find(({ patch, ownFile }) => ownFile && isHollow(patch));
  const name = `${target.name.replaceAll(/[^\w.-]/g, '_')}.v1-patch.yaml`;
  const host = hollow?.ownFile ?? { path: join(dirname(file.path), name), real: join(folder, name) };
  const obstacle = applied.some(({ entry }) => entry.listedIn !== file)
    ? 'it would run before the transformers'
    : !hollow && existsSync(host.real)
      ? `${name} exists`
      : undefined;
  if (obstacle) {
    document.report([
      observe('patch-blocked', at, `${target.name} needs one more patch, but ${obstacle}`, { crd: target.name }),
    ]);
    return undefined;
  }

  if (hollow) {
    hollow.patch.edit([set([], operations, REASON)]);
  } else {
    const heading = `# With the other patches of this kustomization, gives the v1 CRD the behaviour that the patched v1beta1 one had.\n`;
    const text =
      heading + stringify(operations, { version: '1.1', lineWidth: 0, indentSeq: false, aliasDuplicateObjects: false });
    workspace.create(host, text.replaceAll('\n', lineEndOf(document.owner.text)));
    const message = `in v1 the patches for ${target.name} need further operations (${operations.length}), which go into the new file ${name}`;
    document.report([observe('patch-added', at, message, { crd: target.name })]);
  }
  const list = applied.some(({ entry }) => entry.at[0] === 'patchesJson6902') ? 'patchesJson6902' : 'patches';
  const entry = {
    path: relative(folder, host.real).replaceAll(sep, '/'),
    target: { group: 'apiextensions.k8s.io', version: 'v1', kind: CRD_KIND, name: target.name },
  };
  document.edit([set([list, listAt(document.edited.value, list).length], entry, REASON)]);
  workspace.tie(file, host, target.file);
  return hollow?.entry;
}

function isHollow({ owner, value, edited }: EditableDocument): boolean {
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...rest } = objectAt(edited.value);
  return (
    owner.documents.length === 1 &&
    'spec' in objectAt(value) &&
    isEqual(rest, {}) &&
    Object.keys(objectAt(metadata)).join() === 'name'
  );
}

/** Last first, so that the places of the others hold. */
export function removeEntries({ document }: Kustomization, entries: readonly PatchEntry[]): void {
  for (const { at } of entries.toSorted((a, b) => Number(b.at[1]) - Number(a.at[1]))) {
    const list = at.slice(0, 1);
    document.edit([remove(listAt(document.edited.value, ...list).length > 1 ? at : list, REASON)]);
  }
}
