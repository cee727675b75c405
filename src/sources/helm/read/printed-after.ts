import { isPossible } from '../../template/choices.js';
import { branchesAround, contains, type Action } from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import type { CrdLines, TemplateDocument } from './crd-documents.js';
import { isFailure } from './refusals.js';

/** What cannot belong to the object above it: nothing but comments, or the start of another document. */
const STARTS_AFRESH = /^\s*(#.*\s*)*($|---)/;

/** An action after the end of a CRD's guard that may print more of that CRD, since no `---` stands between them. */
export function printedAfterCrd({ actions, crds }: TemplateDocument, scope: Scope): Action | undefined {
  const crd = crds.at(-1);
  const candidates = actions.filter(
    (action) => crd && action.role === 'output' && !isFailure(action) && follows(action, crd),
  );
  return candidates.find((action) =>
    isPossible((decide) => {
      const evaluation = scope.evaluate({ decide });
      if (!evaluation.reaches(crd?.guard) || !evaluation.reaches(action.branch)) return false;
      const { known, name } = evaluation.valueOf(action);
      return !STARTS_AFRESH.test(name ?? (typeof known === 'string' ? known : JSON.stringify(known)));
    }),
  );
}

/** What stands after a `define` is not printed with it. */
function follows(action: Action, crd: CrdLines): boolean {
  const definitions = branchesAround(crd.guard).filter(({ block }) => block.keyword === 'define');
  return (
    action.start >= crd.end && action.line.kind === 'actions' && definitions.every((branch) => contains(branch, action))
  );
}
