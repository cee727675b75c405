import once from 'lodash/once.js';
import { countCharacters } from '../../../kubernetes/go/strings.js';
import { checkedFormat } from '../../../kubernetes/schema/formats.js';
import { matches } from '../../../kubernetes/schema/patterns.js';
import { automatonOf, type State } from './automaton.js';
import { sizesFor, subsetsOf, TooHard, type Choice, type Test } from './tests.js';

const LONGEST_EXAMPLE = 1_100_000;
const MOST_LAYER_STEPS = 3_000_000;

/** Strings that match the same patterns, have a length in the same range, and are no member of an enum. */
interface Class {
  matching: readonly string[];
  size: number;
  example?: () => string | undefined;
}

/** A string for each way in which the tests can come out, the plainest first. */
export function stringChoices(tests: readonly Test[]): Choice[] {
  const patterns = [...new Set(tests.flatMap((test) => (test.on === 'pattern' ? [test.pattern] : [])))];
  const formats = [...new Set(tests.flatMap((test) => (test.on === 'format' ? [test.format] : [])))];
  const members = new Set(tests.flatMap((test) => (test.on === 'member' ? test.members : [])));
  const sizes = sizesFor(tests);

  const examples = formats.flatMap((format) => checkedFormat(format)?.example ?? []);
  const known = [...new Set([...members, 'a', ...examples, 'other'])].map(exactly);
  const classes = classesOf(patterns, sizes, members);
  return [...known, ...classes.flatMap((each) => subsetsOf(formats).map((some) => supposing(each, some, formats)))];
}

const memberSets = new WeakMap<readonly string[], ReadonlySet<string>>();

function exactly(text: string): Choice {
  return {
    kind: 'string',
    size: countCharacters(text),
    isReal: true,
    example: () => text,
    passes(test) {
      if (test.on === 'pattern') return matches(test.pattern, text);
      if (test.on === 'format') return checkedFormat(test.format)?.test(text) === true;
      if (test.on !== 'member') return false;
      const members = memberSets.get(test.members) ?? new Set(test.members);
      memberSets.set(test.members, members);
      return members.has(text);
    },
  };
}

/** No automaton tells which strings of a class have a format, so every combination is allowed for. */
function supposing(
  { matching, size, example }: Class,
  supposed: readonly string[],
  formats: readonly string[],
): Choice {
  const isAsSupposed = (format: string): boolean =>
    checkedFormat(format)?.test(example?.() ?? '') === supposed.includes(format);
  return {
    kind: 'string',
    size,
    isReal: example !== undefined && formats.every(isAsSupposed),
    example,
    passes: (test) =>
      test.on === 'pattern' ? matching.includes(test.pattern) : test.on === 'format' && supposed.includes(test.format),
  };
}

function classesOf(patterns: readonly string[], sizes: readonly number[], members: ReadonlySet<string>): Class[] {
  const characters = [...new Set([...members].flatMap((member) => Array.from(member)))].join('');
  const states = automatonOf(patterns, characters);
  if (!states) return subsetsOf(patterns).flatMap((matching) => sizes.map((size) => ({ matching, size })));
  const strings = new StringsByLength(states);
  const longestMember = [...members].reduce((most, member) => Math.max(most, member.length), -1);

  return sizes.flatMap((least, index) => {
    const found = new Map<string, Class>();
    // Past the members, and past one whole period, no length has anything new.
    const end = Math.min(sizes[index + 1] ?? Infinity, Math.max(least, longestMember + 1) + strings.layers.length);
    for (let size = least; size < end; size++) {
      for (const state of strings.statesAt(size)) {
        const matching = states[state]?.matching ?? [];
        const key = JSON.stringify(matching);
        if (found.has(key)) continue;
        const outsider = size <= longestMember ? strings.firstNotIn(members, state, size) : undefined;
        if (size > longestMember || outsider !== undefined)
          found.set(key, { matching, size, example: once(() => outsider ?? strings.first(state, size)) });
      }
    }
    return [...found.values()];
  });
}

class StringsByLength {
  /** The states that the strings of each length end in. From some length on, these repeat. */
  readonly layers: Set<number>[] = [];
  private readonly repeatsFrom: number;

  constructor(private readonly states: readonly State[]) {
    const lengths = new Map<string, number>();
    let stepsLeft = MOST_LAYER_STEPS;
    let layer = [0];
    while (!lengths.has(layer.join())) {
      lengths.set(layer.join(), this.layers.push(new Set(layer)) - 1);
      const next = layer.flatMap((state) => states[state]?.next ?? []);
      stepsLeft -= next.length;
      if (stepsLeft < 0) throw new TooHard();
      layer = [...new Set(next)].toSorted((a, b) => a - b);
    }
    this.repeatsFrom = lengths.get(layer.join()) ?? 0;
  }

  statesAt(length: number): ReadonlySet<number> {
    const period = this.layers.length - this.repeatsFrom;
    const index = length < this.repeatsFrom ? length : this.repeatsFrom + ((length - this.repeatsFrom) % period);
    return this.layers[index] ?? new Set();
  }

  /** A string of that length that ends in that state, built from its end. */
  first(end: number, length: number): string | undefined {
    if (length > LONGEST_EXAMPLE) return undefined;
    const characters: string[] = [];
    for (let state = end; characters.length < length;) {
      const earlier = this.statesAt(length - characters.length - 1);
      const [from, character] = this.states[state]?.previous.find(([each]) => earlier.has(each)) ?? [0, ''];
      characters.push(character);
      state = from;
    }
    return characters.reverse().join('');
  }

  /** Every way back leads to a string, so this looks at no more of them than there are members. */
  firstNotIn(members: ReadonlySet<string>, end: number, length: number): string | undefined {
    const open = [{ state: end, left: length, suffix: '' }];
    for (let way = open.pop(); way; way = open.pop()) {
      const { state, left, suffix } = way;
      if (left === 0 && !members.has(suffix)) return suffix;
      const steps = left === 0 ? [] : (this.states[state]?.previous ?? []);
      for (const [from, character] of steps.toReversed()) {
        if (this.statesAt(left - 1).has(from)) open.push({ state: from, left: left - 1, suffix: character + suffix });
      }
    }
    return undefined;
  }
}
