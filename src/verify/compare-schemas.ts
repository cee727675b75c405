import type { Code } from '../findings/codes.js';
import { observe, type Details, type Observation } from '../findings/finding.js';
import { KEEP_ALL, pruningAt, RESOURCE_FIELDS } from '../kubernetes/prune.js';
import { allowsType, schemaFor, type Schema } from '../kubernetes/schema.js';
import { rootPruning, storageBehind } from '../kubernetes/submit.js';
import type { Budget } from './budget.js';
import { compareMetadata } from './compare-metadata.js';
import { compareRules } from './compare-rules.js';
import { compareAnnotations, compareNulls, isKept, reportPruning, type Passage } from './compare-storage.js';
import { reportDeliberateChanges, withDeliberateChanges } from './deliberate.js';
import type { Focus, Pair } from './focus.js';
import { freshKey, present } from './instances.js';
import { isSameScalar } from './same-spelling.js';
import type { Comparison, Probe, Site } from './site.js';
import { Witnesses, type Served } from './witness.js';

interface Stop extends Site {
  /** The first CRD's schema before the deliberate changes were written into `schemas`. */
  original: Schema | undefined;
  passages: Pair<Passage>;
  /** Set where the comparison of a junctor further up has covered this place. */
  covered: Focus | undefined;
}

/** Walks the objects of one version, place by place, through both CRDs. */
export function compareSchemas(
  sides: Pair<Served>,
  mode: { exact: boolean; prune: boolean },
  budget: Budget,
): Observation[] {
  const [before, after] = [sides[0].version, sides[1].version];
  const observations: Observation[] = [];
  const witnesses = new Witnesses(sides, budget);
  const report = (code: Code, site: Site, message: string, probe?: Probe, details: Details = {}): void => {
    // A version that is not served still counts: objects that were stored in it are read through its schema.
    const isServed = before.served && after.served;
    const shown =
      probe && isServed
        ? witnesses.find(probe.path ?? site.path, probe.values, (outcomes) => probe.shows(outcomes))
        : undefined;
    const suffix =
      probe && !shown ? ` (no witness could be built${isServed ? '' : `, since ${after.name} is not served`})` : '';
    observations.push(
      observe(code, site.at, message + suffix, { version: after.name, field: site.field || '.', ...shown, ...details }),
    );
  };
  const reported = new Set<Code>();
  const reportOnce: Comparison['reportOnce'] = (code, ...rest) => {
    if (!reported.has(code)) report(code, ...rest);
    reported.add(code);
  };
  const passage = ({ crd, version }: Served): Passage => [
    rootPruning(crd, version),
    rootPruning(crd, storageBehind(crd, version)),
  ];
  const root: Stop = {
    path: [],
    field: '',
    at: after.schema?.at ?? after.at,
    original: before.schema,
    schemas: [before.schema && withDeliberateChanges(before.schema, after.schema), after.schema],
    passages: [passage(sides[0]), passage(sides[1])],
    covered: undefined,
  };
  visit(root, { ...mode, budget, witnesses, report, reportOnce });
  return observations;
}

function visit(stop: Stop, comparison: Comparison): void {
  const { schemas, passages } = stop;
  const nullIsDropped =
    typeof stop.path.at(-1) === 'string' && compareNulls(stop, passages, stop.covered !== undefined, comparison);
  reportDeliberateChanges(stop, stop.original, comparison);
  compareAnnotations(stop, comparison);
  const focus = stop.covered ?? compareRules(stop, comparison, nullIsDropped);

  // What only one side can hold has just been reported, and what neither can hold does not matter.
  const bothAllow = (type: 'object' | 'array'): boolean => schemas.every((schema) => allowsType(schema, type));
  const [holdsObjects, holdsLists] = [bothAllow('object'), bothAllow('array') && stop.path.length > 0];
  if (!holdsObjects && !holdsLists) return;
  const known = present([...schemas, ...passages.flatMap((passage) => passage.map((pruning) => pruning?.schema))]);
  if (
    holdsObjects &&
    schemas.every((schema) => schema?.additionalProperties !== false && schema?.maxProperties !== 0)
  ) {
    visitFields(stop, known, focus, comparison);
  }
  if (holdsLists && schemas.every((schema) => schema?.maxItems !== 0)) {
    const items = stopAt(stop, 0, '[*]', focus?.items);
    const hasSchema = known.some((schema) => schema.items);
    if (hasSchema || (known.length > 0 && !holdsObjects)) visit(items, comparison);
  }
}

function visitFields(stop: Stop, known: Schema[], focus: Focus | undefined, comparison: Comparison): void {
  const isRoot = stop.path.length === 0;
  const names = new Set<string>(stop.schemas[0]?.required);
  for (const schema of new Set(known)) for (const name of schema.properties?.keys() ?? []) names.add(name);
  const rest = freshKey(known);
  const isStoredElsewhere = stop.passages[0][1] !== KEEP_ALL || stop.passages[1][1] !== KEEP_ALL;
  for (const name of [...names, rest]) {
    if (
      !isStoredElsewhere &&
      isSameScalar(stop.original?.properties?.get(name), stop.schemas[1]?.properties?.get(name))
    )
      continue;
    const inner = stopAt(stop, name, name === rest ? '.*' : `.${name}`, focus?.fields.get(name) ?? focus?.rest);
    const [was, is] = [isKept(inner.passages[0]), isKept(inner.passages[1])];
    if (isRoot && name === 'metadata') compareMetadata(inner, comparison);
    else if (isRoot && RESOURCE_FIELDS.includes(name)) compareRules(inner, comparison, true);
    else if (was !== is)
      reportPruning(inner, stop, inner.passages, stop.passages[1][1]?.schema, name === rest, comparison);
    else if (was && (name !== rest || known.some((schema) => schema.additionalProperties !== undefined)))
      visit(inner, comparison);
  }
}

function stopAt(parent: Stop, key: string | number, step: string, covered: Focus | undefined): Stop {
  const schemas = [schemaFor(parent.schemas[0], key), schemaFor(parent.schemas[1], key)] as const;
  const pass = ([own, storage]: Passage): Passage => [
    own === KEEP_ALL ? own : own && pruningAt(own, key),
    storage === KEEP_ALL ? storage : storage && pruningAt(storage, key),
  ];
  return {
    path: [...parent.path, key],
    field: parent.field + step,
    at: schemas[1]?.at ?? parent.at,
    original: schemaFor(parent.original, key),
    schemas,
    passages: [pass(parent.passages[0]), pass(parent.passages[1])],
    covered,
  };
}
