import { child, isObject, listAt, withPart } from '../../src/json.ts';
import { rulesOf } from '../../src/kubernetes/cel/rules.ts';
import { countCharacters } from '../../src/kubernetes/go/strings.ts';
import { checkedFormat } from '../../src/kubernetes/schema/formats.ts';
import { laterChecksOf } from '../../src/kubernetes/schema/later-formats.ts';
import { isMultiple } from '../../src/kubernetes/schema/numbers.ts';
import { matches } from '../../src/kubernetes/schema/patterns.ts';
import { checksOf, identityOfItem } from '../../src/kubernetes/schema/validate-value.ts';
import { Budget } from '../../src/verify/budget.ts';
import { checkFacts, plainFacts, ruleFacts, rulesAt } from '../../src/verify/proofs/facts.ts';
import { and, atLeast, not, truth } from '../../src/verify/proofs/logic/formula.ts';
import { Grounding } from '../../src/verify/proofs/logic/grounding.ts';
import { Place } from '../../src/verify/proofs/logic/place.ts';
import { solve } from '../../src/verify/proofs/logic/solve.ts';
import { isRejected } from '../../src/verify/proofs/prove.ts';
import { choicesFor } from '../../src/verify/proofs/values/choices.ts';
import { kindOfNumber, passes, TooHard } from '../../src/verify/proofs/values/tests.ts';

// Evaluates the prover's formulas on one concrete request. Each test of a value is answered, and each quantifier ranges
// over the real items. What is left are the flags, and a formula can hold if some choice of them satisfies it.

function kindOf(value) {
  if (value === undefined) return 'absent';
  if (typeof value === 'number') return kindOfNumber(value);
  if (typeof value === 'boolean' || value === null) return String(value);
  return Array.isArray(value) ? 'list' : typeof value;
}

export class Evaluation {
  /** The tests that were asked of each place. */
  asked = new Map();

  /** `sent` is the whole object of a request, and `stored` the one that it replaces. */
  constructor(root, sent, stored) {
    this.objects = { sent, stored };
    this.root = new Place(root, 'narrowed', false);
    this.storedRoot = new Place(root, 'narrowed', true);
  }

  unnamedKeys(place) {
    const value = this.valueAt(place);
    const { names } = place.field;
    return isObject(value) ? Object.keys(value).filter((key) => !names.includes(key)) : [];
  }

  valueAt(place) {
    const { parent, step, key } = place;
    if (!parent) return place.isStored ? this.objects.stored : this.objects.sent;
    if (step === 'key') return this.unnamedKeys(parent.parent)[parent.key] ?? '';
    if (step === 'match') return this.oldValueAt(place);
    const name = step === 'entry' ? this.unnamedKeys(parent)[key] : key;
    return name === undefined ? undefined : child(this.valueAt(parent), name);
  }

  /** The stored item or entry that the sent one replaces. */
  oldValueAt(place) {
    const sent = this.sentFor(place);
    const holder = this.valueAt(place.parent);
    if (sent.step === 'entry') return child(holder, this.unnamedKeys(sent.parent)[sent.key]);
    const keys = sent.parent.field.schemas[0]?.listMapKeys;
    const identity = identityOfItem(this.valueAt(sent), keys);
    return keys && listAt(holder).find((item) => identityOfItem(item, keys) === identity);
  }

  sentFor({ parent, step, key }) {
    if (!parent) return this.root;
    const [, slot, number] = /^(item|entry)(\d+)$/.exec(key) ?? [];
    return step === 'name' ? this.sentFor(parent).named(key) : this.sentFor(parent).slot(slot, Number(number));
  }

  slotsOf(place, step) {
    const parts = step === 'item' ? listAt(this.valueAt(place)) : this.unnamedKeys(place);
    return parts.map((_part, index) => place.slot(step, index));
  }

  answer(place, test) {
    const value = this.valueAt(place);
    const isString = typeof value === 'string';
    if (test.on === 'kind') return test.kinds.includes(kindOf(value));
    if (test.on === 'size') {
      const count = isString ? countCharacters(value) : listAt(value).length + this.unnamedKeys(place).length;
      return count >= test.least;
    }
    if (test.on === 'pattern') return isString && matches(test.pattern, value);
    if (test.on === 'format') return isString && checkedFormat(test.format).test(value);
    if (test.on === 'member') return test.members.includes(value);
    return typeof value === 'number' && (test.on === 'multiple' ? isMultiple(value, test.factor) : test.holds(value));
  }

  /** The formula with only its flags left. */
  reduced(formula) {
    if (formula.kind === 'flag') return formula;
    if (formula.kind === 'not') return not(this.reduced(formula.of));
    if (formula.kind === 'test') {
      const { place, test } = formula;
      this.asked.set(place, (this.asked.get(place) ?? new Map()).set(JSON.stringify(test), test));
      return truth(this.answer(place, test));
    }
    const parts = formula.parts ?? this.slotsOf(formula.holder, formula.step).map(formula.body);
    return atLeast(
      formula.least,
      parts.map((part) => this.reduced(part)),
    );
  }

  /** Each value that is there, each named field that it lacks, and each key of a map. */
  placesIn(place) {
    const value = this.valueAt(place);
    if (place.field.path.length > 1 && place.field.parent.isIdentity) return [place];
    const declared = isObject(value) ? place.field.names : [];
    const names = place.field.isIdentity && isObject(value) ? ['name', 'generateName'] : declared;
    const entries = place.field.isIdentity ? [] : this.slotsOf(place, 'entry');
    const parts = [...names.map((name) => place.named(name)), ...entries, ...this.slotsOf(place, 'item')];
    return [place, ...entries.map(({ keyOfEntry }) => keyOfEntry), ...parts.flatMap((part) => this.placesIn(part))];
  }

  /** All that a proof may assume of the request, as [place, formula]. */
  facts() {
    const places = [this.root, this.storedRoot].flatMap((root) => this.placesIn(root));
    return places.map((place) => [
      place,
      this.reduced(and(plainFacts(place), checkFacts(place, true), ruleFacts(place, this.storedRoot, rulesAt(place)))),
    ]);
  }

  placeOf(path) {
    return path.reduce((place, key) => {
      if (typeof key === 'number') return place.slot('item', key);
      const index = place.field.isIdentity ? -1 : this.unnamedKeys(place).indexOf(key);
      return index < 0 ? place.named(key) : place.slot('entry', index);
    }, this.root);
  }

  /** What a proof would have to rule out, for a violation that the model found. Undefined where it is of no schema. */
  goalFor({ path, schema, message, rule }) {
    const place = this.placeOf(path);
    const check = schema && [...checksOf(schema), ...laterChecksOf(schema)].find((each) => each.message === message);
    // A fault in the default of a new field is found without a proof.
    if (place.lineage.some(({ field }) => field.isUnused)) return undefined;
    // To omit a field is to send its default, and a default that changes has a finding of its own.
    if (rule?.isTransition && this.valueAt(place) === undefined) return undefined;
    if (!schema || (!check && !rulesOf(schema).includes(rule))) return undefined;
    const claim = {
      field: place.field,
      direction: 'narrowed',
      constraint: rule ? { schema, rule } : { schema, check },
    };
    return this.reduced(isRejected(claim, { place, reader: { side: 1 } }, this.storedRoot));
  }

  /** A value for which the solver has no choice that answers every test as the value does. */
  placeWithoutChoice() {
    return [...this.asked].find(([place, byName]) => {
      const tests = [...byName.values()];
      const isLike = (choice) => tests.every((test) => passes(choice, test) === this.answer(place, test));
      return unlessTooHard(() => !choicesFor(tests).some(isLike), false);
    })?.[0];
  }
}

function unlessTooHard(work, otherwise) {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooHard) return otherwise;
    throw error;
  }
}

export function canHold(formulas) {
  const grounding = new Grounding(new Map());
  return unlessTooHard(() => solve(grounding.ground(and(...formulas)), grounding, new Budget()) !== undefined, true);
}

/** The object that the API server validates: with the status subresource, a request writes only a part of it. */
export function wholeObject({ hasStatus }, { verb, body }, old) {
  if (verb === 'status') return withPart(old, 'status', body.status);
  return hasStatus ? withPart(body, 'status', old?.status) : body;
}
