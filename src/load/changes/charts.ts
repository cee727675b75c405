import { join } from 'node:path';
import uniqWith from 'lodash/uniqWith.js';
import { isFile } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { differences, isSameJson, type Path } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { withOwnValues } from '../../migrate/variants.js';
import type { Position } from '../../positions.js';
import { notCompared } from '../../report/not-compared.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import { ConfigText } from '../../sources/kustomize/model/config-text.js';
import { readOnlyCrd } from '../../sources/manifest/composite.js';
import { Builds } from '../builds/builds.js';
import { modelChart, type ModelledChart } from '../builds/chart-model.js';
import { helmProject } from '../builds/helm.js';
import type { Project } from '../builds/project.js';
import { describeHazard } from '../helm-upgrade/describe.js';
import type { Hazard } from '../helm-upgrade/hazards.js';
import { modelledRelease, type Rendered } from '../helm-upgrade/release.js';
import { modelUpgrade, simulateUpgrade, type Simulation } from '../helm-upgrade/simulate.js';
import { noteOnFailure, type FindingInFile, type Installation } from './installation.js';
import type { Trees } from './trees.js';

interface Side extends ModelledChart {
  directory: string;
}

/** A template is compared by itself, for all its branches. This adds what a chart does with its own values. */
export class Charts {
  constructor(
    private readonly trees: Trees,
    private readonly builds: Builds,
  ) {}

  /** Undefined where it has not changed, is new or gone, or holds no CRD. */
  async installationOf(directory: string): Promise<Installation | undefined> {
    const { trees } = this;
    trees.prepare();
    const directories = [trees.earlier(directory), directory];
    if (!directories.every((each) => isFile(join(each, 'Chart.yaml')))) return undefined;
    const [was, is] = directories.map(helmProject) as [Project, Project];
    if (![...is.reads, ...was.reads.map((path) => trees.later(path))].some((path) => trees.isChanged(path)))
      return undefined;
    const [before, after] = [sideOf(was), sideOf(is)];
    if (!before.mayHoldCrds && !after.mayHoldCrds) return undefined;

    const simulated = await simulateUpgrade(this.builds, [was, is]);
    const chartFile = trees.shown(join(directory, 'Chart.yaml'));
    const installation = { path: chartFile, covered: [new Map(), new Map()] as const, addsToFiles: true };
    if ('hazards' in simulated) {
      const { installed, upgraded, fresh } = simulated;
      // A new user gets one form of a CRD, and whoever upgrades may get another.
      const current = uniqWith([...fresh.crds, ...upgraded.crds], (a, b) => isSameJson(a.json, b.json));
      const located = ({ json, source }: Rendered): ReturnType<typeof readOnlyCrd> =>
        readOnlyCrd(json, (path) => this.blame(after, join(directory, source), nameOf(json), path));
      const stays = ({ json }: Rendered): boolean => current.some((crd) => nameOf(crd.json) === nameOf(json));
      const coveredBy = (crds: Rendered[]): Map<string, Set<string>> =>
        new Map(crds.map(({ source }) => [join(directory, source), new Set()]));
      return {
        ...installation,
        crds: [installed.crds.filter(stays).map(located), current.map(located)],
        covered: [coveredBy(installed.crds), coveredBy(current)],
        findings: this.describeHazards(simulated, after),
      };
    }

    const hazards = this.describeHazards(
      await modelUpgrade([was, is], [modelledRelease(before, was.directory), modelledRelease(after, directory)]),
      after,
    );
    const unknowns = [
      ...this.changedUnknowns(before.unknowns, after.unknowns),
      ...this.changedUnknowns(before.moreUnknowns, after.moreUnknowns),
    ];
    const findings = [...hazards, ...unknowns.slice(0, 1)];
    const { failure, side, isOnlyOfUpgrade } = simulated;
    if (failure && side === 1) {
      const cause = isOnlyOfUpgrade ? '`helm upgrade` fails' : 'it does not build any more';
      const message = `what this installs was not compared: ${cause}: ${failure.reason}`;
      findings.push({ path: chartFile, finding: notCompared(message, chartFile, failure.fingerprint) });
    } else findings.push(...noteOnFailure(chartFile, failure && { failure }));
    return { ...installation, crds: [[], []], findings };
  }

  private describeHazards({ hazards, laterHazards }: Simulation, side: Side): FindingInFile[] {
    const describe = (hazard: Hazard, excuse?: string): FindingInFile => {
      const template = join(side.directory, hazard.source);
      const blamed = this.blame(side, template, hazard.crd, []);
      const atGuard = hazard.line !== undefined && blamed.file === this.trees.shown(template);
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

  /** In the template if that has changed, and otherwise at a changed value that it names. */
  private blame(side: Side, template: string, name: string, path: Path): Position {
    const { trees } = this;
    const variants = side.crds.filter(({ file }) => file === template).flatMap(({ crd }) => crd.variants);
    const ofName = variants.filter(({ json }) => nameOf(json) === name);
    const variant = withOwnValues(ofName) ?? variants[0];
    const file = isFile(template) || isFile(trees.earlier(template)) ? template : join(side.directory, 'Chart.yaml');
    const inTemplate = { line: 1, column: 1, ...variant?.positionOf(path), file: trees.shown(file) };
    const valuesFile = join(side.directory, 'values.yaml');
    if (trees.isChanged(template) || !trees.isChanged(valuesFile)) return inTemplate;

    const changed = differences(
      settingsIn(textOf(trees.earlier(valuesFile), DISK)),
      settingsIn(textOf(valuesFile, DISK)),
    );
    const text = textOf(template, DISK) + textOf(join(side.directory, 'Chart.yaml'), DISK);
    const named = new Set(text.match(/(?<=\.Values\.|condition: *)[\w.-]+/g));
    // A subchart knows its values without its own name before them.
    const isNamed = (steps: Path): boolean => [steps, steps.slice(1)].some((some) => named.has(some.join('.')));
    const value = changed.find(isNamed) ?? changed[0];
    const position = value && new ConfigText(valuesFile, textOf(valuesFile, DISK)).documents[0]?.positionOf(value);
    return position ? { ...position, file: trees.shown(valuesFile) } : inTemplate;
  }

  private changedUnknowns(before: Side['unknowns'], after: Side['unknowns']): FindingInFile[] {
    const earlier = new Map([...before].map(([file, text]) => [this.trees.later(file), text]));
    const changed = [...new Set([...after.keys(), ...earlier.keys()])].filter(
      (file) => earlier.get(file) !== after.get(file),
    );
    const message =
      'what this change does to the CRDs of the chart was not compared: it takes Helm, with the dependencies in charts/, to build both sides';
    return changed
      .filter((file) => this.trees.isChanged(file) || file.endsWith('.yaml'))
      .slice(0, 1)
      .map((file) => ({
        path: this.trees.shown(file),
        finding: notCompared(message, file, JSON.stringify(changed.map((each) => after.get(each)))),
      }));
  }
}

function sideOf({ directory }: Project): Side {
  return { directory, ...modelChart(directory) };
}
