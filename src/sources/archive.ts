import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { parseTar } from 'nanotar';
import { decodeLoosely } from '../files/encoding.js';
import type { Allowance } from '../findings/allowance.js';
import { finding, forReport, type Finding } from '../findings/finding.js';
import { LIMITS } from '../limits.js';
import { findEmbeddedCrds } from './embedded/search.js';
import { classify } from './text-kind.js';

const MOST_UNPACKED_BYTES = 4 * LIMITS.fileBytes;
const ADVICE = 'Unpack it, migrate the files, and pack it again. If it is only history, use `--exclude`.';

const DEEPEST = 3;

/** For all that one file holds. Past it, unpacking throws a RangeError. */
export class UnpackingBudget {
  left = MOST_UNPACKED_BYTES;

  spend(bytes: number): void {
    this.left -= bytes;
    if (this.left <= 0) throw new RangeError('too much to unpack');
  }
}

export function isArchive(path: string): boolean {
  return /\.(tar|tgz|gz|zip)$/i.test(path);
}

/** A backup with a v1beta1 CRD cannot be restored to a current cluster. Archives are never edited. */
export function checkArchive(path: string, bytes: Uint8Array, allow: readonly Allowance[]): Finding[] {
  let members: Map<string, Uint8Array>;
  try {
    members = unpack(path, bytes);
  } catch (error) {
    // What does not unpack is no archive, whatever its name, and so has no sign of a CRD.
    return error instanceof RangeError ? [describeUnsearched('this archive')] : [];
  }
  const [first, ...others] = [...members].filter(([name, data]) => isOldManifest(name, data)).map(([name]) => name);
  if (first === undefined) return [];

  // A repository of charts keeps its old releases on purpose.
  const isChart = [...members.keys()].some((name) => /^[^/]+\/Chart\.yaml$/.test(name));
  const where = others.length > 0 ? `${first} and ${others.length} more of its files` : first;
  const message = `this archive has a v1beta1 CRD in ${where}, which a current cluster refuses`;
  return forReport(
    [finding('embedded-crd', message, { severity: isChart ? 'warning' : 'error', advice: ADVICE })],
    allow,
  );
}

export function describeUnsearched(what: string): Finding {
  const message = `${what} is too large to be searched for v1beta1 CRDs`;
  return finding('embedded-crd', message, { severity: 'warning', advice: ADVICE });
}

function unpack(path: string, bytes: Uint8Array): Map<string, Uint8Array> {
  if (/\.zip$/i.test(path)) return unzip(bytes, new UnpackingBudget());
  const data = /\.tar$/i.test(path) ? bytes : gunzip(bytes, new UnpackingBudget());
  if (!/\.(tar|tgz|tar\.gz)$/i.test(path)) return new Map([[path.replace(/^.*\/|\.gz$/gi, ''), data]]);
  return new Map(parseTar(new Uint8Array(data)).flatMap((member) => (member.data ? [[member.name, member.data]] : [])));
}

function gunzip(bytes: Uint8Array, budget: UnpackingBudget): Uint8Array {
  const data = gunzipSync(bytes, { maxOutputLength: budget.left });
  budget.spend(data.length);
  return data;
}

function unzip(bytes: Uint8Array, budget: UnpackingBudget): Map<string, Uint8Array> {
  const filter = ({ originalSize }: { originalSize: number }): boolean => {
    budget.spend(originalSize);
    return true;
  };
  return new Map(Object.entries(unzipSync(bytes, { filter })));
}

function isOldManifest(name: string, data: Uint8Array): boolean {
  const text = decodeLoosely(data);
  const { kind, mayHoldCrd } = classify(text, {
    name: name.replace(/^.*\//, ''),
    isNamed: false,
    isChartTemplate: false,
  });
  return (
    kind === 'manifest' && mayHoldCrd && findEmbeddedCrds(text, false, () => true).some(({ isV1beta1 }) => isV1beta1)
  );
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
