import type { Position } from '../../positions.js';
import { finding, type Finding } from '../../report/finding.js';
import { findEmbeddedCrds } from '../embedded/search.js';
import type { TextKind } from './leftovers-context.js';
import { Lines } from './lines.js';

export interface UnclaimedCrd {
  position: Position;
  isV1beta1: boolean;
  isType: boolean;
}

const BY_HAND = 'Give its YAML to `crd-migrate -`, and carry the result over.';
const FORMS = {
  prose: {
    message: 'this documentation shows a v1beta1 CRD, and documentation is never edited',
    advice: BY_HAND,
  },
  type: {
    message: 'this code builds a CRD from the v1beta1 type, which a current cluster rejects',
    advice:
      'Print the object as YAML, migrate that with `crd-migrate -`, and build the v1 type with the same fields, or embed the YAML.',
  },
  code: {
    message: 'this v1beta1 CRD is an object of this language, or text that is computed, and cannot be edited safely',
    advice:
      'Give what it evaluates to, as from `jsonnet`, `cue export` or `yamlencode` in `terraform console`, to `crd-migrate -`, and carry the changes over. `crd-migrate verify` compares the outputs.',
  },
  manifest: {
    message: 'this v1beta1 CRD is part of another object, in a place where it may not be meant for a cluster',
    advice: BY_HAND,
  },
};

/** The CRDs in a text that its source does not yield. */
export function unclaimedCrds(text: string, kind: TextKind, claimedLines: readonly number[]): UnclaimedCrd[] {
  const lines = new Lines(text);
  const claimed = new Set(claimedLines);
  const isUnclaimed = (offset: number): boolean =>
    !claimed.has(lines.positionAt(offset).line) && !lines.isComment(offset);
  const found = findEmbeddedCrds(text, kind === 'code' || kind === 'changelog', isUnclaimed);
  return found.map(({ offset, isV1beta1, isType = false }) => ({
    position: lines.positionAt(offset),
    isV1beta1,
    isType,
  }));
}

export function describeUnclaimed({ position, isType }: UnclaimedCrd, kind: TextKind): Finding {
  const { message, advice } = isType ? FORMS.type : FORMS[kind === 'prose' || kind === 'manifest' ? kind : 'code'];
  return finding('embedded-crd', message, { ...position, advice, severity: kind === 'prose' ? 'warning' : 'error' });
}
