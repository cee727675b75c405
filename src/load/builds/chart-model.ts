import { basename, dirname, join, relative, sep } from 'node:path';
import set from 'lodash/set.js';
import { DISK, textOf, type FileTree } from '../../files/tree.js';
import { listAt, objectAt, stringAt, valueAt, type Json, type JsonObject } from '../../json.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import type { SourceCrd } from '../../migrate/source.js';
import { FileContexts } from '../../sources/file-context.js';
import { chartOfTemplate, chartsAbove, readChart, settingsIn } from '../../sources/helm/chart/chart.js';
import { COMPOSITE_KIND } from '../../sources/manifest/composite.js';
import { readCrds } from '../../sources/read-crds.js';
import { looksTemplated } from '../../sources/template/lexer.js';
import { isAlwaysHashed, ofDependency } from './fingerprints.js';
import type { Scenario, ValueOverride } from './project.js';

/** A CRD that is written in a chart, or in a subchart that is not packaged. */
export interface ChartCrd {
  crd: SourceCrd;
  file: string;
  /** With the chart's own values. Undefined where only Helm can tell. */
  isInstalled: boolean | undefined;
}

export interface ModelledChart {
  directory: string;
  /** The minor release of Kubernetes that it was modelled for, by default the current one. */
  minor?: number;
  crds: ChartCrd[];
  /** Whether anything in it shows a sign of a CRD, or is a dependency that may hold one. */
  mayHoldCrds: boolean;
  /** Whether a CRD may get into the output in a way that only Helm can follow. */
  isIndirect: boolean;
  /** The files with CRDs that only a template can bring into the output, through `.Files`. */
  readByTemplates: string[];
  /** Whether it lists a dependency that is not in charts/. */
  lacksDependency: boolean;
  /** The files that decide its CRDs in ways that only Helm can follow, each with a text that changes when it does. */
  unknowns: Map<string, string>;
  /** More of those, which an exception names only where none of the others has changed. */
  moreUnknowns: Map<string, string>;
}

const PROSE = /\.(md|txt)$/;

/** What a chart installs, as far as that can be told without Helm. */
export function modelChart(directory: string, { overrides = [], minor }: Scenario = {}): ModelledChart {
  const tree = withOverrides(directory, overrides);
  const files = DISK.filesUnder(directory).filter((path) => !relative(directory, path).split(sep).includes('.git'));
  const contexts = new FileContexts(tree);
  const texts = new Map(files.map((file) => [file, textOf(file, DISK)]));
  const namingCrds = files.filter((file) => [CRD_KIND, COMPOSITE_KIND].some((kind) => texts.get(file)?.includes(kind)));
  const crds = namingCrds.filter(isRendered).flatMap((file) => {
    const text = texts.get(file) ?? '';
    const found = readCrds(text, contexts.of(file, text, false)).crds.filter(({ isEmbedded }) => !isEmbedded);
    const isEnabled = chartsAbove(file, DISK).every(
      (chart) => !isWithinTop(chart, directory) || isDependencyEnabled(chart, tree),
    );
    return found.map((crd) => ({ crd, file, isInstalled: isEnabled && (crd.isPrinted ? crd.isPrinted(minor) : true) }));
  });

  // A CRD in a helper, in the values or in any other file gets into the output by way of some template.
  const readsFiles = [...texts.values()].some((text) => /\.Files\b/.test(text));
  const isIndirect =
    crds.some(({ isInstalled }) => isInstalled === undefined) ||
    namingCrds.some(
      (file) => !isRendered(file) && !PROSE.test(file) && (isHelper(file) || isValues(file) || readsFiles),
    );

  // The template of a CRD may take a part of a schema from any file, also through a helper.
  const mayTakeSchemaFromFile =
    [...texts].some(
      ([file, text]) =>
        (isHelper(file) || namingCrds.includes(file)) &&
        chartOfTemplate(file, DISK) !== undefined &&
        /\.Files\b/.test(text),
    ) && namingCrds.length > 0;

  // Annotations from the values or from a helper may make a CRD a hook.
  const mayComputeAnnotations = crds.some(({ file }) =>
    /\{\{.*\b(toYaml|include|template|range)\b/.test(texts.get(file) ?? ''),
  );

  const unknowns = new Map<string, string>();
  const moreUnknowns = new Map<string, string>();
  let lacksDependency = false;
  for (const [file, text] of texts) {
    const name = basename(file);
    const dependencies = /^(Chart|requirements)\.yaml$/.test(name) ? unseenDependencies(file, text) : [];
    if (dependencies.length > 0) {
      unknowns.set(file, JSON.stringify(dependencies.map(({ fingerprint }) => fingerprint)));
      // Any value that it is given may be the one that switches its CRDs, and its parents can set those too.
      const values = JSON.stringify(dependencies.map((dependency) => dependency.values));
      moreUnknowns.set(join(dirname(file), 'values.yaml'), values);
      lacksDependency ||= dependencies.some(({ isMissing }) => isMissing);
    } else if (/\.(tgz|tar\.gz)$/.test(name) || (name === '.helmignore' && namingCrds.length > 0)) {
      unknowns.set(file, text);
    } else if (isIndirect && (isValues(file) || isHelper(file) || (isRendered(file) && mayPrintOthers(text)))) {
      (isAlwaysHashed(file, text) ? unknowns : moreUnknowns).set(file, text);
    } else if (mayTakeSchemaFromFile && isData(file) && !namingCrds.includes(file)) {
      moreUnknowns.set(file, text);
    } else if (mayComputeAnnotations && (isValues(file) || isHelper(file)) && text.includes('helm.sh/hook')) {
      moreUnknowns.set(file, String(text.match(/helm\.sh\/hook.*/g)));
    }
  }
  return {
    directory,
    minor,
    crds,
    readByTemplates: readsFiles ? namingCrds.filter((file) => !isRendered(file) && !PROSE.test(file)) : [],
    unknowns,
    moreUnknowns,
    isIndirect,
    lacksDependency,
    mayHoldCrds: namingCrds.length + unknowns.size > 0,
  };
}

function withOverrides(chart: string, overrides: readonly ValueOverride[]): FileTree {
  if (overrides.length === 0) return DISK;
  const values = structuredClone(settingsOf(chart, 'values.yaml'));
  for (const { path, value } of overrides) set(values, path, value);
  const valuesFile = join(chart, 'values.yaml');
  return { ...DISK, read: (path) => (path === valuesFile ? Buffer.from(JSON.stringify(values)) : DISK.read(path)) };
}

function mayPrintOthers(template: string): boolean {
  return /\.Files\b|\b(include|template|tpl|toYaml|toJson|range)\b/.test(template) && looksTemplated(template);
}

/** A file that Helm itself makes no use of. */
function isData(file: string): boolean {
  const isOfHelm = /^((Chart|requirements)\.(yaml|lock)|values\.(yaml|schema\.json))$/.test(basename(file));
  return !isOfHelm && !PROSE.test(file) && !isRendered(file) && chartOfTemplate(file, DISK) === undefined;
}

function isValues(file: string): boolean {
  return basename(file) === 'values.yaml';
}

function isWithinTop(chart: string, top: string): boolean {
  return chart !== top && !relative(top, chart).startsWith('..');
}

function isHelper(file: string): boolean {
  return chartOfTemplate(file, DISK) !== undefined && basename(file).startsWith('_');
}

export function isRendered(file: string): boolean {
  const [chart = ''] = chartsAbove(file, DISK);
  const [subdirectory] = relative(chart, file).split(sep);
  return subdirectory === 'crds'
    ? /\.(ya?ml|json)$/.test(file)
    : subdirectory === 'templates' && !isHelper(file) && basename(file) !== 'NOTES.txt';
}

function settingsOf(chart: string, name: string): JsonObject {
  return settingsIn(textOf(join(chart, name), DISK));
}

/** Those that are no directory in the chart, with the values that are given to them. */
function unseenDependencies(
  file: string,
  text: string,
): { fingerprint: JsonObject; values: Json; isMissing: boolean }[] {
  const chart = dirname(file);
  const dependencies = listAt(settingsIn(text), 'dependencies').map((each) => objectAt(each));
  const isDirectory = (name: string): boolean => DISK.has(join(chart, 'charts', name, 'Chart.yaml'));
  const unseen = dependencies.filter((each) => each.alias !== undefined || !isDirectory(stringAt(each, 'name')));
  const { values } = unseen.length > 0 ? readChart(chart, DISK) : { values: {} };
  return unseen.map((dependency) => {
    const name = stringAt(dependency, 'name');
    const own = objectAt(values, stringAt(dependency.alias ?? name));
    const isEnabled = isSwitchedOn(dependency, values);
    const isPackaged = DISK.filesUnder(join(chart, 'charts')).some((path) => basename(path).startsWith(`${name}-`));
    return {
      fingerprint: ofDependency(dependency, isEnabled, own),
      values: isEnabled ? [own, objectAt(values, 'global')] : null,
      isMissing: !isDirectory(name) && !isPackaged,
    };
  });
}

function isDependencyEnabled(subchart: string, tree: FileTree): boolean {
  const parent = dirname(dirname(subchart));
  const name = stringAt(settingsOf(subchart, 'Chart.yaml'), 'name');
  const listed = ['Chart.yaml', 'requirements.yaml'].flatMap((file) =>
    listAt(settingsOf(parent, file), 'dependencies'),
  );
  const dependency = objectAt(listed.find((each) => stringAt(each, 'name') === name));
  // A condition may name one of the subchart's own values.
  return isSwitchedOn(dependency, { ...readChart(parent, tree).values, [name]: readChart(subchart, tree).values });
}

/** Mirrors Helm: pkg/chartutil/dependencies.go. The first condition that is a boolean decides, and otherwise the tags do. */
function isSwitchedOn(dependency: JsonObject, values: JsonObject): boolean {
  const conditions = stringAt(dependency, 'condition')
    .split(',')
    .map((path) => valueAt(values, path.trim().split('.')));
  const tags = listAt(dependency, 'tags').map((tag) => valueAt(values, ['tags', stringAt(tag)]));
  return conditions.find((value) => typeof value === 'boolean') ?? (tags.includes(true) || !tags.includes(false));
}
