import { allowsType, type Schema } from '../../kubernetes/schema/schema.js';

/**
 * A schema's verdict on an object that is only partly built. While it depends on keys still to come, it is a list of
 * the verdicts of its parts, which shows just what is left to decide. Two objects with equal partial verdicts get the
 * same final verdict however they are finished, so the search needs to go on with only one of them.
 */
export type PartialVerdict = boolean | 'open' | PartialVerdict[];

/** The verdict of a schema's own rules, without its junctors. */
export type OwnVerdict = (schema: Schema) => boolean | 'open';

export function partialVerdict(schema: Schema, ownVerdict: OwnVerdict): PartialVerdict {
  const own = allowsType(schema, 'object') && ownVerdict(schema);
  if (own === false) return false;

  const verdictOf = (branch: Schema): PartialVerdict => partialVerdict(branch, ownVerdict);
  const parts: PartialVerdict[] = [own, ...(schema.allOf ?? []).map(verdictOf)];
  if (schema.anyOf) parts.push(anyOf(schema.anyOf.map(verdictOf)));
  if (schema.oneOf) parts.push(oneOf(schema.oneOf.map(verdictOf)));
  if (schema.not) parts.push(not(verdictOf(schema.not)));
  return allOf(parts);
}

function allOf(parts: PartialVerdict[]): PartialVerdict {
  if (parts.includes(false)) return false;
  return parts.every(isDecided) ? true : parts;
}

function anyOf(branches: PartialVerdict[]): PartialVerdict {
  if (branches.includes(true)) return true;
  return branches.every(isDecided) ? false : branches;
}

function oneOf(branches: PartialVerdict[]): PartialVerdict {
  const matches = branches.filter((branch) => branch === true).length;
  if (matches > 1) return false;
  if (branches.every(isDecided)) return matches === 1;
  // What is left to decide depends on whether a branch has matched, but not on which.
  const undecided = branches.map((branch) => (isDecided(branch) ? false : branch));
  return [matches === 1, ...undecided];
}

function not(branch: PartialVerdict): PartialVerdict {
  return isDecided(branch) ? !branch : [branch];
}

function isDecided(verdict: PartialVerdict): verdict is boolean {
  return typeof verdict === 'boolean';
}
