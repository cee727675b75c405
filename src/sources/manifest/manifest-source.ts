import type { Json } from '../../json.js';
import { readList } from '../../kubernetes/lists.js';
import type { Source } from '../../migrate/source.js';
import { positionFinder } from '../../positions.js';
import { finding, type Finding } from '../../report/finding.js';
import { afterEndMarker, offsetOf, replaceDocuments, type SourceDocument } from '../../yaml/documents.js';
import { shadowedEntries } from '../../yaml/tree.js';
import { BOUNDS_COMMENTS } from './comments.js';
import { CrdDocument } from './crd-document.js';
import { describeIncomplete } from './objects.js';
import { samplesIn } from './samples.js';

/** Plain YAML or JSON, whose documents have been read. */
export function manifestSource(text: string, documents: readonly SourceDocument[]): Source {
  const positionAt = positionFinder(text);
  const parts = documents.map((source) => ({
    source,
    document: new CrdDocument(source.root.value, (path) => positionAt(offsetOf(source, path))),
  }));
  const variants = parts.flatMap(({ document }) => document.crds);

  const describeDuplicates = ({ root, start }: SourceDocument): Finding[] =>
    shadowedEntries(root).map((entry) => {
      const message = `removed this "${entry.key}", which a later one overrides; check that the later one is right`;
      return finding('duplicate-key', message, positionAt(start + entry.start));
    });

  const dropped = new Set(afterEndMarker(text, documents));
  const droppedCrds = parts.filter(({ source, document }) => dropped.has(source) && document.crds.length > 0);
  const positionsOfDropped = droppedCrds.map(({ source }) => positionAt(offsetOf(source, [])));
  const cause = 'kubectl drops this CRD, since it follows ... with no --- between';
  const incomplete = documents.flatMap((document) =>
    describeIncomplete(document.root.value, (path) => positionAt(offsetOf(document, path))),
  );

  return {
    crds: variants.map((variant) => ({ variants: [variant] })),
    findings: [...positionsOfDropped.map((position) => finding('ignored-document', cause, position)), ...incomplete],
    unread: [
      ...positionsOfDropped.map((position) => finding('not-compared', `${cause}; add that line`, position)),
      ...incomplete,
    ],
    claimedLines: variants.flatMap((variant) => variant.positionOf(['apiVersion'])?.line ?? []),
    documents: documents.map(({ root }) => root.value),
    samples: documents.flatMap((document) =>
      readList(document.root.value).items.flatMap(({ object, at }) =>
        samplesIn(object, `line ${positionAt(offsetOf(document, at)).line}`),
      ),
    ),
    write() {
      const replacements: [SourceDocument, string][] = [];
      for (const { source, document } of parts) {
        document.finishEdits();
        if (!document.edited.isChanged) continue;
        const printed = document.edited.print(source, { comments: BOUNDS_COMMENTS });
        document.readBack = printed.value;
        replacements.push([source, printed.text]);
      }
      return {
        text: replaceDocuments(text, replacements),
        findings: replacements.flatMap(([source]) => describeDuplicates(source)),
      };
    },
  };
}

/** A value that the caller has parsed. It has no lines, and its text is JSON. */
export function objectSource(value: Json): Source {
  const document = new CrdDocument(value, () => undefined);
  return {
    crds: document.crds.map((variant) => ({ variants: [variant] })),
    findings: [],
    unread: describeIncomplete(value, () => undefined),
    claimedLines: [],
    documents: [value],
    write() {
      document.finishEdits();
      document.readBack = document.edited.value;
      return { text: JSON.stringify(document.edited.value), findings: [] };
    },
  };
}
