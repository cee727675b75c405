import { rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { isLater, laterChecksOf } from '../../kubernetes/schema/later-formats.js';
import { ANYTHING, type Schema } from '../../kubernetes/schema/schema.js';
import { checksOf, type Check } from '../../kubernetes/schema/validate-value.js';
import { EFFECTS, isRequired } from '../fields/keywords.js';
import { keeps } from '../fields/treatment.js';
import { mayStoreDuplicates, otherWriters } from '../fields/writers.js';
import { passesCheck } from './checks.js';
import {
  and,
  flag,
  hasSize,
  implies,
  inSomeCase,
  is,
  isNot,
  not,
  or,
  test,
  TRUE,
  truth,
  type Formula,
} from './logic/formula.js';
import type { Place } from './logic/place.js';
import { foundAt, isSent, treatmentOf, type Reader } from './logic/views.js';
import { verdictOf } from './rules.js';

// What is known of each value in an object that one CRD has accepted. Leaving a fact out never proves too much.
// With `required: [a]` and `a: {maximum: 3}`, the facts of `a` are that it is there wherever its object is, and is at most 3.

const NAME = String.raw`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`;
const LONGEST_NAME = 253;

/** A version whose checks the value at a place has passed, if `when` holds. */
interface Passed {
  when: Formula;
  reader: Reader;
  schema: Schema;
  /** Whether its checks of the value's parts still hold. */
  isWhole: boolean;
}

/** That the value passed the checks of its own version, and was not merely ratcheted as unchanged. */
export function isValidated(place: Place): Formula {
  const { field, direction } = place;
  const isKept = keeps(field.sides[direction === 'narrowed' ? 0 : 1].own);
  if (direction === 'widened' || otherWriters(field).length === 0 || !isKept) return truth(isKept);
  return !place.parent && !place.isStored ? TRUE : flag(`${place.id} is validated`, place);
}

function passedAt(place: Place): Passed[] {
  const { field, direction } = place;
  const own: Reader = { side: direction === 'narrowed' ? 0 : 1 };
  const validated = {
    when: isValidated(place),
    reader: own,
    schema: treatmentOf(field, own).schema ?? ANYTHING,
    isWhole: true,
  };
  if (validated.when === TRUE || direction === 'widened') return [validated];
  const ratcheted = otherWriters(field).map(({ index, treatment, isStoredWhole }) => ({
    when: flag(`${place.id} is from ${index}`, place),
    reader: { side: 0 as const, other: index },
    schema: treatment.schema ?? ANYTHING,
    isWhole: isStoredWhole,
  }));
  return [validated, ...ratcheted];
}

/** All but the junctors and the rules, which speak of other places too. */
export function plainFacts(place: Place): Formula {
  if (place.step === 'key') return is(place, 'string');
  const { field, parent, direction } = place;
  const passed = passedAt(place);
  const hasWriter = passed.some(({ when }) => when !== truth(false));
  const isAbsent = direction === 'narrowed' && field.isUnused && field.hasEvenDefault;
  return and(
    shapeFacts(place),
    identityFacts(place),
    isAbsent ? is(place, 'absent') : TRUE,
    hasWriter ? or(is(place, 'absent'), ...passed.map(({ when }) => when)) : TRUE,
    checkFacts(place, false),
    ...(parent && place.step === 'name' ? passedAt(parent).map((each) => requiredFact(place, parent, each)) : []),
  );
}

function shapeFacts(place: Place): Formula {
  const { parent, step, key } = place;
  if (!parent) return place.isStored ? is(place, 'absent', 'object') : is(place, 'object');
  const isThere = isNot(place, 'absent');
  const isHeld = is(parent, typeof place.field.key === 'number' ? 'list' : 'object');
  if (step === 'name' || step === 'match') return implies(isThere, isHeld);
  const isReached = and(isHeld, hasSize(parent, Number(key) + 1));
  return and(implies(isThere, isReached), implies(isReached, isThere));
}

/** The API server checks these itself. */
function identityFacts(place: Place): Formula {
  const { field, parent } = place;
  const { crd, version } = field.endpoints.sides[0];
  const given = (fact: Formula): Formula => (parent ? implies(is(parent, 'object'), fact) : TRUE);
  const isShort = not(hasSize(place, LONGEST_NAME + 1));
  if (field.path.length > 2 || !(field.isIdentity || field.parent?.isIdentity)) return TRUE;
  switch (field.name) {
    case '.apiVersion':
      return given(test(place, { on: 'member', members: [`${crd.group}/${version.name}`] }));
    case '.kind':
      return given(test(place, { on: 'member', members: [crd.names.kind] }));
    case '.metadata':
      return given(is(place, 'object'));
    case '.metadata.name':
      return given(and(test(place, { on: 'pattern', pattern: NAME }), isShort));
    case '.metadata.generateName':
      // Only a create limits its length.
      return or(is(place, 'absent'), and(is(place, 'string'), hasSize(place, 1)));
    default:
      return TRUE;
  }
}

function requiredFact(place: Place, parent: Place, { when, reader, schema, isWhole }: Passed): Formula {
  const { storage, storedIn } = place.field.sides[0];
  const isStored = [storage, ...storedIn].every(keeps) && !treatmentOf(place.field, reader).schema?.nullable;
  if (!(isWhole || isStored) || !isRequired(schema, String(place.key))) return TRUE;
  return implies(
    and(when, is(parent, 'object'), isSent({ place: parent, reader })),
    inSomeCase(foundAt({ place, reader })),
  );
}

const ownChecks = new WeakMap<Schema, Check[]>();

/** A required field is a fact of that field. A write to /status skips the checks of an embedded resource. */
function checksToAssume(schema: Schema): Check[] {
  const checks = ownChecks.get(schema) ?? [
    ...checksOf(schema).filter(({ keyword }) => keyword !== 'required' && keyword !== 'embeddedResource'),
    ...laterChecksOf(schema),
  ];
  ownChecks.set(schema, checks);
  return checks;
}

function isOfParts({ keyword }: Check): boolean {
  return keyword !== 'enum' && EFFECTS[keyword].looksInside === true;
}

export function hasChecksOfParts(place: Place): boolean {
  return passedAt(place).some(({ schema }) => checksToAssume(schema).some(isOfParts));
}

/** With `ofParts`, the junctors and the checks that count or compare parts. Otherwise the rest. */
export function checkFacts(place: Place, ofParts: boolean): Formula {
  // The schema of a map is about its values, and never about its keys.
  if (place.step === 'key') return TRUE;
  const facts = passedAt(place).map(({ when, reader, schema, isWhole }) => {
    const view = { place, reader };
    const stillHolds = ({ keyword }: Check): boolean =>
      isWhole || !EFFECTS[keyword].looksInside || (!schema.properties && !schema.items && !schema.additionalProperties);
    // A stored value may date from a release that did not make a later check.
    const isMade = (check: Check): boolean =>
      check.keyword === 'listType' ? !mayStoreDuplicates(place.field) : !(isLater(check) && place.isStored);
    const checks = checksToAssume(schema).filter(
      (check) => isOfParts(check) === ofParts && stillHolds(check) && isMade(check),
    );
    return implies(and(when, isSent(view)), and(...checks.map((check) => passesCheck(view, schema, check))));
  });
  return and(...facts);
}

export function rulesAt(place: Place): Rule[] {
  return [...new Set(passedAt(place).flatMap(({ schema }) => rulesOf(schema)))];
}

export function ruleFacts(place: Place, storedRoot: Place, wanted: readonly Rule[]): Formula {
  // A stored object met the rules with the apiVersion of the version that wrote it.
  const mayHaveOtherVersion = place.isStored && !place.parent && place.field.sides[0].others.length > 0;
  const isWanted = (rule: Rule): boolean =>
    wanted.includes(rule) && !(mayHaveOtherVersion && rule.source.includes('apiVersion'));
  const [validated, ...ratcheted] = passedAt(place);
  if (!validated || place.step === 'key') return TRUE;
  const facts: Formula[] = [];
  const isKept = keeps(treatmentOf(place.field, validated.reader));
  for (const rule of isKept ? rulesOf(validated.schema).filter(isWanted) : []) {
    if (rule.isTransition && place.isStored) continue;
    const { runs, holds, fails } = verdictOf(rule, { place, reader: validated.reader }, storedRoot);
    // Neither a transition rule nor an error is ever ratcheted. A stored value has not been through this version at all.
    const isExcused = rule.isTransition ? not(TRUE) : and(not(validated.when), place.isStored ? TRUE : fails);
    facts.push(implies(runs, or(holds, isExcused)));
  }
  for (const { when, reader, schema } of ratcheted.filter(({ isWhole }) => isWhole)) {
    for (const rule of rulesOf(schema).filter((each) => !each.isTransition && isWanted(each))) {
      const { runs, holds } = verdictOf(rule, { place, reader }, storedRoot);
      facts.push(implies(and(when, runs), holds));
    }
  }
  return and(...facts);
}
