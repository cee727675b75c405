import { parseTar } from 'nanotar';
import { decodeLoosely } from '../files/encoding.js';
import type { Allowance } from '../report/allowance.js';
import { finding, forReport, type Finding } from '../report/finding.js';
import { findEmbeddedCrds } from './embedded/search.js';
import { ADVICE, describeUnsearched, gunzip, UnpackingBudget, unzip } from './leftovers/unpack.js';
import { classify } from './text-kind.js';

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
  const message = `this archive has a v1beta1 CRD in ${where}, which a current cluster rejects`;
  return forReport(
    [finding('embedded-crd', message, { severity: isChart ? 'warning' : 'error', advice: ADVICE })],
    allow,
  );
}

function unpack(path: string, bytes: Uint8Array): Map<string, Uint8Array> {
  if (/\.zip$/i.test(path)) return unzip(bytes, new UnpackingBudget());
  const data = /\.tar$/i.test(path) ? bytes : gunzip(bytes, new UnpackingBudget());
  if (!/\.(tar|tgz|tar\.gz)$/i.test(path)) return new Map([[path.replace(/^.*\/|\.gz$/gi, ''), data]]);
  return new Map(parseTar(new Uint8Array(data)).flatMap((member) => (member.data ? [[member.name, member.data]] : [])));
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
