import { nameOf } from '../../kubernetes/definition.js';
import type { SourceCrd, Variant } from '../../migrate/source.js';
import { acrossVariants } from '../../migrate/variants.js';
import { finding, observe, type Finding } from '../../report/finding.js';
import { changeOfContent } from '../../report/not-compared.js';
import { agree } from '../../sources/template/choices.js';
import { describeProblem, judgeAdmission, verifyCrd, type VerifySettings } from '../../verify/index.js';
import { findingsOn } from '../crd-findings.js';

export function nameOfCrd({ variants }: SourceCrd): string {
  return nameOf(variants[0]?.json);
}

/** Compares each variant of a template with those of the other side that the same values can give. */
export function compareSourceCrds(before: SourceCrd, after: SourceCrd, settings: VerifySettings): Finding[] {
  const pairs = after.variants.flatMap((is) =>
    before.variants.filter((was) => goTogether(was, is)).map((was) => ({ was, is })),
  );
  const results = pairs.map(({ was, is }) => ({
    choices: new Map([...(was.choices ?? []), ...(is.choices ?? [])]),
    findings: findingsOn(is, () => {
      const { refusals, observations, ignoredKeys } = verifyCrd(was.json, is.json, settings);
      return [...refusals.map((problem) => describeProblem(problem)), ...observations, ...ignoredKeys];
    }),
  }));

  const paired = new Set(pairs.flatMap(({ was, is }) => [was, is]));
  if (paired.size >= new Set([...before.variants, ...after.variants]).size) return acrossVariants(results);
  const message =
    'the two templates have different branches, and some have no counterpart to be compared with; compare what they render';
  return [
    ...acrossVariants(results),
    finding('not-compared', message, {
      crd: nameOfCrd(after),
      change: changeOfContent(nameOfCrd(after), JSON.stringify(after.variants.map(({ json }) => json))),
      ...after.variants[0]?.positionOf([]),
    }),
  ];
}

/** A CRD that is new has only to be valid. */
export function validateNewCrd(crd: SourceCrd, { breaking, releases }: VerifySettings): Finding[] {
  const news = observe('crd-added', [], `the CRD ${nameOfCrd(crd)} is added`, {
    impact: 'compatible',
    change: 'CRD: added',
  });
  const results = crd.variants.map((variant) => ({
    choices: variant.choices,
    findings: findingsOn(variant, () => [...judgeAdmission(variant.json, releases), ...(breaking ? [news] : [])]),
  }));
  return acrossVariants(results);
}

function goTogether({ choices: a }: Variant, { choices: b }: Variant): boolean {
  return !a || !b || agree(a, b);
}
