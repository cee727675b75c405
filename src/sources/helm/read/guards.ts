import { V1BETA1 } from '../../../kubernetes/definition.js';
import { isPlaceholder } from '../../../kubernetes/schema/unknown-values.js';
import { isPossible } from '../../template/choices.js';
import { BEFORE_V1_CLUSTER, CURRENT_CLUSTER, LAST_OLD_CLUSTER, type Cluster } from '../../template/cluster.js';
import type { Decide } from '../../template/evaluation.js';
import { unquote } from '../../template/expression.js';
import { hasContent, keyOf } from '../../template/lines.js';
import {
  branchesAround,
  contains,
  isChoice,
  type Action,
  type Block,
  type Branch,
  type Template,
} from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import { findCrdDocuments, type CrdLines, type TemplateDocument } from './crd-documents.js';

// What a current cluster gets from a template, compared with what an old one got from it with the same values.

function reaches(scope: Scope, branch: Branch | undefined, cluster: Cluster, decide: Decide): boolean {
  return scope.evaluate({ cluster, decide }).reaches(branch);
}

function isOnlyForOldClusters(scope: Scope, branch: Branch | undefined, decide: Decide): boolean {
  const wasPrinted = [LAST_OLD_CLUSTER, BEFORE_V1_CLUSTER].some((cluster) => reaches(scope, branch, cluster, decide));
  return wasPrinted && !reaches(scope, branch, CURRENT_CLUSTER, decide);
}

/** The v1 form of a v1beta1 CRD, elsewhere in its template or its chart. */
export interface Twin {
  scope: Scope;
  guard: Branch | undefined;
}

export function twinsOf(crd: CrdLines, scope: Scope): Twin[] {
  if (!crd.guard || !saysV1beta1(crd, scope.template)) return [];
  const plural = pluralOf(crd, scope.template);
  return scope.withV1Siblings().flatMap((sibling) =>
    findCrdDocuments(sibling.template)
      .flatMap(({ crds }) => crds)
      .filter((other) => !saysV1beta1(other, sibling.template) && pluralOf(other, sibling.template) === plural)
      .map(({ guard }) => ({ scope: sibling, guard })),
  );
}

export function saysV1beta1({ keyLines }: CrdLines, { text }: Template): boolean {
  return keyLines.some((line) => keyOf(line) === 'apiVersion' && text.slice(line.start, line.end).includes(V1BETA1));
}

/** A templated plural could be any, so all of those count as one. */
function pluralOf({ start, end }: CrdLines, { text }: Template): string {
  const plural = /\bplural["']?: *["']?([\w{-]*)/.exec(text.slice(start, end))?.[1] ?? '';
  return isPlaceholder(plural) ? '' : plural;
}

/** The action whose condition keeps a CRD from a current cluster, with values that gave it to an old one. */
export function guardThatLoses({ guard }: CrdLines, twins: readonly Twin[], scope: Scope): Action | undefined {
  const isLost = (branch: Branch | undefined): boolean =>
    isPossible(
      (decide) =>
        isOnlyForOldClusters(scope, branch, decide) &&
        !twins.some((twin) => reaches(twin.scope, twin.guard, CURRENT_CLUSTER, decide)),
    );
  return isLost(guard) ? branchesAround(guard).find(isLost)?.head : undefined;
}

/** Whether some values give this branch to a current cluster. */
export function canBePrinted(branch: Branch | undefined, scope: Scope): boolean {
  return isPossible((decide) => reaches(scope, branch, CURRENT_CLUSTER, decide));
}

/** Whether the cluster surely gets this branch with the chart's own values. */
export function isPrintedByDefault(branch: Branch | undefined, scope: Scope, cluster = CURRENT_CLUSTER): boolean {
  const facts = { cluster, values: scope.chart?.values };
  return !isPossible((decide) => !scope.evaluate({ ...facts, decide }).reaches(branch));
}

/** A block inside a CRD that gives a current cluster another body than it gave the last old one. */
export function blockThatAsksTheCluster({ shapingBlocks }: TemplateDocument, scope: Scope): Block | undefined {
  const chosen = (block: Block, cluster: Cluster, decide: Decide): Branch | undefined =>
    scope.evaluate({ cluster, decide }).chosenIn(block);
  return shapingBlocks.find((block) =>
    isPossible((decide) => chosen(block, LAST_OLD_CLUSTER, decide) !== chosen(block, CURRENT_CLUSTER, decide)),
  );
}

/** The `lookup` calls through the v1beta1 API that a current cluster would get to. */
export function oldLookups(scope: Scope): Action[] {
  const looksUpOldApi = ({ expression }: Action): boolean =>
    /\blookup\s+["`]apiextensions\.k8s\.io\/v1beta1["`]/.test(expression);
  return scope.template.actions.filter((action) => looksUpOldApi(action) && canBePrinted(action.branch, scope));
}

/**
 * Blocks that hold no CRD themselves, and still go dark on a current cluster: those that ask for the old CRD API, and
 * those that include a CRD on old clusters only.
 */
export function otherLostBlocks(scope: Scope, documents: readonly TemplateDocument[]): Block[] {
  const { template } = scope;
  const isAboutWrittenCrd = (block: Block): boolean =>
    documents.some(({ crds }) => crds.some((crd) => crd.start < block.end && block.start < crd.end));
  const isInDefinition = (block: Block): boolean =>
    branchesAround(block.parent).some((branch) => branch.block.keyword === 'define');

  return template.blocks.filter((block) => {
    if (!isChoice(block) || isAboutWrittenCrd(block) || isInDefinition(block)) return false;
    const withCrds = block.branches.filter((branch) => includesCrd(branch, scope));
    if (withCrds.length > 0) {
      const isLost = (decide: Decide): boolean =>
        withCrds.some((branch) => isOnlyForOldClusters(scope, branch, decide)) &&
        !withCrds.some((branch) => reaches(scope, branch, CURRENT_CLUSTER, decide));
      return isPossible(isLost) && !hasV1Counterpart(block, scope);
    }
    const withObjects = block.branches.filter((branch) => holdsObject(branch, template));
    const printsOn = (cluster: Cluster, decide: Decide): boolean =>
      withObjects.some((branch) => reaches(scope, branch, cluster, decide));
    return isPossible(
      (decide) =>
        printsOn(LAST_OLD_CLUSTER, decide) && !printsOn({ ...LAST_OLD_CLUSTER, servesOldCrds: false }, decide),
    );
  });
}

/** Whether another block of the template includes CRDs on just the clusters where this one does not. */
function hasV1Counterpart(block: Block, scope: Scope): boolean {
  const others = scope.template.blocks.filter((other) => other !== block).flatMap(({ branches }) => branches);
  const isNew = (branch: Branch, decide: Decide): boolean =>
    reaches(scope, branch, CURRENT_CLUSTER, decide) && !reaches(scope, branch, BEFORE_V1_CLUSTER, decide);
  return others.some((branch) => includesCrd(branch, scope) && isPossible((decide) => isNew(branch, decide)));
}

function includesCrd(branch: Branch, { template, definitions }: Scope): boolean {
  const inside = template.actions.filter((action) => contains(branch, action));
  const readsFiles = inside.some(({ expression }) => /\.Files\b.*(crd|definition)/i.test(expression));
  const names = inside.flatMap(({ expression }) => /^(?:include|template)\s+("[^"]*")/.exec(expression)?.[1] ?? []);
  return (
    readsFiles ||
    names.some((name) => {
      const definition = definitions(unquote(name));
      return definition?.template.text
        .slice(definition.branch.start, definition.branch.end)
        .includes('CustomResourceDefinition');
    })
  );
}

function holdsObject(branch: Branch, { lines, actions }: Template): boolean {
  const hasKind = lines.some(
    (line) => hasContent(line) && line.keyColumn === 0 && keyOf(line) === 'kind' && contains(branch, line),
  );
  return (
    hasKind ||
    actions.some((action) => action.role === 'output' && action.line.kind === 'actions' && contains(branch, action))
  );
}
