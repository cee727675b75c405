import maxBy from 'lodash/maxBy.js';
import { isChoice, type Block, type Branch } from '../../template/template.js';
import type { RenderedVariant } from '../read/variants.js';

/** One entry is written out under this many conditions at most. More would be no diff to review. */
const MOST_COPIES = 4;

/** The variants differ in a way that no branch of the template accounts for. */
export class NoGuard extends Error {}

export function isUnder(guard: readonly Branch[], { evaluation }: RenderedVariant): boolean {
  return guard.every((branch) => evaluation.chosenIn(branch.block) === branch);
}

/**
 * The guards under which to write an entry so that just the `wanted` ones of the `variants` get it. Each extends
 * `guard`, which the entry needs anyway. Mostly that is enough, and the result is `[guard]`.
 */
export function findGuards(
  guard: Branch[],
  wanted: ReadonlySet<RenderedVariant>,
  variants: readonly RenderedVariant[],
  blocks: readonly Block[],
): Branch[][] {
  const reached = variants.filter((variant) => isUnder(guard, variant));
  if (!reached.some((variant) => wanted.has(variant))) return [];
  if (reached.every((variant) => wanted.has(variant))) return [guard];

  const block = mostTellingBlock(guard, wanted, reached, blocks);
  const guards = block.branches.flatMap((branch) => findGuards([...guard, branch], wanted, reached, blocks));
  if (guards.length > MOST_COPIES) throw new NoGuard();
  return guards;
}

/** The block to split on: the outermost around the branch that settles the question for the most variants. */
function mostTellingBlock(
  guard: Branch[],
  wanted: ReadonlySet<RenderedVariant>,
  variants: readonly RenderedVariant[],
  blocks: readonly Block[],
): Block {
  const wayTo = (branch: Branch | undefined): Branch[] =>
    !branch || !blocks.includes(branch.block) || guard.includes(branch) ? [] : [...wayTo(branch.block.parent), branch];
  const settledBy = (way: Branch[]): number => {
    const inside = variants.filter((variant) => isUnder(way, variant));
    const outside = variants.filter((variant) => !isUnder(way, variant));
    const agreeing = [inside, outside].filter((some) => new Set(some.map((variant) => wanted.has(variant))).size === 1);
    return inside.length === 0 || outside.length === 0 ? 0 : 1 + agreeing.flat().length;
  };

  // Under a loop, a key would be written once for each item.
  const ways = blocks
    .flatMap(({ branches }) => branches.map(wayTo))
    .filter(
      (way) =>
        way.length > 0 && way.every(({ block }) => isChoice(block) && !guard.some((known) => known.block === block)),
    );
  const best = maxBy(ways, settledBy);
  if (!best?.[0] || settledBy(best) === 0) throw new NoGuard();
  return best[0].block;
}
