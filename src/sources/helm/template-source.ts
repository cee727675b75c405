import difference from 'lodash/difference.js';
import { InputError } from '../../errors.js';
import { sourceWithNoCrds, type Source } from '../../migrate/source.js';
import { offsetFinder, positionFinder, type Position } from '../../positions.js';
import { finding, type Finding } from '../../report/finding.js';
import { readDocument, splitDocuments } from '../../yaml/documents.js';
import { isPossible } from '../template/choices.js';
import { clusterOf, type Cluster } from '../template/cluster.js';
import { guessLanguage, type Language } from '../template/lexer.js';
import { FILLER, withFiller } from '../template/lines.js';
import {
  branchAt,
  branchesAround,
  type Branch,
  isChoice,
  parseTemplate,
  shown,
  type Template,
} from '../template/template.js';
import type { Chart } from './chart/chart.js';
import { Scope } from './chart/scope.js';
import { findCrdDocuments, type CrdLines, type TemplateDocument } from './read/crd-documents.js';
import { isFallback } from './read/fallbacks.js';
import { isPrintedByDefault, oldLookups, otherLostBlocks } from './read/guards.js';
import { DocumentReader } from './read/read-document.js';
import { failuresOnCurrentCluster } from './read/refusals.js';
import { writeTemplate } from './write/write-template.js';

/** A Helm or Jinja template. Throws an InputError where one with a CRD in it cannot be parsed. */
export function templateSource(text: string, language: Language = guessLanguage(text), chart?: Chart): Source {
  let template: Template;
  try {
    template = parseTemplate(text, language);
  } catch (error) {
    if (error instanceof InputError && !/CustomResourceDefinition|apiextensions/.test(text))
      return sourceWithNoCrds(text);
    throw error;
  }
  const scope = new Scope(template, chart);
  const positionAt = positionFinder(text);
  const offsetAt = offsetFinder(text);
  const documents = findCrdDocuments(template);
  const read = documents.map((document, index) => ({
    index,
    document,
    ...new DocumentReader(scope, document, positionAt).read(),
  }));
  const dealtWith = read.filter(({ crds, findings, unread }) => crds.length + findings.length + unread.length > 0);
  const editable = read.flatMap(({ index, document, variants }) => (variants ? [{ index, document, variants }] : []));

  return {
    crds: read.flatMap(({ crds, document }) =>
      crds.map((crd, index) => ({
        ...crd,
        isPrinted: (minor?: number) => isPrinted(document.crds[index] ?? document.crds[0], scope, clusterOf(minor)),
        printsLine: (line: number, minor?: number) =>
          isPrintedWithin(
            branchAt(offsetAt({ line, column: 1 }), template),
            (document.crds[index] ?? document.crds[0])?.guard,
            scope,
            clusterOf(minor),
          ),
      })),
    ),
    findings: [...read.flatMap(({ findings }) => findings), ...findOldApiUses(scope, documents, positionAt)],
    unread: read.flatMap(({ unread }) => unread),
    claimedLines: dealtWith.flatMap(({ document }) =>
      document.crds.flatMap(({ lines }) => lines.map(({ start }) => positionAt(start).line)),
    ),
    isFallback: (line) => isFallback(offsetAt({ line, column: 1 }), scope),
    documents: [],
    write: () => ({ text: writeTemplate(scope, editable), findings: [] }),
  };
}

function isPrinted(crd: CrdLines | undefined, scope: Scope, cluster: Cluster): boolean | undefined {
  if (branchesAround(crd?.guard).some(({ block }) => !isChoice(block))) return undefined;
  if (isPrintedByDefault(crd?.guard, scope, cluster)) return true;
  const facts = { cluster, values: scope.chart?.values };
  return isPossible((decide) => scope.evaluate({ ...facts, decide }).reaches(crd?.guard)) ? undefined : false;
}

/** Only the conditions between the two branches count. */
function isPrintedWithin(
  inner: Branch | undefined,
  outer: Branch | undefined,
  scope: Scope,
  cluster: Cluster,
): boolean | undefined {
  const between = difference(branchesAround(inner), branchesAround(outer));
  if (between.some(({ block }) => !isChoice(block))) return undefined;
  const facts = { cluster, values: scope.chart?.values };
  const canBe = (outcome: boolean): boolean =>
    isPossible((decide) => {
      const evaluation = scope.evaluate({ ...facts, decide });
      return between.every((branch) => evaluation.chosenIn(branch.block) === branch) === outcome;
    });
  return canBe(true) && canBe(false) ? undefined : canBe(true);
}

function findOldApiUses(
  scope: Scope,
  documents: readonly TemplateDocument[],
  positionAt: (offset: number) => Position,
): Finding[] {
  const lookups = oldLookups(scope).map((action) => ({
    action,
    cause:
      'looks up a CRD through v1beta1, which a current cluster does not serve; look it up through apiextensions.k8s.io/v1',
  }));
  const guards = otherLostBlocks(scope, documents).flatMap(({ actions }) =>
    actions.slice(0, 1).map((action) => ({
      action,
      cause:
        'holds on old clusters only, so a current one would silently not get what it guards; ask for apiextensions.k8s.io/v1, or remove the condition',
    })),
  );
  const hasCrds = documents.length > 0 || scope.chart?.hasCrds;
  const failures = (hasCrds ? failuresOnCurrentCluster(scope) : []).map((action) => ({
    action,
    cause: 'stops the chart on a current cluster, which then gets none of its CRDs; remove it',
  }));
  return [...lookups, ...guards, ...failures].map(({ action, cause }) =>
    finding('template-blocked', `${shown(action)} ${cause}`, positionAt(action.start)),
  );
}

/** Whether template actions, rather than a slip, are why the document at `offset` is no YAML. */
export function isTemplateAt(text: string, offset: number): boolean {
  try {
    const { actions } = parseTemplate(text, guessLanguage(text));
    const words = withFiller(text, actions).replaceAll(FILLER, 'x');
    const span = splitDocuments(words).findLast(({ start }) => start <= offset);
    const inside = actions.filter(({ start }) => span && start >= span.start && start < span.end);
    if (!span || inside.length === 0) return false;
    return (
      inside.some(({ line, block }) => line.kind === 'actions' || block) || readDocument(words, span) !== undefined
    );
  } catch (error) {
    if (error instanceof InputError) return error.code === 'limit-exceeded';
    throw error;
  }
}
