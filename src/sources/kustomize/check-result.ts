import isEqual from 'lodash/isEqual.js';
import { stringAt, type Json, type JsonObject } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import type { Observation } from '../../report/finding.js';
import { describeProblem, verifyCrd } from '../../verify/index.js';
import type { Builder } from './model/builder.js';
import type { Place } from './model/config-text.js';
import { missingOperations } from './model/difference.js';
import { inputsOf } from './model/inputs.js';
import { wholeOf } from './model/kustomization.js';
import { finishCrd, varsFromCrds } from './model/last-steps.js';
import { describeResource, isCrd, type Gathered, type Resource } from './model/resource.js';
import { isStale } from './rewrite/rewrite-patches.js';
import type { Units } from './rewrite/units.js';
import type { Workspace } from './rewrite/workspace.js';

const BY_HAND = 'make that change by hand, or take the CRD out of the kustomization while you migrate it';

/** Compares the old and the new build of each kustomization, and blocks those that do not give what they gave. */
export class ResultCheck {
  /** The CRDs that are valid with the patches of at least one kustomization. */
  readonly completed = new Set<JsonObject>();
  /** Each CRD is reported on once, in the innermost kustomization where it goes wrong. */
  private readonly reported = new Set<JsonObject>();
  /** For each old spec, the new ones that it has been verified against. */
  private readonly verified = new Map<Json | undefined, Set<Json | undefined>>();
  /** For each CRD, the warnings that the user has had. */
  private readonly warned = new Map<JsonObject, Set<string>>();

  constructor(
    private readonly oldBuild: Builder,
    private readonly newBuild: Builder,
    private readonly workspace: Workspace,
    private readonly units: Units,
  ) {}

  run(): void {
    const failures = this.newFailures();
    for (const [directory, old] of this.oldBuild.results) {
      const document = this.oldBuild.open(directory)?.document;
      const built = this.newBuild.results.get(directory);
      if (!document || !built) continue;
      const place = wholeOf(document);
      const migrated = old.resources.filter((resource) => this.workspace.isMigrated(resource));
      const fault = failures.get(directory) ?? faultOutsideCrds(old, built);
      if (fault && !migrated.some(({ original }) => this.reported.has(original)))
        this.block(place, `after the migration ${fault}; ${BY_HAND}`, migrated, directory);
      if (fault) continue;
      for (const [index, crd] of old.resources.entries()) {
        const counterpart = built.resources[index];
        if (isCrd(crd) && counterpart)
          this.checkCrd(crd, finishCrd(crd, old), finishCrd(counterpart, built), place, directory);
      }
    }
  }

  /** For each kustomization, a step that works today and would not any more. */
  private newFailures(): Map<string, string> {
    const failingToday = new Set(
      this.oldBuild.visits.flatMap(({ effects }) =>
        effects.filter(({ failure }) => failure).map(({ before }) => before.original),
      ),
    );
    const failures = new Map<string, string>();
    for (const { kustomization, effects } of this.newBuild.visits) {
      const effect = effects.find(
        ({ before, failure }) => failure && isCrd(before) && !failingToday.has(before.original),
      );
      if (!effect) continue;
      const builds = [...this.newBuild.results].filter(([, { resources }]) =>
        resources.some(({ original }) => original === effect.before.original),
      );
      const fault = `a step of ${this.workspace.nameOf(kustomization.document.owner.file)} would fail on ${nameOf(effect.before.original)}: ${effect.failure}`;
      const own = builds.find(([directory]) => directory === kustomization.directory) ?? builds.at(-1);
      failures.set(own?.[0] ?? kustomization.directory, fault);
    }
    return failures;
  }

  private checkCrd(crd: Resource, old: JsonObject, built: JsonObject, place: Place, directory: string): void {
    if (this.reported.has(crd.original)) return;
    const isMigrated = this.workspace.isMigrated(crd);
    // A stale patch for a CRD that was v1 already did not work before, so there is nothing to compare with.
    if (!isMigrated && this.wasRepaired(crd)) return;

    const [missing] = missingOperations(built, this.workspace.expected({ ...crd, value: old }).crd);
    if (missing) {
      const change = `${nameOf(crd.original)} with another ${stringAt(missing, 'path')}`;
      const edited = inputsOf(directory).files.filter((file) => this.workspace.isEdited(file));
      const names = edited.map((file) => this.workspace.nameOf(file)).join(', ');
      const message = isMigrated
        ? `after the migration this would build ${change}; ${BY_HAND}`
        : `the v1beta1 paths in ${names} do not reach a CRD that is v1 already, and as v1 paths they would build ${change}; move them by hand if that is meant`;
      this.block(place, message, [crd], directory);
    } else if (isMigrated && old.spec !== crd.original.spec) {
      this.verify(crd, old, built, place);
    }
  }

  private verify(crd: Resource, old: JsonObject, built: JsonObject, { document }: Place): void {
    const known = this.verified.get(old.spec) ?? new Set();
    if (known.has(built.spec)) return;
    this.verified.set(old.spec, known.add(built.spec));

    const { refusals, observations } = verifyCrd(old, built, this.workspace.settingsOf(crd));
    if (refusals.length === 0) this.completed.add(crd.original);
    const found = [
      ...refusals.map((problem) => describeProblem(problem)),
      ...observations,
      ...this.transformReports(crd, old),
    ];
    const errors = found.filter(({ severity }) => severity === 'error');
    const warnings = found.filter((each) => each.severity === 'warning' && this.isNewWarning(crd, each));
    for (const each of [...errors, ...warnings])
      document.report({ ...each, at: [], crd: nameOf(crd.original), message: `with its patches, ${each.message}` });
    if (errors.length > 0) this.units.join([document.owner.file, crd.file]);
  }

  private transformReports(crd: Resource, patched: JsonObject): Observation[] {
    const { steps } = this.workspace.expected({ ...crd, value: patched });
    return steps.flatMap((step) =>
      step.op === 'report' ? [{ code: step.code, severity: step.severity, message: step.message, at: [] }] : [],
    );
  }

  /** The CRD's own file has the warnings about its own content, and a base those about its patches. */
  private isNewWarning({ original, file }: Resource, { message }: Observation): boolean {
    const ownFindings = this.workspace.migratedFiles.get(file)?.outcome.findings ?? [];
    const known = this.warned.get(original) ?? new Set(ownFindings.map((finding) => finding.message));
    this.warned.set(original, known);
    if (known.has(message)) return false;
    known.add(message);
    return true;
  }

  private wasRepaired({ original }: Resource): boolean {
    return this.oldBuild.visits.some(
      ({ step, effects }) =>
        step.kind === 'patch' &&
        isStale(step.patch.value) &&
        effects.some(({ before }) => before.original === original),
    );
  }

  /** Whatever this run edits among the files of the build may be the cause, so none of it is written. */
  private block(place: Place, message: string, crds: readonly Resource[], directory: string): void {
    for (const { original } of crds) this.reported.add(original);
    // A step that could not be rewritten has said so, and more exactly.
    const hasKnownCause = crds.some(({ file }) => this.units.hasBlockedStep(file));
    if (!hasKnownCause) this.units.block(place, message, crds);
    this.units.join([
      place.document.owner.file,
      ...crds.map(({ file }) => file),
      ...inputsOf(directory).files.filter((file) => this.workspace.isEdited(file)),
    ]);
  }
}

function faultOutsideCrds(old: Gathered, built: Gathered): string | undefined {
  if (old.resources.length !== built.resources.length)
    return `this would build ${built.resources.length} objects, not ${old.resources.length}`;
  const changed = old.resources.find((resource, index) => {
    const counterpart = built.resources[index];
    return (
      !isCrd(resource) &&
      !(isEqual(resource.history, counterpart?.history) && isEqual(resource.value, counterpart?.value))
    );
  });
  if (changed) return `${describeResource(changed)} would be built differently`;
  const oldVars = varsFromCrds(old);
  const varsDiffer = varsFromCrds(built).some(
    (value, index) => oldVars[index] !== null && !isEqual(value, oldVars[index]),
  );
  return varsDiffer ? 'a var would get another value from its CRD' : undefined;
}
