import uniqBy from 'lodash/uniqBy.js';
import { isEdit, type Step } from '../../transforms/core/contract.js';
import { toField, type JsonObject } from '../json.js';
import type { Original } from '../kubernetes/crd/original.js';
import { isPatch, nameOf } from '../kubernetes/definition.js';
import { describeFailure } from '../report/failure.js';
import { locate, type Finding, type Observation } from '../report/finding.js';
import type { ExplainedEdit } from '../report/results.js';
import { describeProblem, REFUSED, sortsServedBy, verifyCrd } from '../verify/index.js';
import { matchedOptions } from './named-fields.js';
import type { Settings } from './settings.js';
import { CannotWrite, type Source, type SourceCrd, type Variant } from './source.js';
import { transformCrd } from './transform-crd.js';
import { triage, warnOfInstallHook } from './triage.js';
import { acrossVariants } from './variants.js';

/** What the place of a source in its repository says about its CRDs. */
export interface Surroundings {
  /** Helm 3 installs what is under `crds/`, whatever its hooks. */
  isInCrdsDirectory?: boolean;
  isInChart?: boolean;
  /** The names of CRDs that may be invalid by themselves, since kustomize patches complete them. */
  completedByPatches?: ReadonlySet<string>;
}

export interface Migration {
  /** Undefined where a failure left no result. An error among the findings forbids using it too. */
  text: string | undefined;
  findings: Finding[];
  crds: MigratedCrd[];
  edits: ExplainedEdit[];
  /** The user's options that name a field of one of its CRDs, and the sorts of sample that were checked. */
  matched: string[];
}

export interface MigratedCrd {
  /** They are the same object where the CRD was left alone. For a template, they are its first variant. */
  before: JsonObject;
  after: JsonObject;
  isEmbedded?: boolean;
}

/** One variant on its way through the migration. */
interface Work {
  variant: Variant;
  findings: Finding[];
  edits: ExplainedEdit[];
  original?: Original;
  state: 'left-alone' | 'needs-no-edit' | 'transformed' | 'failed';
}

/** The one path that every CRD accepts: transform, print, read back, and verify what was read. */
export function migrateSource(source: Source, settings: Settings, surroundings: Surroundings = {}): Migration {
  const crds = source.crds.map((crd) =>
    crd.variants.map((variant) => transformVariant(variant, crd, settings, surroundings)),
  );
  const findingsSoFar = (): Finding[] => [
    ...source.findings,
    ...crds.flatMap((works) =>
      acrossVariants(works.map(({ variant, findings }) => ({ choices: variant.choices, findings }))),
    ),
  ];
  const withNoResult = (findings: Finding[]): Migration => ({
    text: undefined,
    findings,
    crds: outcomes(source, crds, false),
    edits: [],
    matched: matchedOptions(
      crds.flat().map(({ variant }) => variant.json),
      settings,
    ),
  });
  if (crds.flat().some(({ state }) => state === 'failed')) return withNoResult(findingsSoFar());

  let written: ReturnType<Source['write']>;
  try {
    written = source.write();
  } catch (error) {
    // What the transforms reported is about edits that will not be made.
    return withNoResult([...source.findings, error instanceof CannotWrite ? error.finding : describeFailure(error)]);
  }

  const transformed = crds.flat().filter(({ state }) => state === 'transformed');
  for (const work of transformed) verifyVariant(work, settings, surroundings);
  const considered = crds.flat().filter(({ state }) => state !== 'left-alone');
  const sortsChecked = considered.flatMap(({ variant }) => sortsServedBy(variant.json));
  return {
    text: written.text,
    findings: [...findingsSoFar(), ...written.findings],
    crds: outcomes(source, crds, true),
    edits: uniqBy(
      crds.flat().flatMap(({ edits }) => edits),
      (edit) => JSON.stringify(edit),
    ),
    matched: [...matchedOptions(crds.flat().map(resultOf), settings), ...sortsChecked],
  };
}

function transformVariant(variant: Variant, crd: SourceCrd, settings: Settings, surroundings: Surroundings): Work {
  const work: Work = { variant, findings: [], edits: [], state: 'left-alone' };
  if (crd.isLeftAlone) return work;
  attempt(work, () => {
    // Some choices of a template's branches may be ones that no values make.
    const mustInstall = surroundings.isInChart === true && crd.variants.length === 1;
    const { reading, original, observations } = triage(variant.json, mustInstall, settings);
    if (!surroundings.isInCrdsDirectory && !isPatch(variant.json)) report(work, warnOfInstallHook(variant.json));
    report(work, observations);
    if (!reading) return;
    work.original = original;
    const { steps } = transformCrd(variant.json, settings, reading);
    for (const step of steps) takeStep(work, step, settings);
    // A schema that was copied to several versions is reported on once.
    work.findings = uniqBy(work.findings, (finding) => JSON.stringify(finding));
    work.state = reading.isValidV1 && !steps.some(isEdit) ? 'needs-no-edit' : 'transformed';
  });
  return work;
}

function takeStep(work: Work, step: Step, { explainsEdits }: Settings): void {
  const { variant } = work;
  if (step.op === 'report') {
    report(work, [{ code: step.code, severity: step.severity, message: step.message, at: step.path }]);
    return;
  }
  if (explainsEdits && step.reason) {
    const position = variant.positionOf('from' in step ? step.from : step.path);
    work.edits.push({ ...position, op: step.op, path: toField(step.path).slice(1), reason: step.reason });
  }
  variant.edit(step);
}

function verifyVariant(work: Work, settings: Settings, { completedByPatches }: Surroundings): void {
  const { variant } = work;
  attempt(work, () => {
    const { refusals, observations } = verifyCrd(variant.json, variant.readBack(), settings, work.original);
    const isCompletedLater = completedByPatches?.has(nameOf(variant.json));
    const invalid = refusals.map((problem) =>
      isCompletedLater
        ? describeProblem(problem, `without its kustomize patches, ${REFUSED}`, 'warning')
        : describeProblem(problem),
    );
    report(work, [...invalid, ...observations]);
  });
}

function report({ variant, findings }: Work, observations: readonly Observation[]): void {
  for (const observation of observations)
    findings.push(locate(observation, variant.positionOf(observation.at), nameOf(variant.json)));
}

function attempt(work: Work, action: () => void): void {
  try {
    action();
  } catch (error) {
    const { variant } = work;
    work.findings.push(describeFailure(error, { crd: nameOf(variant.json) || undefined, ...variant.positionOf([]) }));
    work.state = 'failed';
  }
}

function outcomes(source: Source, crds: readonly Work[][], isWritten: boolean): MigratedCrd[] {
  return crds.flatMap(([first], index) => {
    if (!first || isPatch(first.variant.json)) return [];
    const before = first.variant.json;
    return [{ before, after: isWritten ? resultOf(first) : before, isEmbedded: source.crds[index]?.isEmbedded }];
  });
}

function resultOf({ variant, state }: Work): JsonObject {
  return state === 'transformed' ? variant.readBack() : variant.json;
}
