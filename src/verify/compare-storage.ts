import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import { isSameJson, type Json } from '../json.js';
import { dropsNull, type Pruning } from '../kubernetes/prune.js';
import { allowsType, type Schema } from '../kubernetes/schema.js';
import { accepts } from '../kubernetes/validate.js';
import type { Pair } from './focus.js';
import { named, quoted, type Comparison, type Probe, type Site } from './site.js';
import { storeDifferently } from './witness.js';

/** How one side prunes a place: by the version's own schema, then by the storage version's. Undefined is dropped. */
export type Passage = readonly [own: Pruning | undefined, storage: Pruning | undefined];

export function isKept([own, storage]: Passage): boolean {
  return own !== undefined && storage !== undefined;
}

/** Reports a key that only one side stores. `parent` holds it, and `isRest` says that it stands for all undeclared keys. */
export function reportPruning(
  site: Site,
  parent: Site,
  [before, after]: Pair<Passage>,
  storageSchema: Schema | undefined,
  isRest: boolean,
  comparison: Comparison,
): void {
  const values = (function* (): Iterable<Json> {
    yield comparison.witnesses.valueAt(site.path);
  })();
  const probe: Probe = { values, shows: storeDifferently };
  const subject = isRest
    ? `${site.schemas[0] ? 'every field' : 'any undeclared field'} under ${parent.field || 'the root'}`
    : site.field;
  const place = isRest ? { ...site, field: parent.field } : site;
  if (!isKept(before)) return comparison.report('field-kept', place, `${subject} is now stored; it was dropped`, probe);

  const byStorage = after[0] !== undefined;
  const holder = parent.schemas[0];
  const isUsed = site.schemas[0] ?? holder?.required?.includes(String(site.path.at(-1)));
  const isFreeForm = holder !== undefined && parent.schemas.every((schema) => !schema?.properties);
  if (byStorage && !holder && !allowsType(storageSchema, 'object')) reportMismatch(place, probe, comparison);
  else if (comparison.prune && !isUsed && !isFreeForm) {
    comparison.reportOnce(
      'pruning-enabled',
      place,
      `undeclared fields are now dropped, on read too: for one, under ${parent.field || 'the root'}`,
      probe,
    );
  } else
    comparison.report(
      'field-pruned',
      place,
      `${subject} is dropped${byStorage ? " by the storage version's schema" : ''}`,
      probe,
    );
}

/** Returns whether either side takes a null out of the field before validating it. */
export function compareNulls(
  site: Site,
  passages: Pair<Passage>,
  underJunctor: boolean,
  comparison: Comparison,
): boolean {
  const [before, after] = passages.map((passage) =>
    passage.map((pruning) => pruning !== undefined && dropsNull(pruning)),
  );
  const [wasDropped, isDropped] = [before?.includes(true), after?.includes(true)];
  const probe: Probe = { values: [null], shows: storeDifferently };
  // A junctor above may have refused the null, which only a whole object can show.
  const wasTaken = (): boolean =>
    accepts(site.schemas[0], null) &&
    (!underJunctor || comparison.witnesses.find(site.path, [null], ([old]) => !old.violations) !== undefined);
  if (!wasDropped && isDropped && wasTaken()) {
    if (!site.schemas[0] && !after?.[0]) reportMismatch(site, probe, comparison);
    else
      comparison.report(
        'null-dropped',
        site,
        `null in ${site.field} is dropped${after?.[0] ? '' : " by the storage version's schema"}; it was stored`,
        probe,
      );
  } else if (wasDropped && !isDropped && accepts(site.schemas[1], null)) {
    comparison.report('field-kept', site, `null in ${site.field} is now stored; it was dropped`, probe);
  }
  return Boolean(before?.[0] || after?.[0]);
}

function reportMismatch(site: Site, probe: Probe, comparison: Comparison): void {
  const message = `a null or an object is dropped where the storage version declares another type and this version declares nothing, as in ${site.field}`;
  comparison.reportOnce('storage-type-mismatch', site, message, probe);
}

/** Defaults, CEL rules and the hints for server-side apply. */
export function compareAnnotations(site: Site, comparison: Comparison): void {
  const [before, after] = site.schemas;
  if (!isSameJson(before?.default, after?.default)) {
    const path = site.path.slice(0, -1);
    const inField = typeof site.path.at(-1) === 'string';
    const probe = inField ? { path, values: comparison.witnesses.objectsAt(path, new Map()) } : { values: [null] };
    comparison.report(
      'default-changed',
      site,
      `${named(site)} now defaults to ${quoted(after?.default)}, not ${quoted(before?.default)}`,
      { ...probe, shows: storeDifferently },
    );
  }
  if ((before?.celRules ?? after?.celRules) && !isEqual(celRules(before), celRules(after))) {
    comparison.report(
      'not-provable',
      site,
      `${named(site)} may take other values than before: its CEL rules changed, and they are not evaluated`,
    );
  }
  const [was, is] = [mergeStrategy(before), mergeStrategy(after)];
  if (was !== is) {
    comparison.report('merge-strategy-changed', site, `server-side apply now merges ${named(site)} ${is}, not ${was}`);
  }
}

function celRules(schema: Schema | undefined): string[] {
  return sortBy((schema?.celRules ?? []).map((rule) => JSON.stringify(rule, ['rule', 'optionalOldSelf'])));
}

function mergeStrategy(schema: Schema | undefined): string {
  if (schema?.listType === 'map') return `by ${sortBy(schema.listMapKeys).join(' and ')}`;
  return schema?.listType === 'set' ? 'as a set' : schema?.mapType === 'atomic' ? 'as a whole' : 'in the default way';
}
