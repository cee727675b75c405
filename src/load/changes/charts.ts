import { join, relative } from 'node:path';
import { isFile } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { differences, stringAt, type JsonObject, type Path } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { withOwnValues } from '../../migrate/variants.js';
import type { Position } from '../../positions.js';
import { finding } from '../../report/finding.js';
import { notCompared } from '../../report/not-compared.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import { ConfigText } from '../../sources/kustomize/model/config-text.js';
import { readOnlyCrd } from '../../sources/manifest/composite.js';
import { Builds } from '../builds/builds.js';
import { modelChart, type ModelledChart } from '../builds/chart-model.js';
import { helmProject } from '../builds/helm.js';
import type { BuiltCrd } from '../builds/output.js';
import type { Project } from '../builds/project.js';
import { noteOnFailure, type FindingInFile, type Installation } from './installation.js';
import type { Trees } from './trees.js';

interface Side extends ModelledChart {
  folder: string;
}

/** A CRD that a chart installs, and the file that it comes from, relative to the chart. */
interface Installed {
  json: JsonObject;
  source: string;
}

/** A template is compared by itself, for all its branches. This adds what a chart does with its own values. */
export class Charts {
  constructor(
    private readonly trees: Trees,
    private readonly builds: Builds,
  ) {}

  /** Undefined where it has not changed, is new or gone, or holds no CRD. */
  async installationOf(folder: string): Promise<Installation | undefined> {
    const { trees } = this;
    trees.prepare();
    const folders = [trees.earlier(folder), folder];
    if (!folders.every((each) => isFile(join(each, 'Chart.yaml')))) return undefined;
    const [was, is] = folders.map(helmProject) as [Project, Project];
    if (![...is.reads, ...was.reads.map((path) => trees.later(path))].some((path) => trees.isChanged(path)))
      return undefined;
    const [before, after] = [sideOf(was), sideOf(is)];
    if (!before.mayHoldCrds && !after.mayHoldCrds) return undefined;

    const builtBefore = await this.builds.build(was);
    const builtAfter = await this.builds.build(is);
    const chartFile = trees.shown(join(folder, 'Chart.yaml'));
    const installation = { path: chartFile, covered: [new Map(), new Map()] as const, addsToFiles: true };
    if (builtBefore?.crds && builtAfter?.crds) {
      const [old, current] = [installedBy(builtBefore.crds), installedBy(builtAfter.crds)];
      const located = ({ json, source }: Installed): ReturnType<typeof readOnlyCrd> =>
        readOnlyCrd(json, (path) => this.blame(after, join(folder, source), nameOf(json), path));
      const stays = ({ json }: Installed): boolean => current.some((crd) => nameOf(crd.json) === nameOf(json));
      const coveredBy = (crds: Installed[]): Map<string, Set<string>> =>
        new Map(crds.map(({ source }) => [join(folder, source), new Set()]));
      return {
        ...installation,
        crds: [old.filter(stays).map(located), current.map(located)],
        covered: [coveredBy(old), coveredBy(current)],
        findings: this.deletions(old, current, after),
      };
    }

    const findings = [
      ...this.deletions(modelled(before, [true]), modelled(after, [true, undefined]), after),
      ...[
        ...this.changedUnknowns(before.unknowns, after.unknowns),
        ...this.changedUnknowns(before.moreUnknowns, after.moreUnknowns),
      ].slice(0, 1),
    ];
    if (builtBefore?.crds && builtAfter?.failure) {
      const message = `what this installs was not compared: it does not build any more: ${builtAfter.failure.reason}`;
      findings.push({ path: chartFile, finding: notCompared(message, chartFile, builtAfter.failure.fingerprint) });
    } else findings.push(...noteOnFailure(chartFile, builtBefore, builtAfter));
    return { ...installation, crds: [[], []], findings };
  }

  /** `helm upgrade` deletes what a template of the release no longer gives, and never looks at crds/. */
  private deletions(before: readonly Installed[], after: readonly Installed[], side: Side): FindingInFile[] {
    return before.flatMap(({ json, source }) => {
      const crd = nameOf(json);
      const copies = after.filter((each) => nameOf(each.json) === crd);
      const [moved] = copies;
      const isDeleted = isTemplate(source) && !copies.some((each) => isTemplate(each.source)) && !outlivesRelease(json);
      if (moved && !isDeleted) return [];
      const consequence = isDeleted
        ? `\`helm upgrade\` deletes ${crd} and all its objects`
        : `a new install lacks ${crd}`;
      const cause = moved
        ? 'it moved from templates/ to crds/, and had no helm.sh/resource-policy: keep'
        : 'with its own values, the chart no longer holds it';
      const { file = '', ...position } = this.blame(side, join(side.folder, moved?.source ?? source), crd, []);
      const change = moved ? 'CRD: moved to crds/' : 'CRD: removed';
      return [
        {
          path: file,
          finding: finding('crd-missing', `${consequence}: ${cause}`, { crd, impact: 'breaking', change, ...position }),
        },
      ];
    });
  }

  /** In the template if that has changed, and otherwise at a changed value that it names. */
  private blame(side: Side, template: string, name: string, path: Path): Position {
    const { trees } = this;
    const variants = side.crds.filter(({ file }) => file === template).flatMap(({ crd }) => crd.variants);
    const ofName = variants.filter(({ json }) => nameOf(json) === name);
    const variant = withOwnValues(ofName) ?? variants[0];
    const file = isFile(template) || isFile(trees.earlier(template)) ? template : join(side.folder, 'Chart.yaml');
    const inTemplate = { line: 1, column: 1, ...variant?.positionOf(path), file: trees.shown(file) };
    const valuesFile = join(side.folder, 'values.yaml');
    if (trees.isChanged(template) || !trees.isChanged(valuesFile)) return inTemplate;

    const changed = differences(
      settingsIn(textOf(trees.earlier(valuesFile), DISK)),
      settingsIn(textOf(valuesFile, DISK)),
    );
    const text = textOf(template, DISK) + textOf(join(side.folder, 'Chart.yaml'), DISK);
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

function sideOf({ folder }: Project): Side {
  return { folder, ...modelChart(folder) };
}

function installedBy(crds: readonly BuiltCrd[]): Installed[] {
  return crds.filter(({ isEmbedded }) => !isEmbedded).map(({ json, document }) => ({ json, source: document.source }));
}

function modelled({ crds, folder }: Side, installed: readonly (boolean | undefined)[]): Installed[] {
  return crds
    .filter(({ isInstalled }) => installed.includes(isInstalled))
    .flatMap(({ crd: { variants }, file }) => {
      const variant = withOwnValues(variants);
      return variant ? [{ json: variant.json, source: relative(folder, file) }] : [];
    });
}

function isTemplate(source: string): boolean {
  return /^(charts\/[^/]+\/)*templates\//.test(source);
}

/** A hook is no part of a release either. */
function outlivesRelease(crd: JsonObject): boolean {
  const annotation = (key: string): string => stringAt(crd, 'metadata', 'annotations', key);
  return annotation('helm.sh/resource-policy') === 'keep' || annotation('helm.sh/hook') !== '';
}
