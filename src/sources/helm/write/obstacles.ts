import { stringAt } from '../../../json.js';
import { hasContent, keyOf } from '../../template/lines.js';
import { keyBefore } from '../../template/stand-ins.js';
import { branchesAround, contains, shown, type Action, type Block, type Branch } from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import { isInBody, type TemplateDocument } from '../read/crd-documents.js';
import { blockThatAsksTheCluster } from '../read/guards.js';
import type { RenderedVariant } from '../read/variants.js';
import { findObstacleToApproval } from './approval.js';
import { isUnder } from './find-guards.js';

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
    'shapes the CRD, and is not on a line of its own around whole keys or items; write it so, or repeat the whole CRD in each branch',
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

/** With nothing to loop over, v1beta1 fell back on `spec.version`, which the migration removes. */
const loopBesideVersion: Check = ({ shapingBlocks, crds }, variants) => {
  const lines = crds.flatMap((crd) => crd.lines);
  const hasVersion = variants.some(({ document }) =>
    document.crds.some(({ json }) => stringAt(json, 'spec', 'version')),
  );
  const holdsFirstVersion = (block: Block): boolean => {
    const before = lines.findLast((line) => line.start < block.start);
    return block.keyword === 'range' && before !== undefined && keyOf(before) === 'versions';
  };
  return obstacleAt(
    hasVersion ? shapingBlocks.find(holdsFirstVersion)?.actions[0] : undefined,
    'may make no version at all, where v1 has no spec.version to fall back on; remove spec.version, and run again',
  );
};

const CHECKS = [
  partOfALine,
  assignment,
  clusterCondition,
  branchNotTried,
  loopOverVersions,
  loopBesideVersion,
  findObstacleToApproval,
];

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

/** Keys whose values decide what the migration writes. */
const DECIDING_KEYS = /^(type|scope|nullable|preserveUnknownFields|additionalProperties|x-kubernetes-.*)$/;

/** The likeliest reason why the edited template did not render as intended. */
export function guessObstacle(document: TemplateDocument): Obstacle {
  const inBody = document.actions.filter((action) => isInBody(action, document) && action.role !== 'comment');
  const outputs = inBody.filter(({ role }) => role === 'output');
  const rebinding = document.shapingBlocks.filter(({ keyword }) => keyword === 'range' || keyword === 'with');
  const usesOuterDot = (action: Action): boolean =>
    /(^|[\s(])\.[A-Z]/.test(action.expression) &&
    rebinding.length > 0 &&
    !rebinding.some((block) => contains(block, action));
  return (
    obstacleAt(
      outputs.find((action) => DECIDING_KEYS.test(keyBefore(action))),
      'gives a value that decides how the CRD is migrated; write the value out, and run again',
    ) ??
    obstacleAt(
      outputs.find(usesOuterDot),
      'may have to move into a range or with, where the dot is another; start it with $, and run again',
    ) ??
    obstacleAt(
      inBody.find(({ trimsRight }) => trimsRight) ?? document.shapingBlocks[0]?.actions[0] ?? inBody[0],
      'or another action of this CRD would not print the same after the blocks have moved; write its result out, migrate, and put it back',
    ) ?? { offset: document.start, message: 'the edited template does not render as intended' }
  );
}
