import { existsSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import groupBy from 'lodash/groupBy.js';
import { stringify } from 'yaml';
import { remove, set } from '../../../../transforms/core/contract.js';
import { listAt, objectAt, stringAt, type JsonObject } from '../../../json.js';
import { CRD_KIND, nameOf } from '../../../kubernetes/definition.js';
import { observe } from '../../../report/finding.js';
import { lineEndOf } from '../../../yaml/documents.js';
import type { Visit } from '../model/builder.js';
import { keyAsWritten, type Kustomization } from '../model/kustomization.js';
import type { BuildStep, PatchStep } from '../model/steps.js';
import type { Correction } from './corrections.js';
import { rearrange, type ListItem } from './rearrange.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

const HEADING =
  '# With the other patches of this kustomization, gives the v1 CRD the behaviour that the patched v1beta1 one had.\n';

/** A correction that has its file. */
interface Filed {
  correction: Correction;
  entry: JsonObject;
  /** The step whose file it took over, and whose own entry goes. */
  replaces: PatchStep | undefined;
}

/** Gives each correction a file, and lists it in its kustomization. */
export function writeCorrections(
  corrections: readonly Correction[],
  visits: readonly Visit[],
  workspace: Workspace,
  units: Units,
): void {
  const filed = corrections.map((correction): Filed => {
    const { kustomization, crd, steps, operations } = correction;
    const replaces = steps.find((step) => isEmptiedFile(step, crd, visits));
    replaces?.patch.edit([set([], operations)]);
    const file = replaces?.patch.owner.file ?? createFile(correction, workspace);
    units.join([kustomization.document.owner.file, file, crd.file]);
    const target = { group: 'apiextensions.k8s.io', version: 'v1', kind: CRD_KIND, name: nameOf(crd.original) };
    return {
      correction,
      replaces,
      entry: { path: relative(kustomization.directory, file).replaceAll(sep, '/'), target },
    };
  });

  for (const group of Object.values(groupBy(filed, ({ correction }) => correction.kustomization.directory))) {
    const kustomization = group[0]?.correction.kustomization;
    if (kustomization)
      for (const list of ['patches', 'patchesJson6902', 'patchesStrategicMerge']) editList(kustomization, list, group);
  }
}

/** Whether a step is a strategic-merge patch that has nothing left in it, in a file that serves only this CRD here. */
function isEmptiedFile(step: BuildStep, crd: Correction['crd'], visits: readonly Visit[]): step is PatchStep {
  if (step.kind !== 'patch' || step.patch.owner.file === step.entry.document.owner.file) return false;
  const { owner, value, editedValue } = step.patch;
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...rest } = objectAt(editedValue);
  const isEmptied =
    'spec' in objectAt(value) && Object.keys(rest).length === 0 && Object.keys(objectAt(metadata)).join() === 'name';
  const uses = visits.filter((visit) => visit.step.kind === 'patch' && visit.step.patch.owner === owner);
  const servesOnlyThis = uses.every(
    (use) =>
      use.step.entry.document === step.entry.document &&
      use.step.entry.at.join() === step.entry.at.join() &&
      use.effects.every(({ before }) => nameOf(before.original) === nameOf(crd.original)),
  );
  return isEmptied && step.patch.isOnlyDocument && servesOnlyThis;
}

function createFile(
  { kustomization: { directory, document }, crd, operations, steps }: Correction,
  workspace: Workspace,
): string {
  const name = nameOf(crd.original);
  const stem = join(directory, `${name.replaceAll(/[^\w.-]/g, '_')}.v1-patch`);
  let file = `${stem}.yaml`;
  for (let number = 2; existsSync(file) || workspace.newTexts.has(file); number++) file = `${stem}-${number}.yaml`;

  const text =
    HEADING + stringify(operations, { version: '1.1', lineWidth: 0, indentSeq: false, aliasDuplicateObjects: false });
  workspace.newTexts.set(file, text.replaceAll('\n', lineEndOf(document.owner.text)));
  const last = steps.at(-1);
  const message =
    last?.kind === 'fields'
      ? `in v1 "namespace" would also change ${stringAt(operations[0], 'path')} of ${name}; the new file ${basename(file)} keeps it as it was, so delete that if it should follow`
      : `in v1 the patches for ${name} need further operations (${operations.length}), which go into the new file ${basename(file)}`;
  document.report(observe('patch-added', last?.entry.at ?? [], message, { crd: name }));
  return file;
}

function editList({ document }: Kustomization, list: string, filed: readonly Filed[]): void {
  const key = keyAsWritten(document.value, list);
  const { length } = listAt(document.value, key);
  const items: ListItem[] = [];
  for (let index = 0; index <= length; index++) {
    const added = filed.filter(({ correction: { slot } }) => slot?.list === list && slot.index === index);
    items.push(...added.map(({ entry }) => ({ value: entry })));
    const isReplaced = filed.some(({ replaces }) => replaces?.list === list && replaces.entry.at[1] === index);
    if (index < length && !isReplaced) items.push({ index });
  }
  document.editLast(items.length === 0 && length > 0 ? [remove([key])] : rearrange([key], length, items));
}
