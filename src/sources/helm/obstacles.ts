import { stringAt, valueAt } from '../../json.js';
import { APPROVAL, needsApproval } from '../../kubernetes/validate-crd.js';
import { isInBody, type TemplateDocument } from './crd-documents.js';
import { isUnder } from './find-guards.js';
import { blockThatAsksTheCluster } from './guards.js';
import { FILLER, hasContent, keyOf } from './lines.js';
import type { Scope } from './scope.js';
import { branchesAround, contains, shown, type Action, type Block, type Branch } from './template.js';
import type { RenderedVariant } from './variants.js';

/** Why a template cannot be edited, and what to do about it. */
export interface Obstacle {
  offset: number;
  message: string;
}

type Check = (document: TemplateDocument, variants: readonly RenderedVariant[], scope: Scope) => Obstacle | undefined;

export function obstacleAt(action: Action | undefined, cause: string): Obstacle | undefined {
  return action && { offset: action.start, message: `${shown(action)} ${cause}` };
}

const partOfALine: Check = (document) => {
  const shaping = (action: Action): boolean =>
    action.block !== undefined && document.shapingBlocks.includes(action.block);
  const standsAlone = (action: Action): boolean =>
    action.line.kind === 'actions' &&
    contains(document, action) &&
    document.actions.every((other) => other.line !== action.line || shaping(other));
  const actions = document.shapingBlocks.flatMap((block) => block.actions);
  return obstacleAt(
    actions.find((action) => !standsAlone(action)),
    'shapes the CRD in the middle of a line; give it a line of its own, around whole keys or items',
  );
};

/** Blocks move, and the order of assignments would change with them. */
const assignment: Check = (document) => {
  const isConditional = ({ branch }: Action): boolean =>
    branchesAround(branch).some(({ block }) => document.shapingBlocks.includes(block));
  const movable = document.actions.filter((action) => action.role === 'assignment' && isInBody(action, document));
  const risky = movable.find((action) => !action.variables?.isDeclaration || isConditional(action));
  return obstacleAt(
    risky,
    'sets a variable inside the CRD, whose blocks have to move; set it above the CRD, under a name of its own',
  );
};

const clusterCondition: Check = (document, _variants, scope) =>
  obstacleAt(
    blockThatAsksTheCluster(document, scope)?.actions[0],
    'gives a current cluster another CRD than an old one; keep the branch that you want, and remove the condition',
  );

/** What is in a branch that no variant has would be lost. */
const branchNotTried: Check = ({ shapingBlocks }, variants, { template }) => {
  const hasText = (branch: Branch): boolean =>
    template.lines.some((line) => hasContent(line) && contains(branch, line));
  const guardOf = (branch: Branch): Branch[] =>
    branchesAround(branch).filter(({ block }) => shapingBlocks.includes(block));
  const branches = shapingBlocks.flatMap((block) => block.branches);
  const missed = branches.find(
    (branch) => hasText(branch) && !variants.some((variant) => isUnder(guardOf(branch), variant)),
  );
  return obstacleAt(
    missed?.head,
    'starts a branch that no values were found to reach with a valid CRD; remove it, or give it a condition of its own',
  );
};

/** A loop is migrated as one round, which says nothing of how its versions differ from each other. */
const loopOverVersions: Check = ({ shapingBlocks, crds }) => {
  const lines = crds.flatMap((crd) => crd.lines);
  const has = (block: Block, key: string): boolean =>
    lines.some((line) => keyOf(line) === key && contains(block, line));
  const loop = shapingBlocks.find(
    (block) =>
      block.keyword === 'range' &&
      has(block, 'openAPIV3Schema') &&
      shapingBlocks.some((inner) => inner !== block && contains(block, inner)),
  );
  return obstacleAt(loop?.actions[0], 'makes versions whose schemas differ by a condition; write the versions out');
};

/** The approval annotation must end up outside any condition, and beside no second `annotations` key. */
const conditionalAnnotations: Check = ({ crds, actions }, variants) => {
  const lacksApproval = variants.some(({ document }) =>
    document.crds.some(
      ({ json }) =>
        needsApproval(stringAt(json, 'spec', 'group')) && !valueAt(json, ['metadata', 'annotations', APPROVAL]),
    ),
  );
  if (!lacksApproval) return undefined;
  const message = `a template decides the group or the annotations; add "${APPROVAL}: unapproved" to the annotations so that it is always there, and run again`;
  const hasTemplatedGroup = variants.some(({ document }) =>
    document.crds.some(({ json }) => /tpl[\da-f]{12}x$/.test(stringAt(json, 'spec', 'group'))),
  );
  for (const { metadata, lines, guard } of crds) {
    for (const span of metadata) {
      const annotations = lines.find((line) => keyOf(line) === 'annotations' && contains(span, line));
      const inside = actions.filter((action) => contains(span, action));
      const isConditional = annotations && inside.findLast(({ start }) => start < annotations.start)?.nextBranch;
      const isSafe = annotations
        ? !annotations.skeleton.includes(FILLER) &&
          (isConditional ?? guard) === guard &&
          hasOwnEntries(annotations.start, span.end, lines)
        : !inside.some(({ line, text }) => line.kind === 'actions' && /annotations|metadata/i.test(text));
      if (!isSafe || hasTemplatedGroup) return { offset: annotations?.start ?? span.start, message };
    }
  }
  return undefined;
};

function hasOwnEntries(start: number, end: number, lines: TemplateDocument['crds'][number]['lines']): boolean {
  const [own, next] = lines.filter((line) => line.start >= start && line.start < end);
  return own !== undefined && (own.skeleton.includes('{') || (next !== undefined && next.indent > own.indent));
}

const CHECKS = [partOfALine, assignment, clusterCondition, branchNotTried, loopOverVersions, conditionalAnnotations];

/** The first reason why a document that can be read cannot be edited. */
export function findObstacle(
  document: TemplateDocument,
  variants: readonly RenderedVariant[],
  scope: Scope,
): Obstacle | undefined {
  for (const check of CHECKS) {
    const obstacle = check(document, variants, scope);
    if (obstacle) return obstacle;
  }
  return undefined;
}
