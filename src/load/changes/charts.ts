import { join } from 'node:path';
import uniqWith from 'lodash/uniqWith.js';
import { isFile } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { isSameJson } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { notCompared } from '../../report/not-compared.js';
import { faultOfSettings } from '../../sources/helm/chart/chart.js';
import { readOnlyCrd } from '../../sources/manifest/composite.js';
import type { Builds } from '../builds/builds.js';
import { modelChart, type ModelledChart } from '../builds/chart-model.js';
import { helmProject } from '../builds/helm.js';
import type { Project, Scenario } from '../builds/project.js';
import { describeHazard } from '../helm-upgrade/describe.js';
import type { Hazard } from '../helm-upgrade/hazards.js';
import { withOtherUsers } from '../helm-upgrade/other-users.js';
import { modelledRelease, toRelease, type Release, type Rendered } from '../helm-upgrade/release.js';
import { modelUpgrade, simulateUpgrade, type Simulated, type Simulation } from '../helm-upgrade/simulate.js';
import { blameInChart } from './chart-blame.js';
import { noteOnFailure, type FindingInFile, type Installation } from './installation.js';
import { followingMove, type Lineage } from './moved-projects.js';
import type { Trees } from './trees.js';

// A template is compared by itself, for all its branches. This adds what an upgrade of the whole chart does.

/** A chart as it was and as it is. */
interface ChartChange {
  trees: Trees;
  builds: Builds;
  minors: readonly number[];
  lineage: Lineage;
  projects: [Project, Project];
  before: ModelledChart;
  after: ModelledChart;
  /** As the user would name it. */
  chartFile: string;
}

/** Undefined where it has not changed, is new or gone, or holds no CRD. */
export async function installationOfChart(
  lineage: Lineage,
  allTrees: Trees,
  { builds, minors }: Pick<ChartChange, 'builds' | 'minors'>,
): Promise<Installation | undefined> {
  const { directory, former } = lineage;
  const trees = followingMove(allTrees, lineage);
  trees.prepare();
  if (![trees.earlier(directory), directory].every((each) => isFile(join(each, 'Chart.yaml')))) return undefined;
  const is = helmProject(directory);
  const earlier = helmProject(trees.earlier(directory));
  const reads = [...is.reads, ...earlier.reads.map((path) => trees.later(path))];
  if (!reads.some((path) => trees.isChanged(path))) return undefined;
  const [before, after] = [modelChart(earlier.directory), modelChart(directory)];
  if (!before.mayHoldCrds && !after.mayHoldCrds) return undefined;

  trees.lendIgnoredInputs(is, former);
  const was = helmProject(earlier.directory);
  const chartFile = trees.shown(is.file);
  const change: ChartChange = { trees, builds, minors, lineage, projects: [was, is], before, after, chartFile };
  const simulated = await simulateUpgrade(builds, change.projects);
  const found = 'hazards' in simulated ? await byHelm(change, simulated) : await byModel(change, simulated);
  return { path: chartFile, addsToFiles: true, crds: [[], []], covered: [new Map(), new Map()], ...found };
}

type Found = Pick<Installation, 'findings'> & Partial<Installation>;

async function byHelm(change: ChartChange, byDefault: Simulation): Promise<Found> {
  const { trees, builds, minors, lineage, projects, before, after } = change;
  const simulation = await withOtherUsers(byDefault, [before, after], minors, {
    async installOld(scenario) {
      const built = await builds.build(projects[0], scenario);
      return built?.crds && toRelease(built);
    },
    async upgrade(scenario) {
      const simulated = await simulateUpgrade(builds, projects, scenario);
      return 'hazards' in simulated ? simulated : undefined;
    },
  });
  const { installed, upgraded, fresh } = simulation;
  // A new user gets one form of a CRD, and whoever upgrades may get another.
  const current = uniqWith([...fresh.crds, ...upgraded.crds], (a, b) => isSameJson(a.json, b.json));
  const located = ({ json, source }: Rendered): ReturnType<typeof readOnlyCrd> =>
    readOnlyCrd(json, (path) => blameInChart(trees, after, join(after.directory, source), nameOf(json), path));
  const stays = ({ json }: Rendered): boolean => current.some((crd) => nameOf(crd.json) === nameOf(json));
  const coveredBy = (crds: Rendered[], directory: string): Map<string, Set<string>> =>
    new Map(crds.map(({ source }) => [join(directory, source), new Set()]));
  return {
    crds: [installed.crds.filter(stays).map(located), current.map(located)],
    covered: [coveredBy(installed.crds, lineage.former), coveredBy(current, lineage.directory)],
    findings: describeHazards(change, simulation),
    kept: simulation.kept,
  };
}

async function byModel(change: ChartChange, failed: Exclude<Simulated, Simulation>): Promise<Found> {
  const { minors, projects, before, after } = change;
  const ofFailure = describeFailure(change, failed);
  // Without its values, our model would take every CRD for switched off.
  const fault = faultOfValues(change);
  if (fault) return { findings: failed.side === 1 && failed.failure ? ofFailure : [fault] };

  const render = ({ directory }: ModelledChart, scenario: Scenario): Release =>
    modelledRelease(modelChart(directory, scenario));
  const byDefault = await modelUpgrade(projects, [modelledRelease(before), modelledRelease(after)]);
  const simulation = await withOtherUsers(byDefault, [before, after], minors, {
    installOld: (scenario) => Promise.resolve(render(before, scenario)),
    upgrade: (scenario) => modelUpgrade(projects, [render(before, scenario), render(after, scenario)]),
  });
  const unknowns = [
    ...changedUnknowns(change, before.unknowns, after.unknowns),
    ...changedUnknowns(change, before.moreUnknowns, after.moreUnknowns),
    ...movedFiles(change),
  ];
  const findings = [...describeHazards(change, simulation), ...unknowns.slice(0, 1), ...ofFailure];
  return { findings, kept: simulation.kept };
}

function describeFailure(
  { trees, chartFile }: ChartChange,
  { failure, side, isOnlyOfUpgrade }: Exclude<Simulated, Simulation>,
): FindingInFile[] {
  if (!failure || side === 0) return noteOnFailure(chartFile, failure && trees.describeEarlierFailure(failure.reason));
  const cause = isOnlyOfUpgrade ? '`helm upgrade` fails' : 'it does not build any more';
  const message = `what this installs was not compared: ${cause}: ${failure.reason}`;
  return [{ path: chartFile, finding: notCompared(message, chartFile, failure.fingerprint) }];
}

function faultOfValues({ trees, after }: ChartChange): FindingInFile | undefined {
  const file = join(after.directory, 'values.yaml');
  const fault = faultOfSettings(textOf(file, DISK));
  return fault && { path: trees.shown(file), finding: fault };
}

function describeHazards({ trees, after }: ChartChange, { hazards, laterHazards }: Simulation): FindingInFile[] {
  const describe = (hazard: Hazard, excuse?: string): FindingInFile => {
    const template = join(after.directory, hazard.source);
    const blamed = blameInChart(trees, after, template, hazard.crd, []);
    const atGuard = hazard.line !== undefined && blamed.file === trees.shown(template);
    const { file = '', ...position } = atGuard ? { ...blamed, line: hazard.line, column: 1 } : blamed;
    const found = { ...describeHazard(hazard), ...position };
    return {
      path: file,
      finding: excuse ? { ...found, severity: 'warning', message: `${excuse}, ${found.message}` } : found,
    };
  };
  return [
    ...hazards.map((hazard) => describe(hazard, hazard.isOld ? 'as with the old chart' : undefined)),
    ...laterHazards.map((hazard) => describe(hazard, 'after an install of this chart')),
  ];
}

function changedUnknowns(
  { trees }: ChartChange,
  before: ModelledChart['unknowns'],
  after: ModelledChart['unknowns'],
): FindingInFile[] {
  const earlier = new Map([...before].map(([file, text]) => [trees.later(file), text]));
  const changed = [...new Set([...after.keys(), ...earlier.keys()])].filter(
    (file) => earlier.get(file) !== after.get(file),
  );
  const content = JSON.stringify(changed.map((each) => after.get(each)));
  return changed
    .filter((file) => trees.isChanged(file) || file.endsWith('.yaml'))
    .map((file) => needsHelm(trees, file, content));
}

/** A template may no longer find a file of CRDs under its new name. One that is only deleted has its own finding. */
function movedFiles({ trees, before, after }: ChartChange): FindingInFile[] {
  const earlier = before.readByTemplates.map((file) => trees.later(file));
  const gone = earlier.filter((file) => !after.readByTemplates.includes(file));
  const added = gone.length > 0 ? after.readByTemplates.filter((file) => !earlier.includes(file)) : [];
  return added.map((file) => needsHelm(trees, file, JSON.stringify(added.map((each) => textOf(each, DISK)))));
}

function needsHelm(trees: Trees, file: string, content: string): FindingInFile {
  const message =
    'what this change does to the CRDs of the chart was not compared: only Helm can tell, and it did not render both sides';
  return { path: trees.shown(file), finding: notCompared(message, file, content) };
}
