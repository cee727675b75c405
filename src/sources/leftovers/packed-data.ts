import { finding, type Finding } from '../../report/finding.js';
import type { Lines } from './lines.js';
import { describeUnsearched, holdsOldCrd, UnpackingBudget } from './unpack.js';

// Generators such as go-bindata, statik, vfsgen and packr put files into source code as compressed or encoded data.

interface Form {
  /** Where such data starts. */
  start: RegExp;
  /** One piece of it, in the first group, and what joins that to the next. */
  piece: RegExp;
  decode: (pieces: string) => Buffer;
}

const ESCAPE = /\\(?:x([\da-f]{2})|([0-7]{1,3})|u([\da-f]{4})|U([\da-f]{8})|\r?\n|(.))/gi;
const CONTROLS: Record<string, string> = { a: '\u0007', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Escapes and numbers are taken only where they start like gzip or zip. */
const FORMS: Form[] = [
  {
    start: /["'](?=\\x1f\\x8b|\\037\\213|PK\\(?:x|0)03\\(?:x|0)04|\\x50\\x4b\\x03\\x04)/gi,
    piece: /("[^"\\]*(?:\\[^][^"\\]*)*"|'[^'\\]*(?:\\[^][^'\\]*)*')[\s+\\]*b?/y,
    decode: unescape,
  },
  {
    start: /\b(?:0x1f,\s*0x8b|31,\s*139,\s*8\b|0x50,\s*0x4b,\s*0x0?3|80,\s*75,\s*3,\s*4\b)/gi,
    piece: /((?:0x[\da-f]{1,2}|\d{1,3})\b,?)\s*/iy,
    decode: (numbers) => Buffer.from(numbers.split(',').map(Number)),
  },
  {
    start: /(?<![\w+/=])[A-Za-z\d+/]{60}/g,
    piece: /([A-Za-z\d+/]+={0,2})(?:(?<!=)(?:\\[rn]|["'`][\s+,\\]*["'`]|\r?\n[ \t]*)+)?/y,
    decode: (text) => Buffer.from(text, 'base64'),
  },
];

const ANY_START = new RegExp(FORMS.map(({ start }) => start.source).join('|'), 'i');
const MESSAGE = 'this data still holds a v1beta1 CRD, compressed or encoded, and must be generated again';
const ADVICE = 'Migrate the files that it is made from, and run its generator again.';

export function mayHavePackedData(text: string): boolean {
  return ANY_START.test(text);
}

/** The first that holds a v1beta1 CRD, since one run of the generator fixes them all. */
export function findPackedCrds({ text, positionAt }: Lines): Finding[] {
  const budget = new UnpackingBudget();
  for (const { offset, data } of dataIn(text)) {
    try {
      if (holdsOldCrd(data, budget))
        return [finding('embedded-crd', MESSAGE, { ...positionAt(offset), advice: ADVICE })];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return [{ ...describeUnsearched('this data'), ...positionAt(offset) }];
    }
  }
  return [];
}

function* dataIn(text: string): Iterable<{ offset: number; data: Buffer }> {
  for (const { start, piece, decode } of FORMS) {
    let end = 0;
    for (const { index: offset } of text.matchAll(start)) {
      if (offset < end) continue;
      const pieces: string[] = [];
      piece.lastIndex = offset;
      for (let found = piece.exec(text); found; found = piece.exec(text)) {
        pieces.push(/^["']/.test(found[0]) ? (found[1] ?? '').slice(1, -1) : (found[1] ?? ''));
        end = piece.lastIndex;
      }
      yield { offset, data: decode(pieces.join('')) };
    }
  }
}

/** A character that is not given as a byte stands for its UTF-8. */
function unescape(literal: string): Buffer {
  const asBytes = (characters: string): string => Buffer.from(characters).toString('latin1');
  const bytes = asBytes(literal).replaceAll(
    ESCAPE,
    (_escape, hex?: string, octal?: string, short?: string, long?: string, letter = '') => {
      if (hex ?? octal) return String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal ?? '', 8));
      const point = short ?? long;
      return point
        ? asBytes(String.fromCodePoint(Math.min(Number.parseInt(point, 16), 0x10ffff)))
        : (CONTROLS[letter as string] ?? (letter as string));
    },
  );
  return Buffer.from(bytes, 'latin1');
}
