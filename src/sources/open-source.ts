import { InputError } from '../errors.js';
import { checkText } from '../limits.js';
import { sourceWithNoCrds, type Source } from '../migrate/source.js';
import { positionFinder } from '../positions.js';
import { explanationOf } from '../report/codes.js';
import { describeFailure } from '../report/failure.js';
import { finding } from '../report/finding.js';
import { readDocuments } from '../yaml/documents.js';
import { withEmbeddedCrds } from './embedded/embedded-source.js';
import { checkKubeVersion } from './helm/read/refusals.js';
import { isTemplateAt, templateSource } from './helm/template-source.js';
import { manifestSource } from './manifest/manifest-source.js';
import { withStoredReleases } from './release/release-source.js';
import { STORED_RELEASE } from './release/stored-release.js';
import { looksTemplated } from './template/lexer.js';
import { hasSignOfCrd, namesCrdApi, type TextContext } from './text-kind.js';

/** To YAML these are comments, but ytt runs them, and they decide what the lines around them mean. */
const YTT_CODE = /(?:^[ \t]*|[:-][ \t]+)#@[ a-z]/m;

/** Which of the CRDs inside strings a source is to yield for editing. */
export type EmbeddedCrds = 'none' | 'old' | 'all';

/** Chooses the kind of source for a text. One that cannot be read says so in its findings. */
export function openSource(text: string, context: TextContext, embedded: EmbeddedCrds = 'all'): Source {
  if (!context.mayHoldCrd) return sourceWithNoCrds(text);
  const { hostLanguage } = context;
  const host = hostLanguage ? sourceWithNoCrds(text) : openYaml(text, context);
  const isUnreadable = host.findings.some(({ code }) => explanationOf(code)?.isFailure);
  if (embedded === 'none' || isUnreadable) return host;
  return withEmbeddedCrds(text, host, {
    hostLanguage,
    language: looksTemplated(text) ? context.language : undefined,
    includesV1: embedded === 'all',
    open: (content, language) => openYaml(content, { kind: 'manifest', mayHoldCrd: true, language }),
  });
}

function openYaml(text: string, context: TextContext): Source {
  if (context.isChartFile) return sourceWithNoCrds(text, checkKubeVersion(text), []);
  try {
    const isTemplate = context.language && looksTemplated(text);
    if (isTemplate || !context.skipsOtherObjects) checkText(text);
    if (isTemplate) return templateSource(text, context.language, context.chart);
    return openYttFile(text) ?? openManifest(text, context);
  } catch (error) {
    const position = positionFinder(text)(error instanceof InputError ? error.offset : 0);
    return claimingAll(text, sourceWithNoCrds(text, [describeFailure(error, position)]));
  }
}

function openManifest(text: string, { dialect, skipsOtherObjects, isInChartCrds }: TextContext): Source {
  try {
    const documents = readDocuments(text, dialect, skipsOtherObjects ? mayBeCrd : undefined);
    const source = manifestSource(text, documents);
    return STORED_RELEASE.test(text) ? withStoredReleases(text, source, documents) : source;
  } catch (error) {
    // A pipe has no name to say that it is a template.
    if (error instanceof InputError && error.code === 'unreadable' && isTemplateAt(text, error.offset))
      return isInChartCrds ? unrenderedSource(text, error.offset) : templateSource(text);
    throw error;
  }
}

function unrenderedSource(text: string, offset: number): Source {
  const position = positionFinder(text)(offset);
  const message = 'the chart does not install: this is a template, and Helm does not render the files in crds/';
  const details = { ...position, advice: 'Write the CRD as plain YAML, or move the file to templates/.' };
  return claimingAll(
    text,
    sourceWithNoCrds(
      text,
      [finding('template-blocked', message, details)],
      [finding('not-compared', message, details)],
    ),
  );
}

function mayBeCrd(document: string): boolean {
  return namesCrdApi(document) || document.includes('CustomResourceDefinition') || hasSignOfCrd(document);
}

function openYttFile(text: string): Source | undefined {
  const code = text.includes('#@') ? YTT_CODE.exec(text) : undefined;
  if (!code || !text.includes('CustomResourceDefinition')) return undefined;
  const position = positionFinder(text)(code.index);
  const cause = 'this line is ytt code, not a comment';
  const blocked = finding(
    'template-blocked',
    `${cause}; migrate the output of ytt, and carry the changes over`,
    position,
  );
  const findings = text.includes('apiextensions.k8s.io/v1beta1') ? [blocked] : [];
  return claimingAll(
    text,
    sourceWithNoCrds(text, findings, [finding('not-compared', `${cause}; compare the output of ytt`, position)]),
  );
}

/** The text has its finding, so the CRDs in it need not be reported again as embedded. */
function claimingAll(text: string, source: Source): Source {
  const positionAt = positionFinder(text);
  return {
    ...source,
    claimedLines: Array.from(text.matchAll(/api_?version/gi), ({ index }) => positionAt(index).line),
  };
}
