import { isObject, isSameJson, objectAt, valueAt, withValueAt, type Json, type JsonObject } from '../../json.js';
import { rulesOf } from '../../kubernetes/cel/rules.js';
import { evaluateRule } from '../../kubernetes/cel/validate-rules.js';
import { isObjectName } from '../../kubernetes/objects/object-names.js';
import { KEEP_ALL, prune } from '../../kubernetes/schema/prune.js';
import { ANYTHING, type Schema } from '../../kubernetes/schema/schema.js';
import { dropsNullSooner, shiftIn } from '../fields/shift.js';
import { asValidated, keeps, takesNullOut, type Treatment } from '../fields/treatment.js';
import { otherWriters } from '../fields/writers.js';
import { inDirection } from '../pair.js';
import type { Claim, CandidateCounterexamples } from '../proofs/prove.js';
import { ModelValues } from './from-model.js';
import { present } from './instances.js';
import type { Objects } from './objects.js';
import { hintsOf, type Hints } from './rule-hints.js';
import { isFailure, isValid, RuleValues } from './rule-values.js';
import { shrink } from './shrink.js';
import type { Candidate } from './counterexamples.js';

const MOST_FROM_PROOF = 12;
const VARIATIONS = 8;
/** A widening passes the breaking-change check with or without a counterexample, so it gets less of a search. */
const MOST_DRAWN = { narrowed: 3000, widened: 300 };
/** What a plain object may hold, and an embedded resource may not. */
const NO_RESOURCE: JsonObject[] = [
  { metadata: { labels: { 'not valid': 'a' } } },
  { kind: 'not valid' },
  { apiVersion: '' },
];

/** Finds the values of a field that make a claim false: one CRD accepts them, and they miss the constraint of the other. */
export class Breaches {
  private readonly taking: Treatment;
  private readonly refusing: Treatment;
  private readonly schema: Schema;
  private readonly hints: Hints;

  constructor(
    private readonly claim: Claim,
    private readonly fromProof: CandidateCounterexamples,
    private readonly objects: Objects,
  ) {
    const { field, direction, constraint } = claim;
    [{ own: this.taking }, { own: this.refusing }] = inDirection(field.sides, direction);
    this.schema = this.taking.schema ?? ANYTHING;
    this.hints = hintsOf(constraint.rule ? [constraint.rule] : rulesOf(this.schema));
  }

  /** What the proof has found, whether or not it shows anything. */
  *suggested(): Iterable<Candidate> {
    let left = MOST_FROM_PROOF;
    for (const { model, place, stored } of this.fromProof()) {
      const values = new ModelValues(model, this.objects.instances);
      const [value, old] = [values.at(place), values.at(stored)].map((each) =>
        each === undefined ? each : this.completed(each),
      );
      if (value !== undefined) yield { value, old: this.claim.constraint.rule?.isTransition ? old : undefined };
      if (--left === 0) return;
    }
  }

  /** Those that hold up. A proof does not look into every function, so values near its own are tried, and then any. */
  *confirmed(among: 'suggested' | 'any'): Iterable<Candidate> {
    for (const candidate of among === 'any' ? this.candidates() : this.suggested())
      if (this.isBreach(candidate)) yield this.shrunk(candidate);
  }

  private *candidates(): Iterable<Candidate> {
    const { schema, hints, claim } = this;
    const values = new RuleValues(MOST_DRAWN[claim.direction]);
    const suggested: Candidate[] = [];
    for (const candidate of this.suggested()) {
      suggested.push(candidate);
      yield candidate;
    }
    const varied = (value: Json): Json => this.completed(values.varied(schema, value, hints));
    for (const { value, old } of suggested) {
      for (const [other, plain] of this.pointedVariations(value))
        yield { value: other, old: old === undefined ? old : plain };
      for (let tries = 0; tries < VARIATIONS; tries++) yield { value: varied(value), old };
    }
    while (!values.isSpent) {
      const value = this.completed(values.any(schema, hints));
      yield { value };
      if (claim.constraint.rule?.isTransition) yield { value: varied(value), old: value };
    }
  }

  /** With each part that the two CRDs treat differently, and without it. */
  private pointedVariations(value: Json): [Json, Json][] {
    const { field, constraint } = this.claim;
    if (constraint.check?.keyword === 'embeddedResource')
      return NO_RESOURCE.map((fault) => [{ ...objectAt(value), ...fault }, value]);
    const moved = shiftIn(field).moved.map(({ path, schemas }) => ({ path: path.slice(field.path.length), schemas }));
    const inObjects = moved.filter(({ path }) => path.every((key) => typeof key === 'string'));
    return inObjects.slice(0, VARIATIONS).flatMap(({ path, schemas }) => {
      const parts = [this.objects.instances.best(present(schemas)), null];
      return parts.map((part): [Json, Json] => [withValueAt(value, path, part), withValueAt(value, path, undefined)]);
    });
  }

  private completed(value: Json): Json {
    if (this.claim.field.parent || !isObject(value)) return value;
    const identity = this.objects.identity();
    return { ...value, ...identity, metadata: { ...objectAt(identity.metadata), ...objectAt(value.metadata) } };
  }

  private isBreach({ value, old }: Candidate): boolean {
    const { schema, check, rule } = this.claim.constraint;
    if (!keeps(this.taking) || !this.isPossible(value) || (old !== undefined && !this.isPossible(old))) return false;
    const seen = asValidated(this.refusing, value);
    const oldSeen = old === undefined ? old : asValidated(this.refusing, old);
    const isMissed = check ? !check.holds(seen) : seen !== null && isFailure(evaluateRule(rule, schema, seen, oldSeen));
    return isMissed && this.isTaken(value, old) && (old === undefined || this.isTaken(old));
  }

  private isPossible(value: Json): boolean {
    const { field, leavesNullsOut } = this.claim;
    if (value === null && typeof field.key === 'string' && takesNullOut(field.sides[1].own) && !dropsNullSooner(field))
      return false;
    if (leavesNullsOut && containsNull(value)) return false;
    // A field that only another version declared comes from storage, and no client of this one sends it.
    const mayBeFromOthers = this.claim.direction === 'narrowed' && otherWriters(field).length > 0;
    if (mayBeFromOthers && !isSameJson(prune(this.taking.pruning ?? KEEP_ALL, value), value)) return false;
    if (field.isIdentity) return value === this.objects.identity()[String(field.key)];
    if (field.parent?.isIdentity) return isObjectName(value);
    return (
      field.parent !== undefined ||
      (isObjectName(valueAt(value, ['metadata', 'name']) ?? null) &&
        valueAt(value, ['apiVersion']) !== undefined &&
        valueAt(value, ['kind']) !== undefined)
    );
  }

  private isTaken(value: Json, old?: Json): boolean {
    if (value === null && typeof this.claim.field.key === 'string' && takesNullOut(this.taking)) return true;
    return isValid(
      this.schema,
      asValidated(this.taking, value),
      old === undefined ? old : asValidated(this.taking, old),
    );
  }

  private shrunk({ value, old }: Candidate): Candidate {
    if (old !== undefined && this.isBreach({ value })) return this.shrunk({ value });
    const smallest = shrink(value, this.schema, (smaller) => this.isBreach({ value: smaller, old }));
    if (old === undefined) return { value: smallest };
    return {
      value: smallest,
      old: shrink(old, this.schema, (smaller) => this.isBreach({ value: smallest, old: smaller })),
    };
  }
}

export function containsNull(value: Json | undefined): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(containsNull));
}
