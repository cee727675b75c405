import isEqual from 'lodash/isEqual.js';
import { InputError } from '../../../errors.js';
import { isObject, type Json } from '../../../json.js';
import { CannotWrite } from '../../../migrate/source.js';
import { positionFinder } from '../../../positions.js';
import { finding } from '../../../report/finding.js';
import { replaceDocuments } from '../../../yaml/documents.js';
import { printDocument } from '../../../yaml/print.js';
import { BOUNDS_COMMENTS } from '../../manifest/comments.js';
import { parseTemplate } from '../../template/template.js';
import { Scope } from '../chart/scope.js';
import { findCrdDocuments, type TemplateDocument } from '../read/crd-documents.js';
import { renderVariant, type RenderedVariant } from '../read/variants.js';
import { AllBranches } from './all-branches.js';
import { NoGuard } from './find-guards.js';
import { VariantMerger } from './merge-variants.js';
import { findObstacle, guessObstacle, obstacleAt, type Obstacle } from './obstacles.js';
import { writeGuards } from './write-guards.js';

export interface EditedDocument {
  /** Among the template's documents with CRDs. */
  index: number;
  document: TemplateDocument;
  variants: readonly RenderedVariant[];
}

/** Writes the edits of all variants into the template, then renders that to see that each variant gets its own. */
export function writeTemplate(scope: Scope, documents: readonly EditedDocument[]): string {
  const { text, language } = scope.template;
  for (const { document } of documents.flatMap(({ variants }) => variants)) document.finishEdits();
  const changed = documents.filter(({ variants }) => variants.some(({ document }) => document.edited.isChanged));
  if (changed.length === 0) return text;

  const written = replaceDocuments(
    text,
    changed.map((each) => [each.document, orBlocked(each, scope, () => printEdits(each, scope))]),
  );
  const newScope = new Scope(parseTemplate(written, language), scope.chart);
  const newDocuments = findCrdDocuments(newScope.template);
  for (const each of changed) orBlocked(each, scope, () => readBack(each, newDocuments[each.index], newScope));
  return written;
}

function printEdits({ document, variants }: EditedDocument, scope: Scope): string {
  const obstacle = findObstacle(document, variants, scope);
  if (obstacle) throw blocked(obstacle, scope);

  const all = new AllBranches(scope.template, document);
  if (!all.parsed) throw new NoGuard();
  const { value, origin, guarded } = new VariantMerger(all, document.shapingBlocks, variants).merge();
  const printed = printDocument(all.parsed, value, origin, { isTemplate: true, comments: BOUNDS_COMMENTS });
  const action = all.lostAction(printed);
  const cure = action?.role === 'output' ? 'write its value out' : 'give it a line of its own';
  const lost = obstacleAt(action, `is in a field that the migration removes or rewrites; ${cure}, and run again`);
  if (lost) throw blocked(lost, scope);
  return all.unmask(document.shapingBlocks.length > 0 ? writeGuards(printed, guarded, scope.template) : printed);
}

function readBack({ variants }: EditedDocument, written: TemplateDocument | undefined, scope: Scope): void {
  if (!written) throw new NoGuard();
  for (const { facts, choices, document } of variants) {
    const { parsed, computed } = renderVariant(scope, written, facts, choices, positionFinder(''));
    if (!parsed || computed || !isEqual(withoutNulls(parsed.root.value), withoutNulls(document.edited.value)))
      throw new NoGuard();
    document.readBack = parsed.root.value;
  }
}

/** A key whose entries are all conditional may be left with no value, which the API server reads as not set. */
function withoutNulls(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item) ?? null);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutNulls(inner)]));
}

function orBlocked<Result>({ document }: EditedDocument, scope: Scope, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof NoGuard || error instanceof InputError)) throw error;
    throw blocked(guessObstacle(document), scope);
  }
}

function blocked({ offset, message }: Obstacle, { template }: Scope): CannotWrite {
  return new CannotWrite(finding('template-blocked', message, positionFinder(template.text)(offset)));
}
