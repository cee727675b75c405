import { stringAt, valueAt } from '../../../json.js';
import { APPROVAL, needsApproval } from '../../../kubernetes/crd/validate-crd.js';
import { isPossible } from '../../template/choices.js';
import { nameOf } from '../../template/evaluation.js';
import { FILLER, keyOf, type Line } from '../../template/lines.js';
import { contains, type Action } from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import type { TemplateDocument } from '../read/crd-documents.js';
import type { RenderedVariant } from '../read/variants.js';

/** The approval annotation must end up outside any condition, and beside no second `annotations` key. */
export function findObstacleToApproval(
  { crds, actions }: TemplateDocument,
  variants: readonly RenderedVariant[],
  scope: Scope,
): { offset: number; message: string } | undefined {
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
      const mayAddKey = inside.some((action) => mayPrintAnnotations(action, lines, scope));
      if (!isSafe || mayAddKey || hasTemplatedGroup) return { offset: annotations?.start ?? span.start, message };
    }
  }
  return undefined;
}

/** An action on a line of its own is taken to print labels or single annotations only where it stands under that key. */
function mayPrintAnnotations(action: Action, lines: readonly Line[], scope: Scope): boolean {
  if (action.role !== 'output' || action.line.kind !== 'actions') return false;
  const parent = lines.findLast(
    (line) => line.start < action.start && /^(metadata|name|labels|annotations)$/.test(keyOf(line) ?? ''),
  );
  const isUnderMap = parent !== undefined && /^(labels|annotations)$/.test(keyOf(parent) ?? '');
  return (
    !isUnderMap || isPossible((decide) => nameOf(scope.evaluate({ decide }).valueOf(action)).includes('annotations:'))
  );
}

function hasOwnEntries(start: number, end: number, lines: readonly Line[]): boolean {
  const [own, next] = lines.filter((line) => line.start >= start && line.start < end);
  return own !== undefined && (own.skeleton.includes('{') || (next !== undefined && next.indent > own.indent));
}
