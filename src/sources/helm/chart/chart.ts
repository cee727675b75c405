import { basename, dirname, join, relative } from 'node:path';
import merge from 'lodash/merge.js';
import { InputError } from '../../../errors.js';
import { ancestors } from '../../../files/paths.js';
import { textOf, type FileTree } from '../../../files/tree.js';
import { objectAt, stringAt, type JsonObject } from '../../../json.js';
import { CRD_KIND, V1BETA1 } from '../../../kubernetes/definition.js';
import { readDocuments } from '../../../yaml/documents.js';
import { DEEPEST_ARCHIVE, isPackagedChart, unpack } from './archive.js';

/** What one template needs to know of the rest of its chart. It is plain data. */
export interface Chart {
  folder: string;
  /** With what the charts above it set. */
  values: JsonObject;
  hasCrds: boolean;
  /** The templates that define helpers. Helm shares them among a chart and all its subcharts. */
  helpers: string[];
  /** The templates that may hold the v1 form of a CRD that another has as v1beta1. */
  v1Templates: string[];
}

export interface ChartFile {
  /** Relative to the chart. */
  name: string;
  text: string;
}

/** The folder of the chart whose `templates` hold this file. */
export function chartOfTemplate(file: string, tree: FileTree): string | undefined {
  const templates = ancestors(file).find(
    (folder) => basename(folder) === 'templates' && isChart(dirname(folder), tree),
  );
  return templates && dirname(templates);
}

/** The charts that a file is in: its own, then each that has that as a subchart. */
export function chartsAbove(file: string, tree: FileTree): string[] {
  const nearest = ancestors(dirname(file)).find((folder) => isChart(folder, tree));
  if (nearest === undefined) return [];
  return isSubchart(nearest, tree) ? [nearest, ...chartsAbove(nearest, tree)] : [nearest];
}

function isChart(folder: string, tree: FileTree): boolean {
  return tree.has(join(folder, 'Chart.yaml'));
}

export function isSubchart(folder: string, tree: FileTree): boolean {
  return basename(dirname(folder)) === 'charts' && isChart(dirname(dirname(folder)), tree);
}

export function readChart(folder: string, tree: FileTree): Chart {
  const templates = filesIn(folder, 'templates', tree).map(({ text }) => text);
  const crdFiles = filesIn(folder, 'crds', tree).map(({ text }) => text);
  const hasOldCrds = templates.some((text) => text.includes(V1BETA1));
  const top = chartsAbove(join(folder, 'Chart.yaml'), tree).at(-1) ?? folder;
  return {
    folder,
    values: valuesOf(folder, tree),
    hasCrds: [...templates, ...crdFiles].some((text) => text.includes(CRD_KIND)),
    helpers: helpersUnder(top, tree, 0),
    v1Templates: hasOldCrds ? templates.filter((text) => /apiextensions\.k8s\.io\/v1(?!beta)/.test(text)) : [],
  };
}

export function filesIn(chart: string, subfolder: string, tree: FileTree): ChartFile[] {
  const paths = tree.filesUnder(join(chart, subfolder));
  return paths.map((path) => ({ name: relative(chart, path), text: textOf(path, tree) }));
}

/** A chart's own come first, since they win over those of its subcharts. */
function helpersUnder(folder: string, tree: FileTree, depth: number): string[] {
  const paths = [...tree.filesUnder(join(folder, 'templates')), ...tree.filesUnder(join(folder, 'charts'))];
  return paths.flatMap((path) => {
    if (isPackagedChart(path, tree)) return depth < DEEPEST_ARCHIVE ? helpersInArchive(path, tree, depth) : [];
    const text = chartOfTemplate(path, tree) === undefined ? '' : textOf(path, tree);
    return /\{\{-?\s*define\b/.test(text) ? [text] : [];
  });
}

function helpersInArchive(path: string, tree: FileTree, depth: number): string[] {
  try {
    const inner = unpack(tree.read(path) ?? new Uint8Array());
    const chartFile = inner.filesUnder('/').find((file) => /^.[^/\\]+.Chart\.yaml$/.test(file));
    return chartFile ? helpersUnder(dirname(chartFile), inner, depth + 1) : [];
  } catch {
    // The archive gets its finding when it is opened itself.
    return [];
  }
}

function valuesOf(folder: string, tree: FileTree): JsonObject {
  const own = settingsIn(textOf(join(folder, 'values.yaml'), tree));
  if (!isSubchart(folder, tree)) return own;
  const parent = valuesOf(dirname(dirname(folder)), tree);
  const name = stringAt(settingsIn(textOf(join(folder, 'Chart.yaml'), tree)), 'name');
  return merge({}, own, objectAt(parent, name), { global: objectAt(parent, 'global') });
}

/** Helm says what is wrong with a file that it cannot read. Here such a file just says nothing. */
export function settingsIn(text: string): JsonObject {
  try {
    return objectAt(readDocuments(text)[0]?.root.value);
  } catch (error) {
    if (error instanceof InputError) return {};
    throw error;
  }
}
