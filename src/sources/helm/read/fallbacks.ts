import { branchAt, branchesAround, type Branch } from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import { canBePrinted } from './guards.js';

const NAMES_V1_API = /\w\.k8s\.io\/v1(?![a-z])/;

/** Whether the template prints the text at `offset` only for a cluster that lacks a v1 API. */
export function isFallback(offset: number, scope: Scope): boolean {
  const { text } = scope.template;
  const innermost = branchAt(offset, scope.template);
  const followsV1 = (branch: Branch): boolean =>
    branch.block.branches.some(
      ({ start, end }) => end <= branch.start && start < branch.start && NAMES_V1_API.test(text.slice(start, end)),
    );
  return branchesAround(innermost).some(followsV1) || !canBePrinted(innermost, scope);
}
