import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { LIMITS } from '../../limits.js';
import { finding, type Finding } from '../../report/finding.js';
import { findEmbeddedCrds } from '../embedded/search.js';

const MOST_UNPACKED_BYTES = 4 * LIMITS.packedBytes;
export const ADVICE = 'Unpack it, migrate the files, and pack it again. If it is only history, use `--exclude`.';

const DEEPEST = 3;

/** For all that one file holds. Past it, unpacking throws a RangeError. */
export class UnpackingBudget {
  left = MOST_UNPACKED_BYTES;

  spend(bytes: number): void {
    this.left -= bytes;
    if (this.left <= 0) throw new RangeError('too much to unpack');
  }
}

export function describeUnsearched(what: string): Finding {
  const message = `${what} is too large to be searched for v1beta1 CRDs`;
  return finding('embedded-crd', message, { severity: 'warning', advice: ADVICE });
}

export function gunzip(bytes: Uint8Array, budget: UnpackingBudget): Uint8Array {
  const data = gunzipSync(bytes, { maxOutputLength: budget.left });
  budget.spend(data.length);
  return data;
}

export function unzip(bytes: Uint8Array, budget: UnpackingBudget): Map<string, Uint8Array> {
  const filter = ({ originalSize }: { originalSize: number }): boolean => {
    budget.spend(originalSize);
    return true;
  };
  return new Map(Object.entries(unzipSync(bytes, { filter })));
}

/** For data without a name: gzip, zip or neither. A tar file has its texts in the open. */
export function holdsOldCrd(data: Uint8Array, budget: UnpackingBudget, depth = 0): boolean {
  const text = Buffer.from(data.buffer, data.byteOffset, data.length).toString('latin1');
  const isGzip = data[0] === 0x1f && data[1] === 0x8b;
  if (!isGzip && !text.startsWith('PK'))
    return findEmbeddedCrds(text, false, () => true).some(({ isV1beta1 }) => isV1beta1);
  try {
    const members = isGzip ? [gunzip(data, budget)] : [...unzip(data, budget).values()];
    return depth < DEEPEST && members.some((member) => holdsOldCrd(member, budget, depth + 1));
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return false;
  }
}
