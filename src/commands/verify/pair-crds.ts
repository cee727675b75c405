import { dirname } from 'node:path';
import groupBy from 'lodash/groupBy.js';
import maxBy from 'lodash/maxBy.js';
import { likeness } from '../../files/paths.js';
import { stringAt } from '../../json.js';
import type { Installation } from '../../load/changes/installation.js';
import type { SideFile, Sides } from '../../load/changes/side-files.js';
import type { SourceCrd } from '../../migrate/source.js';
import type { Allowance } from '../../report/allowance.js';
import { finding, type Finding } from '../../report/finding.js';
import { nameOfCrd } from './compare-crds.js';
import { readSide } from './read-side.js';

// Decides which CRD of the second side takes the place of which CRD of the first. It compares nothing.

/** A CRD in a file, or in what a project installs. */
export interface Copy {
  crd: SourceCrd;
  name: string;
  holder: Pick<SideFile, 'key' | 'path'>;
  /** Set where its whole project is new or gone. */
  isOfLoneProject?: boolean;
}

/** A chart's templates are compared as files, for all their branches, and again as Helm renders them. */
export type Origin = 'file' | 'kustomization' | 'chart';

export type Pairing =
  | { kind: 'paired'; before: Copy; after: Copy; origin: Origin }
  /** An overlay is a new project that builds a CRD which was there before. */
  | { kind: 'added'; after: Copy; origin: Origin; isOverlay?: boolean }
  | { kind: 'missing'; before: Copy; cause: string; origin: Origin; isOneCopy?: boolean }
  /** All CRDs of a file or a project, whether or not they are paired, and what else there is to say of it. */
  | { kind: 'seen'; path: string; side: 0 | 1; crds: readonly SourceCrd[]; findings?: readonly Finding[] };

/** The CRDs that their own file or project has on one side only. */
interface Unpaired {
  gone: Copy[];
  added: Copy[];
  /** The names of all CRDs on the second side. */
  names: Set<string>;
}

const PATCH = 'this kustomize patch for a CRD changed, and no kustomization that could be built applies it';

/** File by file first, so that only the CRDs that moved are held in memory. */
export function* pairCrds(sides: Sides, allow: readonly Allowance[]): Iterable<Pairing> {
  const { installations = [] } = sides;
  const unpaired: Unpaired = { gone: [], added: [], names: new Set() };
  const oldFiles = new Map(sides.before.map((file) => [file.key, file]));
  const newFiles = new Map(sides.after.map((file) => [file.key, file]));
  for (const key of new Set([...newFiles.keys(), ...oldFiles.keys()]))
    yield* pairInFile(oldFiles.get(key), newFiles.get(key), sides, allow, unpaired);
  for (const installation of installations)
    if (!installation.addsToFiles) yield* pairInKustomization(installation, unpaired);
  yield* pairMoved(sides, unpaired);
  for (const installation of installations) if (installation.addsToFiles) yield* pairInChart(installation);
}

function* pairInFile(
  before: SideFile | undefined,
  after: SideFile | undefined,
  { installations = [], pairsAnyName }: Sides,
  allow: readonly Allowance[],
  unpaired: Unpaired,
): Iterable<Pairing> {
  const isUnchanged = before?.fingerprint !== undefined && before.fingerprint === after?.fingerprint;
  const was = readSide(before, { side: 0, isUnchanged, installations, allow });
  const is = readSide(after, { side: 1, isUnchanged, installations, allow });
  const ofPatch = (isLoose: boolean): Finding[] => (isLoose ? [finding('patch-not-verified', PATCH)] : []);
  if (before)
    yield {
      kind: 'seen',
      path: before.path,
      side: 0,
      crds: was.all,
      findings: [...was.unread, ...ofPatch(was.isLoosePatch && !is.isLoosePatch)],
    };
  if (after)
    yield {
      kind: 'seen',
      path: after.path,
      side: 1,
      crds: is.all,
      findings: [...is.unread, ...ofPatch(is.isLoosePatch)],
    };
  for (const crd of is.all) unpaired.names.add(nameOfCrd(crd));

  // What other values make of the same template, Helm has shown.
  if (!isUnchanged && before?.template === after?.template && was.isRenderedByHelm && is.isRenderedByHelm) return;

  const [olds, news] = [before ? copiesOf(before, was.unbuilt) : [], after ? copiesOf(after, is.unbuilt) : []];
  const [[onlyOld], [onlyNew]] = [olds, news];
  if (pairsAnyName && onlyOld && onlyNew && olds.length === 1 && news.length === 1) {
    yield { kind: 'paired', before: onlyOld, after: onlyNew, origin: 'file' };
    return;
  }
  const { pairs, gone, added } = pairByName(olds, news, 'file');
  yield* pairs;
  // A CRD that seems to be missing may be in the part that could not be read, which has its own error.
  if (!is.isIncomplete) unpaired.gone.push(...gone);
  if (!was.isIncomplete) unpaired.added.push(...added);
}

function* pairInKustomization({ path, crds }: Installation, unpaired: Unpaired): Iterable<Pairing> {
  const isOfLoneProject = crds.includes(undefined);
  const [was = [], is = []] = crds;
  const copies = (some: readonly SourceCrd[]): Copy[] =>
    copiesOf({ key: path, path }, some).map((copy) => ({ ...copy, isOfLoneProject }));
  yield { kind: 'seen', path, side: 0, crds: was };
  yield { kind: 'seen', path, side: 1, crds: is };
  for (const crd of is) unpaired.names.add(nameOfCrd(crd));

  const { pairs, gone, added } = pairByName(copies(was), copies(is), 'kustomization');
  yield* pairs;
  unpaired.added.push(...added);
  // A CRD that a project stops installing is lost to its users, wherever else it may now be.
  if (isOfLoneProject) unpaired.gone.push(...gone);
  else
    for (const before of gone)
      yield { kind: 'missing', before, cause: `${path} no longer holds it`, origin: 'kustomization' };
}

/** What a chart no longer installs is among its findings, since only it knows the consequence. */
function* pairInChart({ path, crds: [was = [], is = []] }: Installation): Iterable<Pairing> {
  const holder = { key: path, path };
  const { pairs, added } = pairByName(copiesOf(holder, was), copiesOf(holder, is), 'chart');
  yield { kind: 'seen', path, side: 0, crds: was };
  yield* pairs;
  for (const after of added) yield { kind: 'added', after, origin: 'chart' };
}

function* pairMoved(sides: Sides, { gone, added, names }: Unpaired): Iterable<Pairing> {
  const isStillDefined = (copy: Copy): boolean =>
    names.has(copy.name) || copiesIn(unchangedFiles(sides, [copy]), [copy]).length > 0;
  const paired = new Set<Copy>();
  for (const before of gone) {
    const after = nearest(before, added);
    if (after) paired.add(after);
    if (after) yield { kind: 'paired', before, after, origin: 'file' };
    else if (!isStillDefined(before))
      yield { kind: 'missing', before, cause: 'no file has it any more', origin: 'file' };
    else if (!before.isOfLoneProject)
      yield {
        kind: 'missing',
        before,
        cause: 'this copy is gone, though another stays',
        origin: 'file',
        isOneCopy: true,
      };
  }

  const others = added.filter((copy) => !paired.has(copy));
  if (others.length === 0) return;
  const moved = [...gone, ...copiesIn(sides.goneElsewhere?.() ?? [], others)];
  const earlier = copiesIn([...unchangedFiles(sides, others), ...sides.before], others);
  for (const after of others) {
    // A further copy in one directory may be the one that is applied last. One in another directory has its own users.
    const beside = earlier.findLast(
      ({ name, holder }) =>
        !after.isOfLoneProject && name === after.name && dirname(holder.key) === dirname(after.holder.key),
    );
    const before = beside ?? nearest(after, moved);
    const isOverlay = after.isOfLoneProject === true && earlier.some(({ name }) => name === after.name);
    yield before
      ? { kind: 'paired', before, after, origin: 'file' }
      : { kind: 'added', after, origin: 'file', isOverlay };
  }
}

/** The files that did not change, and may define a CRD in the group of one of these. */
export function unchangedFiles({ unchanged }: Sides, copies: readonly Copy[]): SideFile[] {
  const groups = new Set(copies.map(({ crd }) => stringAt(crd.variants[0]?.json, 'spec', 'group')));
  return groups.size > 0 ? (unchanged?.(groups) ?? []) : [];
}

function copiesOf(holder: Copy['holder'], crds: readonly SourceCrd[]): Copy[] {
  return crds.map((crd) => ({ crd, name: nameOfCrd(crd), holder }));
}

/** The CRDs in some files that have the name of one of `others`. */
function copiesIn(files: readonly SideFile[], others: readonly Copy[]): Copy[] {
  const names = new Set(others.map(({ name }) => name));
  return files.flatMap((file) => copiesOf(file, file.read().crds).filter(({ name }) => names.has(name)));
}

function nearest(copy: Copy, others: readonly Copy[]): Copy | undefined {
  return maxBy(
    others.filter(({ name }) => name === copy.name),
    (other) => likeness(copy.holder.key, other.holder.key),
  );
}

/** Copies of one name pair up in order. The last copy wins when they are applied, so the last two always do. */
function pairByName(olds: Copy[], news: Copy[], origin: Origin): { pairs: Pairing[]; gone: Copy[]; added: Copy[] } {
  const oldCopies = groupBy(olds, ({ name }) => `CRD ${name}`);
  const newCopies = groupBy(news, ({ name }) => `CRD ${name}`);
  const pairs = Object.entries(newCopies).flatMap(([key, copies]) =>
    copies.flatMap((after, index): Pairing[] => {
      const originals = oldCopies[key] ?? [];
      const before = (index === copies.length - 1 ? undefined : originals[index]) ?? originals.at(-1);
      return before ? [{ kind: 'paired', before, after, origin }] : [];
    }),
  );
  return {
    pairs,
    gone: olds.filter(({ name }) => !newCopies[`CRD ${name}`]),
    added: news.filter(({ name }) => !oldCopies[`CRD ${name}`]),
  };
}
