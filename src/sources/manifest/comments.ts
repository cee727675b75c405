import type { NewComments } from '../../yaml/plan.js';

const REFUSED_BY = new Map([
  ['maximum', { least: 'minimum', kind: 'number' }],
  ['maxLength', { least: 'minLength', kind: 'string' }],
  ['maxItems', { least: 'minItems', kind: 'list' }],
  ['maxProperties', { least: 'minProperties', kind: 'object' }],
]);

/** The bounds that no value meets look like a mistake, which the next reader would fix. */
export const BOUNDS_COMMENTS: NewComments = {
  after(key, map) {
    const pair = REFUSED_BY.get(key);
    return pair && map[key] === 0 && map[pair.least] === 1
      ? `# on purpose: no ${pair.kind} meets both bounds`
      : undefined;
  },
  isOwn: (comment) => /^# on purpose: no \w+ meets both bounds$/.test(comment),
};
