import { basename, join } from 'node:path';
import uniq from 'lodash/uniq.js';
import { DISK, textOf } from '../../files/tree.js';
import { listAt, stringAt, valueAt } from '../../json.js';
import { CRD_KIND, nameOf } from '../../kubernetes/definition.js';
import { chartOfTemplate, chartsAbove, readChart, settingsIn } from '../../sources/helm/chart/chart.js';
import type { ModelledChart } from '../builds/chart-model.js';
import type { Simulation } from './simulate.js';

// Many charts print their CRDs only with a value such as `installCRDs: true`. Their users keep that value when they upgrade.

const CONDITION = /\{\{-?\s*(?:else\s+)?if\b[^]*?\}\}/g;
const VALUE = /(?<=\.Values\.)\w+(\.\w+)*/g;

/**
 * Adds the hazards for the CRDs that the first chart installs only when a value is switched on. `upgradeWith` gives the
 * upgrade of a user who has set some.
 */
export async function withSwitchedOnCrds(
  withOwnValues: Simulation,
  chart: ModelledChart,
  upgradeWith: (switches: readonly string[]) => Promise<Simulation | undefined>,
): Promise<Simulation> {
  const candidates = switchesOf(chart);
  // Each by itself, since a chart may reject two together. Then all, since one condition may lie inside another.
  const choices = [...candidates.map((name) => [name]), ...(candidates.length > 1 ? [candidates] : [])];
  const byDefault = new Set(withOwnValues.installed.crds.map(({ json }) => nameOf(json)));
  const [hazards, kept] = [[...withOwnValues.hazards], [...withOwnValues.kept]];
  for (const switches of choices) {
    const simulation = await upgradeWith(switches);
    const isNews = (name: string): boolean => !byDefault.has(name) && !hazards.some(({ crd }) => crd === name);
    const installed = new Set(simulation?.installed.crds.map(({ json }) => nameOf(json)));
    const news = simulation?.hazards.filter(({ crd }) => installed.has(crd) && isNews(crd)) ?? [];
    hazards.push(...news.map((hazard) => ({ ...hazard, switches })));
    kept.push(...(simulation?.kept ?? []));
  }
  return { ...withOwnValues, hazards, kept: uniq(kept) };
}

/** The values that are off, and that a template of CRDs or the condition of a dependency asks for. */
function switchesOf({ directory, crds, isIndirect, unknowns }: ModelledChart): string[] {
  const hasAllInSight = crds.every(({ isInstalled }) => isInstalled) && !isIndirect && unknowns.size === 0;
  const files = hasAllInSight ? [] : DISK.filesUnder(directory);
  const templates = files.filter((file) => chartOfTemplate(file, DISK) !== undefined);
  const conditionsIn = (file: string): string[] => textOf(file, DISK).match(CONDITION) ?? [];
  const ofCrds = templates.filter((file) => mayPrintCrds(textOf(file, DISK)));
  const asksHelpers = ofCrds.flatMap(conditionsIn).some((condition) => /\binclude\b/.test(condition));
  const helpers = asksHelpers ? templates.filter((file) => basename(file).startsWith('_')) : [];

  const named = [
    ...[...ofCrds, ...helpers].map((file) => ({ file, names: conditionsIn(file).join().match(VALUE) ?? [] })),
    ...files
      .filter((file) => /^(Chart|requirements)\.yaml$/.test(basename(file)))
      .map((file) => ({ file, names: conditionsOfDependencies(file) })),
  ];
  return uniq(named.flatMap(({ file, names }) => switchedOff(file, names)));
}

/** A template with no `kind` of its own prints what a helper gives it. */
function mayPrintCrds(text: string): boolean {
  const onlyIncludes = /\b(include|template)\s+"/.test(text) && !/^kind:|\bdefine\b/m.test(text);
  return text.includes(CRD_KIND) || /\.Files\b/.test(text) || onlyIncludes;
}

function conditionsOfDependencies(file: string): string[] {
  return listAt(settingsIn(textOf(file, DISK)), 'dependencies')
    .flatMap((dependency) => stringAt(dependency, 'condition').split(','))
    .map((name) => name.trim())
    .filter((name) => /^[\w-]+(\.[\w-]+)*$/.test(name));
}

/** Those of the values that a file names which are not on, as a user of the outermost chart would name them. */
function switchedOff(file: string, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const charts = chartsAbove(file, DISK);
  const { values } = readChart(charts[0] ?? '', DISK);
  const subcharts = charts.slice(0, -1).toReversed();
  const prefix = subcharts.map((chart) => stringAt(settingsIn(textOf(join(chart, 'Chart.yaml'), DISK)), 'name'));
  return names
    .filter((name) => (valueAt(values, name.split('.')) ?? false) === false)
    .map((name) => (name.startsWith('global.') ? name : [...prefix, name].join('.')));
}
