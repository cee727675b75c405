import { basename, dirname, join, relative, sep } from 'node:path';
import { DISK, textOf } from '../files/tree.js';
import { listAt, objectAt, stringAt, valueAt, type JsonObject } from '../json.js';
import { CRD_KIND } from '../kubernetes/definition.js';
import type { SourceCrd } from '../migrate/source.js';
import { FileContexts } from './file-context.js';
import { chartOfTemplate, chartsAbove, readChart, settingsIn } from './helm/chart/chart.js';
import { COMPOSITE_KIND } from './manifest/composite.js';
import { openSource } from './open-source.js';

/** A CRD that is written in a chart, or in a subchart that is not packaged. */
export interface ChartCrd {
  crd: SourceCrd;
  file: string;
  /** With the chart's own values. Undefined where only Helm can tell. */
  isInstalled: boolean | undefined;
}

export interface ReadChart {
  crds: ChartCrd[];
  /** Whether anything in it shows a sign of a CRD, or is a dependency that may hold one. */
  mayHoldCrds: boolean;
  /** What decides its CRDs in ways that only Helm can follow, by file. */
  unknowns: Map<string, string>;
}

const READS_FILES = /\.Files\b/;

/** What a chart installs, as far as that can be told without Helm. */
export function readInstalledCrds(folder: string, files: readonly string[]): ReadChart {
  const contexts = new FileContexts(DISK);
  const texts = new Map(files.map((file) => [file, textOf(file, DISK)]));
  const namingCrds = files.filter((file) => [CRD_KIND, COMPOSITE_KIND].some((kind) => texts.get(file)?.includes(kind)));
  const crds = namingCrds.filter(isRendered).flatMap((file) => {
    const text = texts.get(file) ?? '';
    const found = openSource(text, contexts.of(file, text, false), 'none').crds;
    const isEnabled = chartsAbove(file, DISK).every(
      (chart) => !isWithinTop(chart, folder) || isDependencyEnabled(chart),
    );
    return found.map((crd) => ({ crd, file, isInstalled: isEnabled && (crd.isPrinted ? crd.isPrinted() : true) }));
  });

  // A CRD in a helper or in any other file gets into the output by way of some template, which the values steer.
  const isIndirect =
    crds.some(({ isInstalled }) => isInstalled === undefined) ||
    namingCrds.some(
      (file) =>
        !isRendered(file) &&
        /\bplural\b/.test(texts.get(file) ?? '') &&
        !/\.(md|txt)$/.test(file) &&
        (isHelper(file) || files.some((each) => READS_FILES.test(texts.get(each) ?? ''))),
    );
  const unknowns = new Map<string, string>();
  for (const [file, text] of texts) {
    const name = basename(file);
    const dependencies = /^(Chart|requirements)\.yaml$/.test(name) ? unseenDependencies(file, text) : [];
    const steers =
      name === 'values.yaml' ||
      isHelper(file) ||
      (isRendered(file) && (READS_FILES.test(text) || (/\b(include|template)\b/.test(text) && !/^kind:/m.test(text))));
    if (dependencies.length > 0) unknowns.set(file, JSON.stringify(dependencies));
    else if (
      /\.(tgz|tar\.gz)$/.test(name) ||
      (name === '.helmignore' && namingCrds.length > 0) ||
      (isIndirect && steers)
    )
      unknowns.set(file, text);
  }
  return { crds, unknowns, mayHoldCrds: namingCrds.length + unknowns.size > 0 };
}

function isWithinTop(chart: string, top: string): boolean {
  return chart !== top && !relative(top, chart).startsWith('..');
}

function isHelper(file: string): boolean {
  return chartOfTemplate(file, DISK) !== undefined && basename(file).startsWith('_');
}

function isRendered(file: string): boolean {
  const [chart = ''] = chartsAbove(file, DISK);
  const [subfolder] = relative(chart, file).split(sep);
  return subfolder === 'crds'
    ? /\.(ya?ml|json)$/.test(file)
    : subfolder === 'templates' && !isHelper(file) && basename(file) !== 'NOTES.txt';
}

function settingsOf(chart: string, name: string): JsonObject {
  return settingsIn(textOf(join(chart, name), DISK));
}

/** Those that are no folder in the chart, with the values that switch them and are given to them. */
function unseenDependencies(file: string, text: string): JsonObject[] {
  const chart = dirname(file);
  const dependencies = listAt(settingsIn(text), 'dependencies').map((each) => objectAt(each));
  const unseen = dependencies.filter(
    (each) => each.alias !== undefined || !DISK.has(join(chart, 'charts', stringAt(each, 'name'), 'Chart.yaml')),
  );
  const { values } = unseen.length > 0 ? readChart(chart, DISK) : { values: {} };
  return unseen.map((dependency) => {
    const own = objectAt(values, stringAt(dependency.alias ?? dependency.name));
    const aboutCrds = JSON.stringify(own).match(/"\w*crd\w*":(\{[^}]*\}|\w+)/gi) ?? [];
    return { ...dependency, isEnabled: isSwitchedOn(dependency, values), aboutCrds: [...aboutCrds] };
  });
}

function isDependencyEnabled(subchart: string): boolean {
  const parent = dirname(dirname(subchart));
  const name = stringAt(settingsOf(subchart, 'Chart.yaml'), 'name');
  const listed = ['Chart.yaml', 'requirements.yaml'].flatMap((file) =>
    listAt(settingsOf(parent, file), 'dependencies'),
  );
  const dependency = objectAt(listed.find((each) => stringAt(each, 'name') === name));
  // A condition may name one of the subchart's own values.
  return isSwitchedOn(dependency, { ...readChart(parent, DISK).values, [name]: readChart(subchart, DISK).values });
}

/** Mirrors Helm: pkg/chartutil/dependencies.go. The first condition that is a boolean decides, and otherwise the tags do. */
function isSwitchedOn(dependency: JsonObject, values: JsonObject): boolean {
  const conditions = stringAt(dependency, 'condition')
    .split(',')
    .map((path) => valueAt(values, path.trim().split('.')));
  const tags = listAt(dependency, 'tags').map((tag) => valueAt(values, ['tags', stringAt(tag)]));
  return conditions.find((value) => typeof value === 'boolean') ?? (tags.includes(true) || !tags.includes(false));
}
