import { canonicalJson, type Json } from '../../json.js';
import { typeOfSchema } from '../../kubernetes/cel/values/types.js';
import { checkedFormat } from '../../kubernetes/schema/formats.js';
import { isNameFormat, isLater, type LaterCheck } from '../../kubernetes/schema/later-formats.js';
import { ANYTHING, exactly, mapValues, type Keyword, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts, checksOf, type Check } from '../../kubernetes/schema/validate-value.js';
import { supports, type Feature } from '../../kubernetes/server.js';
import { holdsLargeNumber } from '../../large-integers.js';
import { isEqual } from './cel/comparisons.js';
import { read } from './cel/terms.js';
import {
  and,
  atLeast,
  digest,
  expand,
  flag,
  hasSize,
  implies,
  inSomeCase,
  is,
  not,
  or,
  some,
  test,
  TRUE,
  truth,
  type Formula,
} from './logic/formula.js';
import type { Place } from './logic/place.js';
import { foundAt, foundUnder, hasKeys, identityOf, treatmentOf, type Found, type View } from './logic/views.js';
import { ANY_OF, SAME_AS, WITHIN } from './values/formats.js';
import type { Kind } from './values/tests.js';

/** That the value at a place passes a check of that schema. */
type Meaning = (view: View, schema: Schema, check: Check) => Formula;

const ONE_OF_EACH_KIND: [Kind, Json][] = [
  ['string', ''],
  ['integer', 1],
  ['fraction', 0.5],
  ['true', true],
  ['false', false],
  ['object', {}],
  ['list', []],
  ['null', null],
];

const only =
  (kinds: Kind[], meaning: Meaning): Meaning =>
  (view, schema, check) =>
    implies(is(view.place, ...kinds), meaning(view, schema, check));
const byKind: Meaning = ({ place }, _schema, check) =>
  is(place, ...ONE_OF_EACH_KIND.flatMap(([kind, value]) => (check.holds(value) ? [kind] : [])));
const byNumber = (markOf: (schema: Schema) => number | undefined): Meaning =>
  only(['integer', 'fraction'], ({ place }, schema, check) =>
    test(place, {
      on: 'number',
      name: check.message,
      marks: [markOf(schema) ?? 0],
      holds: (value) => check.holds(value),
    }),
  );
const byBranches =
  (holds: (passed: Formula[]) => Formula): Meaning =>
  (view, schema, { keyword }) => {
    const branches = [schema[keyword] as Schema | Schema[]].flat();
    return or(is(view.place, 'null'), holds(branches.map((branch) => isAccepted(view, branch))));
  };

/** For a check that no proof looks into. It then only follows from the same check. */
const unknown: Meaning = (view, schema, { message }) =>
  flag(digest(identityOf(view), message, ...(schema.properties?.keys() ?? [])), view.place);
const noCheck = undefined;

/** What the check of each keyword means to a proof. */
const MEANINGS: Record<Keyword, Meaning | typeof noCheck> = {
  type: byKind,
  intOrString: byKind,
  format: (view, { format = '' }, check) =>
    check.holds(1)
      ? implies(is(view.place, 'string'), hasFormat(view.place, format.replaceAll('-', '')))
      : byKind(view, ANYTHING, check),
  enum: (view, schema, check) => (holdsLargeNumber(schema.enum) ? isLargeMember : isMember)(view, schema, check),
  minimum: byNumber(({ minimum }) => minimum),
  maximum: byNumber(({ maximum }) => maximum),
  multipleOf: only(['integer', 'fraction'], isMultiple),
  minLength: only(['string'], ({ place }, { minLength = 0 }) => hasSize(place, minLength)),
  maxLength: only(['string'], ({ place }, { maxLength = 0 }) => not(hasSize(place, maxLength + 1))),
  pattern: only(['string'], ({ place }, { pattern = '' }) => test(place, { on: 'pattern', pattern })),
  minItems: only(['list'], ({ place }, { minItems = 0 }) => hasSize(place, minItems)),
  maxItems: only(['list'], ({ place }, { maxItems = 0 }) => not(hasSize(place, maxItems + 1))),
  listType: only(['list'], hasNoDuplicates),
  minProperties: only(['object'], (view, { minProperties = 0 }) => hasKeys(view, minProperties)),
  maxProperties: only(['object'], (view, { maxProperties = 0 }) => not(hasKeys(view, maxProperties + 1))),
  required: only(['object'], (view, _schema, { name = '' }) => inSomeCase(foundUnder(view, name))),
  additionalProperties: only(
    ['object'],
    (view, schema, check) => hasOnlyKeysLike(view, schema, () => not(TRUE)) ?? unknown(view, schema, check),
  ),
  embeddedResource: only(['object'], unknown),
  allOf: byBranches((passed) => and(...passed)),
  anyOf: byBranches((passed) => or(...passed)),
  oneOf: byBranches((passed) => and(atLeast(1, passed), not(atLeast(2, passed)))),
  not: byBranches((passed) => not(or(...passed))),
  nullable: noCheck,
  default: noCheck,
  exclusiveMinimum: noCheck,
  exclusiveMaximum: noCheck,
  listMapKeys: noCheck,
  items: noCheck,
  properties: noCheck,
  preserveUnknown: noCheck,
  mapType: noCheck,
  celRules: noCheck,
};

export function passesCheck(view: View, schema: Schema, check: Check): Formula {
  return isLater(check) ? passesLaterCheck(view, check) : (MEANINGS[check.keyword] ?? unknown)(view, schema, check);
}

/** Whether the cluster has a feature. In a range of releases, it may or may not. */
function hasFeature(place: Place, feature: Feature): Formula {
  const { oldest, newest } = place.field.endpoints.releases;
  return supports(oldest, feature) === supports(newest, feature)
    ? truth(supports(oldest, feature))
    : flag(feature, place);
}

function passesLaterCheck({ place }: View, check: LaterCheck): Formula {
  const { pattern = '', maxLength, range, message } = check;
  const isShort = maxLength === undefined ? truth(true) : not(hasSize(place, maxLength + 1));
  const passes = range
    ? implies(
        is(place, 'integer', 'fraction'),
        test(place, { on: 'number', name: message, marks: range, holds: (value) => check.holds(value) }),
      )
    : implies(is(place, 'string'), and(test(place, { on: 'pattern', pattern }), isShort));
  return implies(hasFeature(place, check.feature), passes);
}

/** That a branch of a junctor takes the value, with all that is in it. */
function isAccepted(found: Found, branch: Schema): Formula {
  const { place, reader, fixed } = found;
  if (fixed) return truth(accepts(branch, fixed.value));
  const isRefusedAt = (inner: Place, schema: Schema): Formula =>
    inSomeCase(foundAt({ place: inner, reader }), (each) => not(isAccepted(each, schema)));

  const parts = checksOf(branch).map((check) => passesCheck(found, branch, check));
  // The model does not enforce the formats of later releases inside a junctor.
  const { format } = branch;
  if (
    !checkedFormat(format) &&
    (isNameFormat(format) || format === 'int32' || format === 'float') &&
    supports(place.field.endpoints.releases.newest, 'nameFormats')
  )
    parts.push(flag(`${place.id} has the format ${format}`, place));
  for (const [name, schema] of branch.properties ?? [])
    parts.push(not(and(is(place, 'object'), isRefusedAt(place.named(name), schema))));
  const { items } = branch;
  if (items) parts.push(not(some(1, place, 'item', (slot) => isRefusedAt(slot, items))));
  const values = mapValues(branch);
  if (values) {
    const ofValues = hasOnlyKeysLike(found, branch, (each) => isAccepted(each, values));
    parts.push(
      implies(is(place, 'object'), ofValues ?? flag(digest(identityOf(found), canonicalJson(branch.written)), place)),
    );
  }
  return and(...parts);
}

/** That each key which the schema does not declare is as `holds` says. Undefined where a slot may be a declared one. */
function hasOnlyKeysLike(
  { place, reader }: View,
  { properties }: Schema,
  holds: (found: Found) => Formula,
): Formula | undefined {
  const { names } = place.field;
  if (![...(properties?.keys() ?? [])].every((name) => names.includes(name))) return undefined;
  const isAtFault = (inner: Place): Formula =>
    inSomeCase(foundAt({ place: inner, reader }), (found) => not(holds(found)));
  const named = names.filter((name) => !properties?.has(name)).map((name) => isAtFault(place.named(name)));
  return not(or(...named, some(1, place, 'entry', isAtFault)));
}

/**
 * The API server accepts a fraction for a multiple if it is within a billionth of one. Inside a junctor v1 has no other way to
 * ask for an integer, so a migration is not held to that.
 */
function isMultiple({ place }: View, { multipleOf: factor = 1 }: Schema): Formula {
  const isOnlyOfIntegers = place.field.endpoints.isMigration && Number.isInteger(factor);
  return and(test(place, { on: 'multiple', factor }), isOnlyOfIntegers ? is(place, 'integer') : TRUE);
}

function hasFormat(place: Place, format: string): Formula {
  const same = SAME_AS.get(format);
  if (same !== undefined) return test(place, { on: 'pattern', pattern: same });
  const others = ANY_OF.get(format);
  if (others) return or(...others.map((other) => hasFormat(place, other)));
  const pattern = checkedFormat(format) && WITHIN.get(format);
  return and(test(place, { on: 'format', format }), pattern ? test(place, { on: 'pattern', pattern }) : TRUE);
}

/** The solver's numbers are rounded past 2^53, so such an enum only follows from the same one. */
function isLargeMember(view: View, schema: Schema): Formula {
  return flag(digest(identityOf(view, true), canonicalJson(exactly(schema, 'enum'))), view.place);
}

function isMember(view: View, { enum: members = [] }: Schema, check: Check): Formula {
  const { place } = view;
  const marks = members.filter((member) => typeof member === 'number');
  const compounds = members.filter((member) => typeof member === 'object' && member !== null);
  // Even a default that every object gains makes it another member.
  const isCompound = (member: Json): Formula =>
    and(
      is(place, Array.isArray(member) ? 'list' : 'object'),
      flag(digest(identityOf(view, true), canonicalJson(member)), place),
    );
  return or(
    test(place, { on: 'member', members: members.filter((member) => typeof member === 'string') }),
    test(place, { on: 'number', name: 'enum', marks, holds: (value) => check.holds(value) }),
    ...[true, false].filter((value) => members.includes(value)).map((value) => is(place, value ? 'true' : 'false')),
    ...compounds.map(isCompound),
  );
}

/** It is put as a rule would put it, so that either follows from the other. */
function hasNoDuplicates({ place, reader }: View, { listMapKeys }: Schema): Formula {
  const keysOf = (item: Place): Place[] => listMapKeys?.toSorted().map((name) => item.named(name)) ?? [item];
  const areAlike = (a: Place, b: Place): Formula => {
    const others = keysOf(b);
    return and(
      ...keysOf(a).map((key, index) => isSameJsonAt({ place: key, reader }, { place: others[index] ?? key, reader })),
    );
  };
  return not(some(1, place, 'item', (a) => some(2, place, 'item', (b) => areAlike(a, b))));
}

function isSameJsonAt(a: View, b: View): Formula {
  if (a.place === b.place) return TRUE;
  const type = typeOfSchema(treatmentOf(a.place.field, a.reader).schema);
  const isAlike = flag(digest('same', ...[a, b].map((view) => identityOf(view)).toSorted()), b.place);
  // Rules take other values for equal that differ as JSON, such as 1m and 60s.
  if (!type || !['string', 'int', 'bool'].includes(type.name)) return isAlike;
  const [first = [], second = []] = [a, b].map((view) => expand(foundAt(view), (found) => read(found, type)));
  const areEqual = inSomeCase(first, (x) => inSomeCase(second, (y) => isEqual(x, y)));
  return or(areEqual, and(not(inSomeCase(first)), not(inSomeCase(second)), isAlike));
}
