import { finding, type Finding } from '../findings/finding.js';
import { objectAt, stringAt } from '../json.js';
import { betaFields, CRD_KIND, V1BETA1 } from '../kubernetes/crd.js';
import { InputError } from '../limits.js';
import { readDocument, type SourceDocument, type Span } from '../yaml/documents.js';
import { isPlaceholder, reviveMasked, type Masked } from './mask.js';
import { choosesApiVersion, findObstacle } from './structure.js';

/** Why a document is not edited, at an offset in the masked text. */
type LeftOut = Finding & { offset: number };

const CHOOSES = 'left alone, since the template chooses its API version';

/** One document of a template, if it may hold a CRD and can be edited. */
export function readTemplateDocument(
  masked: Masked,
  span: Span,
  v1InChart: readonly string[],
): SourceDocument | LeftOut | undefined {
  const text = masked.text.slice(span.start, span.end);
  if (!/\bkind["']?:\s*["']?CustomResourceDefinition|customResourceDefinitions:/.test(text)) return undefined;
  const beta = text.indexOf(V1BETA1);
  if (beta >= 0 && choosesApiVersion(masked, span, span.start + beta, v1InChart)) {
    const warning = `${CHOOSES}, but its spec has v1beta1 fields either way, which a current server refuses`;
    const skipped = onlyTheHeadAdapts(text)
      ? finding('template-skipped', warning, { severity: 'warning' })
      : finding('template-skipped', CHOOSES);
    return { ...skipped, offset: span.start + beta };
  }
  // A template that says v1 and cannot be read may well be right.
  const blocked = (offset: number, message: string): LeftOut | undefined =>
    beta < 0 ? undefined : { ...finding('template-blocked', message), offset };
  try {
    const document = readDocument(masked.text, span, reviveMasked);
    if (!document) return undefined;
    const { value } = document.root;
    if (stringAt(value, 'kind') === CRD_KIND && isPlaceholder(stringAt(value, 'apiVersion')))
      return withTemplatedApiVersion(masked, document);
    const obstacle = findObstacle(masked, document);
    return obstacle ? blocked(obstacle.offset, obstacle.message) : document;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (error.code === 'limit-exceeded') return { ...finding(error.code, error.message), offset: error.offset };
    return blocked(error.offset, `this is no YAML with its template actions taken out: ${error.message}`);
  }
}

function onlyTheHeadAdapts(text: string): boolean {
  const [head = '', spec = ''] = text.split(/^spec:/m);
  const hasActionLines = /^#tpl.*\r?\n +\S/m.test(spec);
  return /apiVersion.*\/v1(?!beta)/.test(head) && /^ {2}(version|validation):/m.test(spec) && !hasActionLines;
}

function withTemplatedApiVersion({ actions }: Masked, { start, root }: SourceDocument): LeftOut {
  const offset = start + root.start;
  const adapts = actions.some(
    (action) => action.role === 'open' && action.offset > offset && action.offset < start + root.end,
  );
  if (adapts || betaFields(objectAt(root.value)).length === 0)
    return { ...finding('template-skipped', CHOOSES), offset };
  const message =
    'a template gives the apiVersion, but the body is that of v1beta1; write the apiVersion out and run again';
  return { ...finding('template-blocked', message), offset };
}
