import { join, relative } from 'node:path';
import { isFile } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { stringAt, type JsonObject, type Path } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { withOwnValues } from '../../migrate/variants.js';
import type { Position } from '../../positions.js';
import { finding } from '../../report/finding.js';
import { readInstalledCrds, type ReadChart } from '../../sources/chart-crds.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import { ConfigText } from '../../sources/kustomize/model/config-text.js';
import { readOnlyCrd } from '../../sources/manifest/composite.js';
import { differences } from '../builds/built-objects.js';
import { helmProject } from '../builds/helm.js';
import type { Project, Workshop } from '../builds/project.js';
import { notCompared } from '../not-compared.js';
import { build } from './build.js';
import type { BuiltCrd, FindingInFile, Installation } from './installation.js';
import type { Trees } from './trees.js';

interface Side extends ReadChart {
  folder: string;
  project: Project;
}

/** A template is compared by itself, for all its branches. This adds what a chart does with its own values. */
export class Charts {
  constructor(
    private readonly trees: Trees,
    private readonly workshop: () => Workshop | undefined,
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
    const [before, after] = [sideOf(trees.earlier(folder), was), sideOf(folder, is)];
    if (!before.mayHoldCrds && !after.mayHoldCrds) return undefined;

    const builtBefore = await build(was, this.workshop());
    const builtAfter = await build(is, this.workshop());
    const chartFile = trees.shown(join(folder, 'Chart.yaml'));
    const installation = { path: chartFile, covered: [new Map(), new Map()] as const, addsToFiles: true };
    if (builtBefore?.crds && builtAfter?.crds) {
      const located = ({ json, source }: BuiltCrd): ReturnType<typeof readOnlyCrd> =>
        readOnlyCrd(json, (path) => this.blame(after, join(folder, source), nameOf(json), path));
      const stays = ({ json }: BuiltCrd): boolean => builtAfter.crds.some((crd) => nameOf(crd.json) === nameOf(json));
      const coveredBy = (crds: BuiltCrd[]): Map<string, Set<string>> =>
        new Map(crds.map(({ source }) => [join(folder, source), new Set()]));
      return {
        ...installation,
        crds: [builtBefore.crds.filter(stays).map(located), builtAfter.crds.map(located)],
        covered: [coveredBy(builtBefore.crds), coveredBy(builtAfter.crds)],
        findings: this.deletions(builtBefore.crds, builtAfter.crds, after),
      };
    }

    const findings = [
      ...this.deletions(modelled(before, [true]), modelled(after, [true, undefined]), after),
      ...this.changedUnknowns(before, after),
    ];
    if (builtBefore?.crds && builtAfter?.failure) {
      const message = `what this installs was not compared: it does not build any more: ${builtAfter.failure}`;
      findings.push({ path: chartFile, finding: notCompared(message, chartFile, builtAfter.failure) });
    }
    return { ...installation, crds: [[], []], findings };
  }

  /** `helm upgrade` deletes what a template of the release no longer gives, and never looks at crds/. */
  private deletions(before: readonly BuiltCrd[], after: readonly BuiltCrd[], side: Side): FindingInFile[] {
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
    const value = changed.find(isNamed) ?? changed.find((steps) => /crd/i.test(steps.join())) ?? changed[0];
    const position = value && new ConfigText(valuesFile, textOf(valuesFile, DISK)).documents[0]?.positionOf(value);
    return position ? { ...position, file: trees.shown(valuesFile) } : inTemplate;
  }

  private changedUnknowns(before: Side, after: Side): FindingInFile[] {
    const earlier = new Map([...before.unknowns].map(([file, text]) => [this.trees.later(file), text]));
    const changed = [...new Set([...after.unknowns.keys(), ...earlier.keys()])].filter(
      (file) => earlier.get(file) !== after.unknowns.get(file),
    );
    const message =
      'what this change does to the CRDs of the chart was not compared: it takes Helm, with the dependencies in charts/, to build both sides';
    return changed
      .filter((file) => this.trees.isChanged(file) || file.endsWith('.yaml'))
      .slice(0, 1)
      .map((file) => ({
        path: this.trees.shown(file),
        finding: notCompared(message, file, JSON.stringify(changed.map((each) => after.unknowns.get(each)))),
      }));
  }
}

function sideOf(folder: string, project: Project): Side {
  return {
    folder,
    project,
    ...readInstalledCrds(
      folder,
      DISK.filesUnder(folder).filter((path) => !path.includes('/.git/')),
    ),
  };
}

function modelled({ crds, folder }: Side, installed: readonly (boolean | undefined)[]): BuiltCrd[] {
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
