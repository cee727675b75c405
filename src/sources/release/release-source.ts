import { InputError } from '../../errors.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import { isServedToday } from '../../kubernetes/removed-apis.js';
import type { Source } from '../../migrate/source.js';
import { finding, type Finding } from '../../report/finding.js';
import { readDocument, readDocuments, splitDocuments, type SourceDocument, type Span } from '../../yaml/documents.js';
import type { EmbeddedText } from '../embedded/embedded-text.js';
import { nest } from '../embedded/nest.js';
import { manifestSource } from '../manifest/manifest-source.js';
import { findStoredReleases } from './stored-release.js';

/** Adds to the source of a Secret or ConfigMap the CRDs in the manifest of the Helm release that it stores. */
export function withStoredReleases(text: string, host: Source, documents: readonly SourceDocument[]): Source {
  const parts = findStoredReleases(documents).map((release) => ({ text: release, source: openRelease(release) }));
  return nest(text, host, parts, (written) => findStoredReleases(readDocuments(written)));
}

/** The other objects are not parsed, and are no samples: they hold the release's values, which no finding may show. */
function openRelease({ content: manifest, start }: EmbeddedText): Source {
  const spans = splitDocuments(manifest);
  const withCrds = spans.filter((span) => manifest.slice(span.start, span.end).includes(CRD_KIND));
  const source = manifestSource(
    manifest,
    withCrds.flatMap((span) => readInRelease(manifest, span, start) ?? []),
  );
  const removed = new Set(spans.flatMap((span) => removedApiIn(manifest.slice(span.start, span.end)) ?? []));
  return { ...source, samples: [], findings: Array.from(removed, describeRemovedApi) };
}

function readInRelease(manifest: string, span: Span, offsetInHost: number): SourceDocument | undefined {
  try {
    return readDocument(manifest, span);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError("a CRD in this Helm release's manifest cannot be read as YAML", offsetInHost, error.code);
  }
}

function removedApiIn(document: string): string | undefined {
  const valueOf = (key: string): string => new RegExp(`^"?${key}"?: *["']?([\\w./-]+)`, 'm').exec(document)?.[1] ?? '';
  const [apiVersion, kind] = [valueOf('apiVersion'), valueOf('kind')];
  return isServedToday(apiVersion, kind) ? undefined : `${kind} in ${apiVersion}`;
}

function describeRemovedApi(api: string): Finding {
  const message = `this release also has ${api}, which a current cluster does not serve, so Helm still fails on it; fix that with helm-mapkubeapis`;
  return finding('removed-api', message, { advice: 'See https://github.com/helm/helm-mapkubeapis.' });
}
