import groupBy from 'lodash/groupBy.js';
import type { Finding } from '../report/finding.js';
import type { Variant } from './source.js';

/** The choice that stands for rendering with the values of values.yaml. */
export const OWN_VALUES = "the chart's own values apply";

/** The variant that a chart installs as it is. A plain CRD has only the one. */
export function withOwnValues(variants: readonly Variant[]): Variant | undefined {
  return variants.find(({ choices }) => choices?.get(OWN_VALUES)) ?? variants[0];
}

/**
 * The findings of all variants of one CRD, each once. One that only some variants have says under which conditions of
 * the template it was found.
 */
export function acrossVariants(results: readonly { choices: Variant['choices']; findings: Finding[] }[]): Finding[] {
  if (results.length <= 1) return results[0]?.findings ?? [];
  const all = results.flatMap(({ choices, findings }) => findings.map((finding) => ({ choices, finding })));
  const alike = groupBy(all, ({ finding }) =>
    JSON.stringify([finding.code, finding.line, finding.version, finding.message]),
  );
  return Object.values(alike).flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const shared = [...(first.choices ?? [])].filter(([name, holds]) =>
      group.every(({ choices }) => choices?.get(name) === holds),
    );
    const conditions = shared.flatMap(describeChoice).join(' and ');
    if (group.length >= results.length || !conditions) return [first.finding];
    return [{ ...first.finding, message: `${first.finding.message} (where ${conditions})` }];
  });
}

function describeChoice([name, holds]: [string, boolean]): string[] {
  if (name !== OWN_VALUES) return [`${name} is ${holds}`];
  return holds ? [name] : [];
}
