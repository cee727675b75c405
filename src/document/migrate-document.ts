import uniqBy from 'lodash/uniqBy.js';
import { set } from '../../transforms/core/contract.js';
import { TransformError } from '../../transforms/core/run.js';
import { observe, type Observation } from '../findings/finding.js';
import { toField, type Json, type JsonObject, type Path } from '../json.js';
import { V1, type Decoded } from '../kubernetes/crd.js';
import { InputError } from '../limits.js';
import type { Settings } from '../options.js';
import { replaySteps, transformCrd, verifyFilled } from './convert.js';
import { findCrds, isPatch, nameOf, staleLists, type CrdPlace } from './crd-places.js';
import { Edited, PrintError } from './edited.js';
import { triage } from './triage.js';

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

/** Migrates the CRDs of one document. `readBack` gives the edited value as its reader will get it, and that is verified. */
export function migrateDocument(value: Json, settings: Settings, readBack: (edited: Edited) => Json): DocumentOutcome {
  const places = findCrds(value);
  const edited = new Edited(value);
  const observations: Observation[] = [];
  const originals = new Map<CrdPlace, Decoded>();
  const pairedWith = (afters: JsonObject[]): CrdChange[] =>
    places.flatMap(({ crd }, index) => (isPatch(crd) ? [] : [{ before: crd, after: afters[index] ?? crd }]));

  // The CRD that is being worked on, to which findings and failures belong.
  let current = places[0];
  const inDocument = (at: Path): Path => current?.toDocument(at) ?? [];
  const add = (found: Observation[], locate: (at: Path) => Path): void => {
    for (const item of found)
      observations.push({ ...item, crd: nameOf(current?.crd) || undefined, at: locate(item.at) });
  };
  try {
    for (current of places) {
      const { original, found } = triage(current);
      add(found, inDocument);
      if (!original) continue;
      originals.set(current, original);
      const reports = replaySteps(transformCrd(current.crd, settings, original).steps, current, edited);
      // A schema that was copied to several versions is reported on once.
      const distinct = uniqBy(reports, ({ code, at, message }) => `${code} ${toField(at)} ${message}`);
      add(distinct, (at) => at);
    }
    for (const list of staleLists(edited.value)) edited.apply(set([...list, 'apiVersion'], V1, 'its items are v1'));
    if (!edited.isChanged && originals.size === 0) return { observations, crds: pairedWith([]), value: undefined };

    const result = readBack(edited);
    const results = findCrds(result);
    const afters = places.map((place, index) => {
      const [original, after = {}] = [originals.get(place), results[index]?.crd];
      current = place;
      if (original) add(verifyFilled(place.crd, after, settings, original), (at) => edited.trace(inDocument(at)));
      return original ? after : place.crd;
    });
    return { observations, crds: pairedWith(afters), value: result };
  } catch (error) {
    add([describeFailure(error)], inDocument);
    return { observations, crds: pairedWith([]), value: undefined };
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
