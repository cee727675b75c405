import { dirname } from 'node:path';
import { ancestors } from '../../files/paths.js';
import { nameOf } from '../../kubernetes/definition.js';
import { describeFailure } from '../../report/failure.js';
import { hasErrors } from '../../report/finding.js';
import type { Unit } from '../migrate-file.js';
import { ResultCheck } from './check-result.js';
import { findGeneratorInputs } from './generated-from.js';
import { collectUnits } from './members.js';
import { Builder, NOTHING_GATHERED, type ProjectFiles } from './model/builder.js';
import {
  isComponent,
  isKustomizationFile,
  kustomizationIn,
  settingOf,
  type Kustomization,
} from './model/kustomization.js';
import type { Gathered, Resource } from './model/resource.js';
import { StepReader } from './model/steps.js';
import { reportOutsideCrds } from './outside-crds.js';
import { findCorrections } from './rewrite/corrections.js';
import { nearestCrd } from './rewrite/find-crd.js';
import { rewriteConfigurations } from './rewrite/rewrite-configurations.js';
import { rewriteSteps } from './rewrite/rewrite-steps.js';
import { Units } from './rewrite/units.js';
import { rewriteUnlistedPatches } from './rewrite/unlisted.js';
import { Workspace, type Run } from './rewrite/workspace.js';
import { writeCorrections } from './rewrite/write-corrections.js';

export interface KustomizeResult {
  /** Every file of the run that a kustomization leads to and that may change, in the groups that are written together. */
  units: Unit[];
  /** The kustomizations that can be built by themselves. */
  directories: string[];
  /** For each file whose text goes into a generated object, the place that says so. */
  reusedBy: Map<string, string>;
}

/**
 * Migrates the CRDs that kustomizations list, together with all that refers to them:
 *
 * 1. Build every kustomization in a model, and record what each step does to each object.
 * 2. Rewrite each patch, target, replacement and field spec for the objects that it was seen to reach.
 * 3. Add a correction after each step that cannot do in v1 all that it did.
 * 4. Build again from the rewritten texts, and block whatever gives another result.
 */
export function migrateKustomizations(run: Run): KustomizeResult {
  const workspace = new Workspace(run);
  const units = new Units();
  const oldBuild = new Builder(workspace.before);
  const kustomizations = directoriesToBuild(run).flatMap((directory) => oldBuild.open(directory) ?? []);
  const directories = kustomizations
    .filter((kustomization) => !isComponent(kustomization))
    .map(({ directory }) => directory);
  for (const directory of directories) oldBuild.build(directory);
  const loose = kustomizations.filter(
    (kustomization) => isComponent(kustomization) && !oldBuild.includedComponents.has(kustomization.directory),
  );
  const starts = new Map(loose.map((component) => [component.directory, crdsNamedBy(component, workspace)]));
  for (const [directory, crds] of starts) oldBuild.build(directory, startWith(crds, workspace.before));
  const reusedBy = findGeneratorInputs(kustomizations, workspace);

  try {
    rewriteSteps(oldBuild.visits, workspace, units);
    rewriteConfigurations(oldBuild, workspace, units);
    rewriteUnlistedPatches(oldBuild, workspace, units);
    writeCorrections(findCorrections(oldBuild.visits, workspace, units), oldBuild.visits, workspace, units);

    reportOutsideCrds(oldBuild, workspace);

    const rewritten = workspace.printAll();
    const newBuild = new Builder(rewritten);
    for (const directory of directories) newBuild.build(directory);
    for (const [directory, crds] of starts) newBuild.build(directory, startWith(crds, rewritten));
    const check = new ResultCheck(oldBuild, newBuild, workspace, units);
    check.run();
    excuseIncompleteBases(check.completed, workspace);
  } catch (error) {
    return { units: failAll(error, workspace), directories, reusedBy };
  }
  return { units: collectUnits(workspace, units), directories, reusedBy };
}

function directoriesToBuild({ files, looksAbove }: Run): string[] {
  const inRun = files.filter(({ real }) => isKustomizationFile(real)).map(({ real }) => dirname(real));
  const crdDirectories = new Set(
    files.filter(({ context }) => looksAbove && context.mayHoldCrd).map(({ real }) => dirname(real)),
  );
  const above = [...new Set([...crdDirectories].flatMap(ancestors))].filter(kustomizationIn);
  return [...new Set([...inRun, ...above])];
}

/** A component that nothing here includes is taken to be for the nearest CRDs of the names that it gives. */
function crdsNamedBy(component: Kustomization, workspace: Workspace): Resource[] {
  const steps = new StepReader(component, workspace.before.openConfig).read();
  const names = steps.flatMap((step) =>
    step.kind === 'patch' ? [settingOf(step.target, 'name') ?? nameOf(step.patch.value)] : [],
  );
  const distinct = [...new Set(names)].filter((name) => typeof name === 'string');
  return distinct.flatMap((name) => nearestCrd(name, component.document.owner.file, workspace) ?? []);
}

function startWith(crds: readonly Resource[], files: ProjectFiles): Gathered {
  const resources = crds.flatMap(
    ({ file, original }) => files.resourcesIn(file)?.find((resource) => resource.original === original) ?? [],
  );
  return { ...NOTHING_GATHERED, resources, unseenSource: 'whatever includes this component' };
}

/** A base may be invalid by itself and rely on its patches. Its file is migrated again, knowing that. */
function excuseIncompleteBases(completed: ReadonlySet<object>, workspace: Workspace): void {
  for (const { file, outcome, migration } of workspace.migratedFiles.values()) {
    const names = (migration?.crds ?? [])
      .filter(({ before }) => completed.has(before))
      .map(({ before }) => nameOf(before));
    if (names.length > 0 && hasErrors(outcome.findings)) workspace.migrate(file, new Set(names));
  }
}

/** A transform or a limit that fails on a patched CRD leaves no way to tell which files are safe. */
function failAll(error: unknown, workspace: Workspace): Unit[] {
  const failure = describeFailure(error);
  const files = [...new Set([...workspace.configs.keys(), ...workspace.migratedFiles.keys()])].flatMap(
    (real) => workspace.fileAt(real) ?? [],
  );
  return files
    .filter(({ context }) => context.mayHoldCrd)
    .map((file) => [{ file, outcome: { findings: [failure], holdsCrd: false } }]);
}
