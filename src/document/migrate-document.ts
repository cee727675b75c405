import uniqBy from 'lodash/uniqBy.js';
import { set } from '../../transforms/core/contract.js';
import { TransformError } from '../../transforms/core/run.js';
import { observe, type Observation } from '../findings/finding.js';
import { stringAt, toField, type Json, type JsonObject, type Path } from '../json.js';
import { admit, decodeOriginal, isHalfMigrated } from '../kubernetes/admission.js';
import { V1, V1BETA1, type Decoded } from '../kubernetes/crd.js';
import { InputError } from '../limits.js';
import type { Settings } from '../options.js';
import { describeProblem } from '../verify/verify-crd.js';
import { awaitsValue, replaySteps, transformCrd, verifyFilled } from './convert.js';
import { findCrds, isPatch, nameOf, staleLists, type CrdPlace } from './crd-places.js';
import { Edited, PrintError } from './edited.js';

/** A CRD before and after. They are the same object where it was left alone. */
export interface CrdChange {
  before: JsonObject;
  after: JsonObject;
}

export interface DocumentOutcome {
  /** With places in the original document. */
  observations: Observation[];
  crds: CrdChange[];
  /** Undefined where nothing changed, or an error left no result. */
  value: Json | undefined;
}

interface Task {
  place: CrdPlace;
  original: Decoded;
  settings: Settings;
}

/** Migrates the CRDs of one document. `readBack` gives the edited value as its reader will get it, and that is verified. */
export function migrateDocument(value: Json, settings: Settings, readBack: (edited: Edited) => Json): DocumentOutcome {
  const places = findCrds(value);
  const edited = new Edited(value);
  const observations: Observation[] = [];
  const add = (place: CrdPlace, found: Observation[], locate: (at: Path) => Path): void => {
    for (const item of found) observations.push({ ...item, crd: nameOf(place.crd) || undefined, at: locate(item.at) });
  };
  const inDocument =
    (place: CrdPlace) =>
    (at: Path): Path =>
      place.toDocument(at) ?? [];
  const unchanged = places.filter(({ crd }) => !isPatch(crd)).map(({ crd }) => ({ before: crd, after: crd }));

  let current = places[0];
  try {
    const tasks = new Map<number, Task>();
    for (const [index, place] of places.entries()) {
      current = place;
      const { task, found } = triage(place, settings);
      add(place, found, inDocument(place));
      if (!task) continue;
      tasks.set(index, task);
      const reports = replaySteps(transformCrd(place.crd, task.settings, task.original).steps, place, edited);
      add(
        place,
        uniqBy(reports, ({ code, at, message }) => `${code} ${toField(at)} ${message}`),
        (at) => at,
      );
    }
    for (const list of staleLists(edited.value)) edited.apply(set([...list, 'apiVersion'], V1, 'its items are v1'));
    if (!edited.isChanged && tasks.size === 0) return { observations, crds: unchanged, value: undefined };

    const result = readBack(edited);
    const results = findCrds(result);
    const crds = places.flatMap((place, index) => {
      const task = tasks.get(index);
      const after = task ? (results[index]?.crd ?? {}) : place.crd;
      current = place;
      if (task)
        add(place, verifyFilled(place.crd, after, task.settings, task.original), (at) =>
          edited.trace(inDocument(place)(at)),
        );
      return isPatch(place.crd) ? [] : [{ before: place.crd, after }];
    });
    return { observations, crds, value: result };
  } catch (error) {
    const failure = describeFailure(error);
    if (current) add(current, [failure], inDocument(current));
    return { observations: current ? observations : [failure], crds: unchanged, value: undefined };
  }
}

export function describeFailure(error: unknown): Observation {
  if (error instanceof InputError) return observe(error.code, [], error.message);
  if (error instanceof TransformError) return observe('transform-failed', [], error.message);
  if (error instanceof PrintError) return observe('print-failed', [], error.message);
  if (error instanceof RangeError)
    return observe('limit-exceeded', [], `too large or too deep to process: ${error.message}`);
  throw error;
}

/** Decides whether a CRD is to be transformed, and what there is to say of it either way. */
function triage(place: CrdPlace, settings: Settings): { task?: Task; found: Observation[] } {
  const { crd } = place;
  if (crd.apiVersion !== V1 && crd.apiVersion !== V1BETA1) {
    const message = `apiVersion must be ${V1BETA1} or ${V1}, not ${JSON.stringify(crd.apiVersion ?? null)}`;
    return { found: awaitsValue(crd, ['apiVersion']) ? [] : [observe('invalid-crd', ['apiVersion'], message)] };
  }
  if (isPatch(crd)) {
    const message = `this is a patch for ${nameOf(crd)}, not a whole CRD; run on a folder that holds the patch, its kustomization and the CRD`;
    return { found: crd.apiVersion === V1 ? [] : [observe('patch-blocked', ['apiVersion'], message)] };
  }
  const found = hookWarning(crd);
  if (crd.apiVersion === V1) {
    const problems = admit(crd).problems.filter(({ at }) => !awaitsValue(crd, at));
    const [first] = problems.filter(({ kind }) => kind !== 'unknown-key').concat(problems);
    if (!first) return { found };
    const isRepaired = isHalfMigrated(crd, problems) || problems.every(({ at }) => isSimpleOmission(at));
    if (!isRepaired)
      return {
        found: [
          ...found,
          ...problems.map((problem) => ({ ...describeProblem(problem), severity: 'warning' as const })),
        ],
      };
    const reason = `${toField(first.at).slice(1)} ${first.message}`;
    if (!place.isUnversioned)
      found.push(
        observe(
          'half-migrated',
          ['apiVersion'],
          `repairing a CRD that says v1, but that a current server refuses: ${reason}`,
        ),
      );
  }
  const original = decodeOriginal(crd);
  if (original.crd) return { task: { place, original, settings }, found };
  const undecodable = original.problems.filter(({ kind }) => kind === 'shape');
  return {
    found: undecodable.map((problem) =>
      awaitsValue(crd, problem.at)
        ? observe(
            'template-blocked',
            problem.at,
            `a template fills in ${toField(problem.at).slice(1)}, which the migration has to read`,
          )
        : describeProblem(problem, 'no server takes this CRD'),
    ),
  };
}

/** What v1 newly asks for outside the schema, and the transforms supply. */
function isSimpleOmission(at: Path): boolean {
  return ['scope', 'api-approved.kubernetes.io', 'conversionReviewVersions'].includes(String(at.at(-1)));
}

function hookWarning(crd: JsonObject): Observation[] {
  const at = ['metadata', 'annotations', 'helm.sh/hook'];
  const message =
    'Helm 3 never installs a template with the crd-install hook; remove the hook, or move the CRD to crds/';
  return stringAt(crd, ...at).includes('crd-install') ? [observe('helm-crd-install-hook', at, message)] : [];
}
