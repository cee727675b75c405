import type { Visit } from '../model/builder.js';
import { isCrd } from '../model/resource.js';
import { namesCrds } from '../model/selectors.js';
import type { PatchStep } from '../model/steps.js';
import { reportMissingCrd } from './find-crd.js';
import { isStale, rewritePatch } from './rewrite-patches.js';
import { rewriteReplacement } from './rewrite-replacements.js';
import { rewriteTarget } from './rewrite-targets.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

const TAKE_IT_OUT = 'take it out while you migrate, then make it work on the v1 CRD';

type PatchVisit = Visit & { step: PatchStep };

/** Rewrites each step once, for all the builds that take it. */
export function rewriteSteps(visits: readonly Visit[], workspace: Workspace, units: Units): void {
  for (const { step, effects, whyNotModelled } of visits) {
    const crds = effects.map(({ before }) => before).filter((resource) => workspace.isMigrated(resource));
    if (whyNotModelled === undefined || crds.length === 0) continue;
    const advice = (step.kind === 'unknown' && step.advice) || TAKE_IT_OUT;
    units.block(step.entry, `this may change a CRD, and ${whyNotModelled}; ${advice}`, crds);
  }

  const understood = visits.filter(({ whyNotModelled }) => whyNotModelled === undefined);
  for (const group of grouped(
    understood,
    ({ step }) => step.entry.document,
    ({ step }) => step.entry.at.join(),
  )) {
    const [{ step }] = group;
    if (step.kind === 'replacement') rewriteReplacement(step.entry, group, workspace, units);
    if (step.kind === 'patch' && step.target) rewriteTarget(step.entry, group, workspace, units);
  }

  const patchVisits = understood.filter((visit): visit is PatchVisit => visit.step.kind === 'patch');
  for (const group of grouped(patchVisits, ({ step }) => step.patch)) {
    const { patch } = group[0].step;
    const uses = group.flatMap(({ step, effects, gathered }) =>
      effects.map((effect) => ({ ...effect, step, unseenSource: gathered.unseenSource })),
    );
    if (uses.some(({ before }) => isCrd(before))) rewritePatch(patch, uses, workspace, units);
    else if (isStale(patch.value) && group.some(mayBeForUnseenCrd)) reportMissingCrd(patch, units);
  }
}

/** Whether a stale patch that reached no CRD may be meant for one that cannot be seen here. Otherwise it is idle. */
function mayBeForUnseenCrd({ step, gathered, effects }: PatchVisit): boolean {
  return !step.target || (gathered.unseenSource !== undefined && (namesCrds(step.target) || effects.length === 0));
}

/** Groups by an object and, within that, by a text. */
function grouped<Item>(
  items: readonly Item[],
  objectOf: (item: Item) => object,
  textOf = (_item: Item): string => '',
): [Item, ...Item[]][] {
  const groups = new Map<object, Map<string, [Item, ...Item[]]>>();
  for (const item of items) {
    const byText = groups.get(objectOf(item)) ?? new Map<string, [Item, ...Item[]]>();
    groups.set(objectOf(item), byText);
    const group = byText.get(textOf(item));
    if (group) group.push(item);
    else byText.set(textOf(item), [item]);
  }
  return [...groups.values()].flatMap((byText) => [...byText.values()]);
}
