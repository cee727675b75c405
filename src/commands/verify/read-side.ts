import type { Installation } from '../../load/changes/installation.js';
import type { SideFile } from '../../load/changes/side-files.js';
import type { SourceCrd } from '../../migrate/source.js';
import type { Allowance } from '../../report/allowance.js';
import { explanationOf } from '../../report/codes.js';
import { forReport, hasErrors, type Finding } from '../../report/finding.js';
import { changeOfContent } from '../../report/not-compared.js';
import { nameOfCrd } from './compare-crds.js';

/** One side of a file, as far as no build answers for it. */
export interface FileSide {
  /** All that it holds, and those that have to be compared as they are written. */
  all: SourceCrd[];
  unbuilt: SourceCrd[];
  unread: Finding[];
  /** Whether a part that was not read may hold more CRDs. */
  isIncomplete: boolean;
  /** Whether it is a changed patch that no build applies. */
  isLoosePatch: boolean;
  isRenderedByHelm: boolean;
}

export interface SideContext {
  side: 0 | 1;
  /** Whether the other side has the same content. */
  isUnchanged: boolean;
  installations: readonly Installation[];
  allow: readonly Allowance[];
}

const ABSENT: FileSide = {
  all: [],
  unbuilt: [],
  unread: [],
  isIncomplete: false,
  isLoosePatch: false,
  isRenderedByHelm: false,
};

export function readSide(
  file: SideFile | undefined,
  { side, isUnchanged, installations, allow }: SideContext,
): FileSide {
  if (!file) return ABSENT;
  const content = file.read();
  const { place = '' } = file;
  const builders = installations.filter(({ covered }) => covered[side].has(place));
  const isBuilt = (crd: SourceCrd): boolean =>
    !crd.isEmbedded && builders.some(({ covered }) => covered[side].get(place)?.has(nameOfCrd(crd)));

  // What cannot be compared has not changed, if the file has not. A file that cannot be read at all still fails.
  const isRenderedByHelm = builders.some(({ addsToFiles }) => addsToFiles);
  const isExcused = isUnchanged || isRenderedByHelm;
  const change = changeOfContent(file.path, file.fingerprint ?? '');
  const unread = content.unread
    .filter(({ code }) => !isExcused || explanationOf(code)?.isFailure)
    .map((each) => ({ change, ...each }));
  return {
    all: content.crds,
    unbuilt: content.crds.filter((crd) => !isBuilt(crd)),
    unread,
    isIncomplete: (!isUnchanged && isExcused && content.unread.length > 0) || hasErrors(forReport(unread, allow)),
    isLoosePatch: content.hasPatch && !isUnchanged && builders.length === 0,
    isRenderedByHelm,
  };
}
