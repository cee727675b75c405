import isEqual from 'lodash/isEqual.js';
import { stringAt, valueAt, type JsonObject } from '../../../json.js';
import { nameOf } from '../../../kubernetes/definition.js';
import { applyFields } from '../model/apply-fields.js';
import { applyPatch } from '../model/apply-step.js';
import type { Visit } from '../model/builder.js';
import { missingOperations } from '../model/difference.js';
import type { Kustomization } from '../model/kustomization.js';
import { namespaceVarIn } from '../model/last-steps.js';
import type { Gathered, Resource } from '../model/resource.js';
import type { BuildStep } from '../model/steps.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

/**
 * Some steps cannot be rewritten so that they do to the v1 CRD all that they did to the old one. A correction is a
 * further JSON 6902 patch that makes up the difference right away, so that each later step finds the CRD it expects.
 */
export interface Correction {
  kustomization: Kustomization;
  slot: Slot | undefined;
  crd: Resource;
  operations: JsonObject[];
  /** The steps that it makes up for. */
  steps: BuildStep[];
}

/** The earliest place after a step where a kustomization can list another JSON 6902 patch. */
export interface Slot {
  list: 'patches' | 'patchesJson6902';
  index: number;
}

/** The steps that one build takes with one CRD before it gets to a slot. */
interface Stretch extends Omit<Correction, 'operations'> {
  /** The CRD after them, in the old build and in the new one. */
  inOldBuild: Resource | undefined;
  inNewBuild: Resource | undefined;
}

export function findCorrections(visits: readonly Visit[], workspace: Workspace, units: Units): Correction[] {
  const corrections = new Map<string, Correction>();
  for (const { inOldBuild, inNewBuild, ...stretch } of followStretches(visits, workspace)) {
    const { kustomization, slot, crd, steps } = stretch;
    if (units.hasBlockedStep(crd.file)) continue;
    const operations =
      inOldBuild && inNewBuild ? missingOperations(inNewBuild.value, workspace.expected(inOldBuild).crd) : [];
    const name = nameOf(crd.original);
    const key = JSON.stringify([kustomization.directory, slot, name]);
    const known = corrections.get(key) ?? { ...stretch, operations };
    corrections.set(key, known);

    const entry = steps.at(-1)?.entry;
    if (entry && !slot && operations.length > 0) {
      units.block(
        entry,
        `in v1 this needs a further patch for ${name}, which cannot follow a transformer; list it under "patches" instead`,
        [crd],
      );
    } else if (entry && !isEqual(known.operations, operations)) {
      units.block(
        entry,
        `the kustomizations that include this component need different v1 patches for ${name}; give each a copy of it`,
        [crd, known.crd],
      );
    }
  }
  return [...corrections.values()].filter(({ slot, operations }) => slot && operations.length > 0);
}

function followStretches(visits: readonly Visit[], workspace: Workspace): Stretch[] {
  const byPass = new Map<object, Map<string, Stretch>>();
  for (const { step, pass, kustomization, effects, gathered, whyNotModelled } of visits) {
    const isCorrectable = step.kind === 'patch' || (step.kind === 'fields' && step.section === 'namespace');
    if (!isCorrectable || whyNotModelled) continue;
    const stretches = byPass.get(pass) ?? new Map<string, Stretch>();
    byPass.set(pass, stretches);
    const slot = slotAfter(step, kustomization);

    for (const { before, after } of effects) {
      if (!workspace.isMigrated(before)) continue;
      if (step.kind === 'fields' && hasVarForNamespace(before, gathered)) continue;
      // A step with no slot after it gets a stretch of its own.
      const key = JSON.stringify([slot ?? stretches.size, before.file, nameOf(before.original)]);
      const start = { ...before, value: workspace.expected(before).crd };
      const stretch = stretches.get(key) ?? {
        kustomization,
        slot,
        crd: before,
        steps: [],
        inOldBuild: before,
        inNewBuild: start,
      };
      stretches.set(key, stretch);
      stretch.steps.push(step);
      stretch.inOldBuild = after;
      if (!stretch.inNewBuild) continue;
      stretch.inNewBuild =
        step.kind === 'patch'
          ? applyPatch(step, step.patch.editedValue, stretch.inNewBuild).after
          : applyFields(step, stretch.inNewBuild, gathered, ({ document, at }) => valueAt(document.editedValue, at));
    }
  }
  return [...byPass.values()].flatMap((stretches) => [...stretches.values()]);
}

/** Such a webhook followed `namespace:` already, through its var. The final check sees whether it ends up the same. */
function hasVarForNamespace({ value }: Resource, gathered: Gathered): boolean {
  const namespace = stringAt(value, 'spec', 'conversion', 'webhookClientConfig', 'service', 'namespace');
  return namespaceVarIn(namespace, gathered) !== undefined;
}

/** kustomize runs patchesStrategicMerge, patches, namespace, patchesJson6902 and transformers, in that order. */
function slotAfter(step: BuildStep, { document }: Kustomization): Slot | undefined {
  if (step.entry.document !== document) return undefined;
  if (step.kind !== 'patch') return { list: 'patchesJson6902', index: 0 };
  if (step.list === 'patchesStrategicMerge') return { list: 'patches', index: 0 };
  return step.list === 'transformers' ? undefined : { list: step.list, index: Number(step.entry.at[1]) + 1 };
}
