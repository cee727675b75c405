import { patchText } from '../../files/patch-text.js';
import { readText } from '../../files/read.js';
import { UnfinishedWrite, WriteError } from '../../files/work-files.js';
import { writeTogether, type Write } from '../../files/write.js';
import { finding, hasErrors, type Finding } from '../../report/finding.js';
import type { FileReport } from '../../report/results.js';
import type { Member, Unit } from '../../sources/migrate-file.js';
import type { Destination } from './destination.js';

/** What to put in a result beside its status and findings. */
export interface Extras {
  diff?: boolean;
  text?: boolean;
}

/** Writes all files of a unit or none, and gives the result of each. */
export async function deliver(unit: Unit, destination: Destination, extras: Extras): Promise<FileReport[]> {
  if (isBlocked(unit)) return blockedResults(unit);
  // The patches are made first, while the files still have their old content.
  const results = await Promise.all(unit.map((member) => resultOf(member, extras)));
  const owners = new Map<string, Member>();
  try {
    const writes: Write[] = [];
    for (const member of unit) {
      owners.set(member.file.real, member);
      const write = destination.writeFor(member);
      if (!write) continue;
      owners.set(write.target, member);
      writes.push(write);
    }
    await writeTogether(writes);
    return results;
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    const culprit = owners.get(error.target) ?? unit[0];
    if (error instanceof UnfinishedWrite) {
      const written = error.written.map((target) => owners.get(target)?.file.path ?? target);
      return unfinishedResults(results, written, culprit?.file.path, error.message);
    }
    return blockedResults(
      unit.map((member) =>
        member === culprit ? withFindings(member, [finding('write-failed', error.message)]) : member,
      ),
    );
  }
}

export function isBlocked(unit: Unit): boolean {
  return unit.some(({ outcome }) => hasErrors(outcome.findings));
}

export function withFindings({ file, outcome }: Member, findings: readonly Finding[]): Member {
  return { file, outcome: { ...outcome, findings: [...outcome.findings, ...findings] } };
}

function unfinishedResults(
  results: FileReport[],
  written: readonly string[],
  culprit: string | undefined,
  cause: string,
): FileReport[] {
  const done =
    written.length > 0 ? `${written.join(', ')} of its unit ${written.length > 1 ? 'were' : 'was'} written, and ` : '';
  const failure = finding('write-failed', `${cause}; ${done}the next run with --write finishes the rest`);
  const waiting = finding(
    'unit-blocked',
    `not written yet, since ${culprit} could not be; the next run with --write finishes it`,
  );
  return results.map((result) => {
    const isCulprit = result.path === culprit;
    if (!isCulprit && (result.status !== 'migrated' || written.includes(result.path))) return result;
    return { path: result.path, status: 'blocked', findings: [...result.findings, isCulprit ? failure : waiting] };
  });
}

function blockedResults(unit: Unit): FileReport[] {
  const culprit = unit.find(({ outcome }) => hasErrors(outcome.findings))?.file.path;
  const reason = finding('unit-blocked', `not written, since it goes together with ${culprit}, which is blocked`);
  return unit.flatMap(({ file: { path }, outcome: { findings, text, hash } }): FileReport[] => {
    if (hasErrors(findings)) return [{ path, status: 'blocked', findings }];
    if (text === undefined) return [{ path, status: 'unchanged', findings }];
    // A file that the migration would have created does not exist, so there is nothing to say of it.
    return hash === undefined ? [] : [{ path, status: 'blocked', findings: [...findings, reason] }];
  });
}

async function resultOf({ file, outcome }: Member, extras: Extras): Promise<FileReport> {
  const { findings, text, hash, encoding = 'utf-8', edits = [] } = outcome;
  const result: FileReport = { path: file.path, status: text === undefined ? 'unchanged' : 'migrated', findings };
  const original = (): string | undefined => {
    const source = hash === undefined ? undefined : readText(file);
    return source && 'text' in source ? source.text : undefined;
  };
  if (extras.text) {
    const whole = text ?? original() ?? '';
    // It is printed as UTF-8, where the mark of a UTF-16 file means nothing.
    result.text = encoding === 'utf-8' ? whole : whole.slice(1);
  }
  if (extras.diff && text !== undefined) {
    result.diff = patchText(file.path, original(), text);
  }
  if (text !== undefined && outcome.migratedCrds?.length) result.crds = outcome.migratedCrds.length;
  if (edits.length > 0) result.edits = edits;
  return result;
}
