import { basename, dirname, join, sep } from 'node:path';
import uniqBy from 'lodash/uniqBy.js';
import { isWithin } from '../../files/paths.js';
import { listAt, objectAt, stringAt, valueAt, type Json, type JsonObject } from '../../json.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import type { Scenario, ValueOverride } from '../builds/project.js';

// Many charts print their CRDs only with a value such as `installCRDs: true`. Their users keep that value when they upgrade.

/** A file of a chart, also from inside a packaged subchart. */
export interface ChartText {
  path: string;
  text?: string;
}

interface Subchart {
  directory: string;
  settings: JsonObject;
  values: JsonObject;
  /** The keys under which a user of the outermost chart gives it values. */
  prefix: string[];
}

const CONDITION = /\{\{-?\s*(?:else\s+)?if\b[^]*?\}\}/g;
const VALUE = /\.Values\.(\w+(?:\)?\.\w+)*)(?:\s+"([\w-]+)")?/g;

/** Each value by itself, since a chart may reject two together. Then all, since one condition may lie inside another. */
export function switchingOnCrds(files: readonly ChartText[]): Scenario[] {
  const charts = subchartsOf(files);
  const wanted = charts.flatMap((chart) => {
    const below = files.filter(({ path }) => isWithin(path, chart.directory));
    if (!below.some(({ text }) => text?.includes(CRD_KIND))) return [];
    const own = below.filter(({ path }) => isWithin(path, join(chart.directory, 'templates')));
    return [...ofTemplates(own), ...ofDependencies(chart)].flatMap((override) => ifDifferent(override, chart, charts));
  });
  const overrides = uniqBy(wanted, (override) => JSON.stringify(override));
  const switches = overrides.filter(({ value }) => value === true);
  return [...overrides.map((each) => [each]), ...(switches.length > 1 ? [switches] : [])].map((some) => ({
    overrides: some,
  }));
}

/** Another release matters only to a chart that asks for it. */
export function onOtherReleases(files: readonly ChartText[], minors: readonly number[]): Scenario[] {
  const templates = files.filter(({ path }) => path.split(sep).includes('templates'));
  const texts = [...templates.filter(mayPrintCrds).map(({ text = '' }) => text), ...conditionsOfCrds(templates)];
  const asks = texts.some((text) => text.includes('.KubeVersion'));
  return asks ? minors.map((minor) => ({ minor })) : [];
}

/** "with installCRDs=true" */
export function describeScenario({ overrides = [], minor }: Scenario): string {
  if (minor !== undefined) return `on Kubernetes 1.${minor}`;
  return `with ${overrides.map(({ path, value }) => `${path.join('.')}=${value}`).join(' and ')}`;
}

/** Those in the templates of CRDs, and in the helpers if one of those asks a helper. */
function conditionsOfCrds(templates: readonly ChartText[]): string[] {
  const conditionsIn = ({ text = '' }: ChartText): string[] => text.match(CONDITION) ?? [];
  const conditions = templates.filter(mayPrintCrds).flatMap(conditionsIn);
  const asksHelpers = conditions.some((condition) => /\binclude\b/.test(condition));
  const helpers = asksHelpers ? templates.filter(({ path }) => basename(path).startsWith('_')) : [];
  return [...conditions, ...helpers.flatMap(conditionsIn)];
}

function ofTemplates(templates: readonly ChartText[]): ValueOverride[] {
  return conditionsOfCrds(templates).flatMap((condition) =>
    [...condition.matchAll(VALUE)].flatMap(([, name = '', word]) => {
      const path = name.replaceAll(')', '').split('.');
      const values = /\bnot\b/.test(condition) ? [true, false] : [true];
      return (word !== undefined && /\beq\b/.test(condition) ? [word] : values).map((value) => ({ path, value }));
    }),
  );
}

/** A template with no `kind` of its own prints what a helper or a file gives it. */
function mayPrintCrds({ text = '' }: ChartText): boolean {
  const printsOthers = /\b(include|template)\s+"/.test(text) && !/\bdefine\b/.test(text);
  return text.includes(CRD_KIND) || (!/^kind:/m.test(text) && (printsOthers || text.includes('.Files')));
}

function ofDependencies({ settings }: Subchart): ValueOverride[] {
  return listAt(settings, 'dependencies')
    .flatMap((dependency) => [
      ...stringAt(dependency, 'condition').split(','),
      ...listAt(dependency, 'tags').map((tag) => `tags.${stringAt(tag)}`),
    ])
    .filter((name) => /^\s*[\w-]+(\.[\w-]+)*\s*$/.test(name))
    .map((name) => ({ path: name.trim().split('.'), value: true }));
}

/** As a user of the outermost chart would write it. Nothing where it is so already, or where the value is of another type. */
function ifDifferent({ path, value }: ValueOverride, chart: Subchart, charts: readonly Subchart[]): ValueOverride[] {
  const isShared = path[0] === 'global' || path[0] === 'tags';
  const current = charts
    .filter(({ directory }) => isWithin(chart.directory, directory))
    .map(({ values, prefix }) => valueAt(values, [...(isShared ? [] : chart.prefix.slice(prefix.length)), ...path]))
    .find((each): each is Json => each !== undefined && each !== null);
  const differs = current === undefined ? value !== false : current !== value && typeof current === typeof value;
  return differs ? [{ path: isShared ? path : [...chart.prefix, ...path], value }] : [];
}

/** The chart itself and all below it, the outer ones first. */
function subchartsOf(files: readonly ChartText[]): Subchart[] {
  const settingsAt = (file: string): JsonObject => settingsIn(files.find(({ path }) => path === file)?.text ?? '');
  const directories = files.filter(({ path }) => basename(path) === 'Chart.yaml').map(({ path }) => dirname(path));
  const charts: Subchart[] = [];
  for (const directory of directories.toSorted((a, b) => a.length - b.length)) {
    const settings = {
      ...settingsAt(join(directory, 'requirements.yaml')),
      ...settingsAt(join(directory, 'Chart.yaml')),
    };
    const parent = charts.findLast((chart) => isWithin(directory, chart.directory));
    const listed = listAt(parent?.settings, 'dependencies').find((each) => objectAt(each).name === settings.name);
    const key = stringAt(listed, 'alias') || stringAt(settings, 'name');
    const prefix = parent ? [...parent.prefix, key] : [];
    if (prefix.every((step) => /^[\w-]+$/.test(step)))
      charts.push({ directory, settings, values: settingsAt(join(directory, 'values.yaml')), prefix });
  }
  return charts;
}
