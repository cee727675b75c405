import { InputError } from '../../../errors.js';
import { listAt, objectAt, type Json } from '../../../json.js';
import { LIMITS, overLimit } from '../../../limits.js';
import { OWN_VALUES } from '../../../migrate/variants.js';
import type { Position } from '../../../positions.js';
import { offsetOf, readDocument, type SourceDocument } from '../../../yaml/documents.js';
import { CrdDocument } from '../../manifest/crd-document.js';
import { choicesToTry, decideBy, type Choices, type Question } from '../../template/choices.js';
import { CURRENT_CLUSTER, type Cluster } from '../../template/cluster.js';
import { nameOf, type Evaluation, type Facts } from '../../template/evaluation.js';
import type { MappedText } from '../../template/mapped-text.js';
import { keyBefore, needsTwoValues } from '../../template/stand-ins.js';
import type { Action } from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import { isInBody, type TemplateDocument } from './crd-documents.js';
import { blocksToDecide, render } from './render.js';

/** One document of a template, as one choice of its branches prints it. */
export interface RenderedVariant {
  choices: Choices;
  facts: Facts;
  evaluation: Evaluation;
  yaml: MappedText;
  parsed: SourceDocument | undefined;
  document: CrdDocument;
  computed: Action | undefined;
}

/**
 * Renders a document for each choice of its branches, and once with the chart's own values. With no `cluster`, what
 * the template asks of the cluster is one more thing to choose. Throws an InputError where a result is no YAML.
 */
export function renderVariants(
  scope: Scope,
  document: TemplateDocument,
  cluster: Cluster | undefined,
  positionAt: (offset: number) => Position,
): RenderedVariant[] {
  if (document.shapingBlocks.length > LIMITS.templateBlocks) {
    throw overLimit('too many template blocks in one CRD', LIMITS.templateBlocks, document.start);
  }
  const variants = choicesToTry(questionsOf(scope, document, cluster)).map((choices) =>
    renderVariant(
      scope,
      document,
      { cluster, decide: decideBy(choices) },
      new Map([...choices, [OWN_VALUES, false]]),
      positionAt,
    ),
  );
  if (scope.chart) {
    const facts = { cluster: CURRENT_CLUSTER, values: scope.chart.values, decide: () => true };
    const own = renderVariant(scope, document, facts, new Map([[OWN_VALUES, true]]), positionAt);
    if (variants.length > 1 || own.yaml.text !== variants[0]?.yaml.text) variants.push(own);
  }
  if (variants.length === 1) return variants.map((variant) => ({ ...variant, choices: new Map() }));

  // Conditions that look independent may exclude each other, such as two that each make a version the stored one.
  const possible = variants.filter(({ document: { crds } }) =>
    crds.every(({ json }) => hasOneStoredVersion(json.spec)),
  );
  return possible.length > 0 ? possible : variants;
}

function hasOneStoredVersion(spec: Json | undefined): boolean {
  const versions = listAt(spec, 'versions');
  if (versions.length === 0) return Boolean(objectAt(spec).version);
  return versions.filter((version) => objectAt(version).storage === true).length === 1;
}

/** One for each block and each value in the body, asked only where it is printed. */
function questionsOf(scope: Scope, document: TemplateDocument, cluster: Cluster | undefined): Question[] {
  const blocks = blocksToDecide(document);
  const isPrinted = (evaluation: Evaluation, branch: Action['branch']): boolean =>
    !branch ||
    !blocks.includes(branch.block) ||
    (isPrinted(evaluation, branch.block.parent) && evaluation.chosenIn(branch.block) === branch);

  const ofBlocks = blocks.map((block): Question => (decide) => {
    const evaluation = scope.evaluate({ cluster, decide });
    return isPrinted(evaluation, block.parent) ? evaluation.chosenIn(block) : undefined;
  });
  const outputs = document.actions.filter((action) => action.role === 'output' && isInBody(action, document));
  const ofValues = outputs.map((action): Question => (decide) => {
    const evaluation = scope.evaluate({ cluster, decide });
    if (!isPrinted(evaluation, action.branch)) return undefined;
    const value = evaluation.valueOf(action);
    return needsTwoValues(keyBefore(action)) ? `${nameOf(value)} ${evaluation.isTrue(value)}` : nameOf(value);
  });
  return [...ofBlocks, ...ofValues];
}

export function renderVariant(
  scope: Scope,
  template: TemplateDocument,
  facts: Facts,
  choices: Choices,
  positionAt: (offset: number) => Position,
): RenderedVariant {
  const evaluation = scope.evaluate(facts);
  const { yaml, computed } = render(scope.template, template, evaluation);
  let parsed: SourceDocument | undefined;
  try {
    parsed = readDocument(yaml.text, { start: 0, end: yaml.text.length });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // With a part missing, the rest need not be YAML.
    if (!computed) throw new InputError(error.message, yaml.toOriginal(error.offset), error.code);
  }
  const document = new CrdDocument(
    parsed?.root.value ?? null,
    (path) => parsed && positionAt(yaml.toOriginal(offsetOf(parsed, path))),
  );
  return { choices, facts, evaluation, yaml, parsed, document, computed };
}
