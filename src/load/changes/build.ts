import { InputError } from '../../errors.js';
import { COMPOSITE_KIND, crdsOfComposite, isComposite } from '../../sources/manifest/composite.js';
import { crdsIn, splitOutput } from '../builds/built-objects.js';
import type { Project, Workshop } from '../builds/project.js';
import type { Built, BuiltCrd } from './installation.js';

const LONGEST_MESSAGE = 200;
/** A file of several documents has one such line, before the first. */
const SOURCE = /^# Source: (?:(?!crds\/)[^/\n]+\/)?(.*)$/gm;

/** What the project's own program makes of it. Undefined where that must not or cannot be run. */
export async function build(project: Project, workshop: Workshop | undefined): Promise<Built | undefined> {
  if (!workshop || project.obstacle) return undefined;
  const { output, failure } = await project.build('original', workshop);
  // Both programs put the cause last, after each base or chart that led to it.
  if (output === undefined)
    return { failure: failure.length > LONGEST_MESSAGE ? `…${failure.slice(-LONGEST_MESSAGE)}` : failure };
  try {
    return { crds: crdsOf(output) };
  } catch (error) {
    if (error instanceof InputError) return { failure: `its output cannot be read: ${error.message}` };
    throw error;
  }
}

function crdsOf(output: string): BuiltCrd[] {
  const { crds, others } = splitOutput(output);
  const sources = [...output.matchAll(SOURCE)];
  const sourceOf = (end: number): string => sources.findLast(({ index }) => index < end)?.[1] ?? '';
  const composites = others.filter(({ text, value }) => text.includes(COMPOSITE_KIND) && isComposite(value()));
  return [
    ...crds.flatMap((object) => crdsIn(object).map((json) => ({ json, source: sourceOf(object.end) }))),
    ...composites.flatMap(({ value, end }) =>
      crdsOfComposite(value(), () => undefined).flatMap(({ variants }) =>
        variants.map(({ json }) => ({ json, source: sourceOf(end) })),
      ),
    ),
  ];
}
