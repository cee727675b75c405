import { entriesOf, isObject, withPart } from '../../src/json.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { handle } from '../../src/kubernetes/objects/handle.ts';
import { CURRENT_SERVER, LAST_KNOWN_SERVER } from '../../src/kubernetes/server.ts';
import { verify } from '../../src/index.ts';
import { rootField } from '../../src/verify/fields/field.ts';
import { filledDefault, keeps, takesNullOut } from '../../src/verify/fields/treatment.ts';
import { valueFor, varied } from './generated/values.js';
import { canHold, Evaluation, wholeObject } from './prover-evaluation.js';

const SLIPS = 4;
const RELEASES = { oldest: CURRENT_SERVER, newest: LAST_KNOWN_SERVER };
const METADATA = [{}, {}, {}, { generateName: 'a-' }, { generateName: 'a'.repeat(300) }];

/**
 * A body as a proof sees it. By its assumptions, it has no newly declared name, and no field that only another
 * version declares. A null that both CRDs drop or default is the same as no value or the default.
 */
function asProofsSeeIt(field, value) {
  let result = value;
  for (const [key, inner] of field.isIdentity ? [] : entriesOf(value).toReversed()) {
    const below = typeof key === 'number' ? field.items : field.below(key);
    const [before] = below.sides;
    const isReplaced =
      inner === null && takesNullOut(before.own) && (typeof key === 'string' || filledDefault(before.own));
    const part = isReplaced ? filledDefault(before.own) : asProofsSeeIt(below, inner);
    result = withPart(
      result,
      key,
      below.isUnused || (!keeps(before.own) && before.others.some(keeps)) ? undefined : part,
    );
  }
  return result;
}

/** What only the second CRD drops has a finding of its own, so what follows from the loss is not for a proof to find. */
function losesPart(field, value) {
  return (field.isIdentity ? [] : entriesOf(value)).some(([key, inner]) => {
    const below = typeof key === 'number' ? field.items : field.below(key);
    const [isKept, staysKept] = below.sides.map(({ own }) => keeps(own) && !(inner === null && takesNullOut(own)));
    return isKept && (!staysKept || losesPart(below, inner));
  });
}

/**
 * Sends requests for one custom resource to the model, under the first CRD. Whatever it accepts must satisfy the facts of
 * a proof, and whatever the second CRD then rejects must satisfy the goal that a proof would have to rule out.
 */
export class Agreement {
  evaluations = 0;
  disagreements = [];

  /** False where no request was accepted. `seeds` are objects to start from. */
  check(jsons, dice, histories, seeds = []) {
    const results = jsons.map((json) => validateCrd(json));
    if (results.some(({ problems }) => problems.length > 0)) return false;
    const crds = results.map(({ crd }) => crd);
    const earlier = this.evaluations;
    let breaking;
    for (let count = 0; count < histories; count++) breaking = this.checkHistory(crds, dice, seeds[count]) ?? breaking;
    if (breaking && verify(...jsons, { breaking: true }).status !== 'blocked')
      this.disagree('the check passes a change that rejects a request', crds, breaking);
    return this.evaluations > earlier;
  }

  /** Gives a request that only the second CRD rejects, if it meets one. */
  checkHistory(crds, dice, seed) {
    const server = dice.pick(CURRENT_SERVER, LAST_KNOWN_SERVER);
    let stored;
    let breaking;
    for (let step = 0; step < 4; step++) {
      const { name } = dice.pick(...crds[0].versions.filter(({ served }) => served));
      const sides = crds.map((crd) => ({ crd, version: crd.versions.find((each) => each.name === name) }));
      const { version } = sides[0];
      const root = rootField({ sides, trustsKeptNames: true, isMigration: false, releases: RELEASES }, version.schema);
      const old = stored && handle(server, crds[0], stored, { verb: 'get', version: name }).object;
      const drawn = old
        ? varied(dice, version.schema.written, old, SLIPS)
        : (seed ?? valueFor(dice, version.schema.written, SLIPS));
      const identity = { apiVersion: `${crds[0].group}/${name}`, kind: crds[0].names.kind };
      const metadata = { name: seed?.metadata?.name ?? 'a', ...dice.pick(...METADATA) };
      const body = asProofsSeeIt(root, { ...(isObject(drawn) && drawn), ...identity, metadata });
      const verb = old ? dice.pick('update', version.hasStatus ? 'status' : 'update') : 'create';
      const request = { verb, version: name, body };
      const [before, after] = crds.map((crd) => handle(server, crd, stored, request));
      if (before.undecided?.length !== 0) continue;

      const evaluation = new Evaluation(
        root,
        wholeObject(version, request, old),
        stored && { ...stored, ...identity, metadata: old.metadata },
      );
      const violations = losesPart(root, body) ? [] : (after.violations ?? []);
      this.checkRequest(evaluation, violations, crds, { stored, request });
      if (after.violations?.some(({ schema }) => schema)) breaking = { stored, request };
      stored = before.stored;
    }
    return breaking;
  }

  checkRequest(evaluation, violations, crds, example) {
    const facts = evaluation.facts();
    const all = facts.map(([, formula]) => formula);
    this.evaluations += facts.length;
    if (!canHold(all)) {
      const [place] = facts.find(([, formula]) => !canHold([formula])) ?? [];
      return this.disagree(
        `an accepted request contradicts the facts of ${place?.id ?? 'several places'}`,
        crds,
        example,
      );
    }
    for (const violation of violations) {
      const goal = evaluation.goalFor(violation);
      this.evaluations += Number(goal !== undefined);
      if (goal && !canHold([...all, goal])) this.disagree(`a proof would miss "${violation.message}"`, crds, example);
    }
    const place = evaluation.placeWithoutChoice();
    if (place) this.disagree(`the solver has no choice for the value at ${place.id}`, crds, example);
  }

  disagree(what, crds, example) {
    const schemas = crds.map(({ versions }) => versions.map(({ schema }) => schema.written));
    this.disagreements.push({ what, schemas, ...example });
  }
}
