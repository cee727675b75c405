import { basename, dirname, join, relative } from 'node:path';
import merge from 'lodash/merge.js';
import { InputError } from '../../../errors.js';
import { ancestors } from '../../../files/paths.js';
import { textOf, type FileTree } from '../../../files/tree.js';
import { objectAt, stringAt, type JsonObject } from '../../../json.js';
import { CRD_KIND, V1BETA1 } from '../../../kubernetes/definition.js';
import { positionFinder } from '../../../positions.js';
import { describeFailure } from '../../../report/failure.js';
import type { Finding } from '../../../report/finding.js';
import { readDocuments } from '../../../yaml/documents.js';
import { DEEPEST_ARCHIVE, isPackagedChart, unpack } from './archive.js';

/** What one template needs to know of the rest of its chart. It is plain data. */
export interface Chart {
  directory: string;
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

/** The directory of the chart whose `templates` hold this file. */
export function chartOfTemplate(file: string, tree: FileTree): string | undefined {
  const templates = ancestors(file).find(
    (directory) => basename(directory) === 'templates' && isChart(dirname(directory), tree),
  );
  return templates && dirname(templates);
}

/** The charts that a file is in: its own, then each that has that as a subchart. */
export function chartsAbove(file: string, tree: FileTree): string[] {
  const nearest = ancestors(dirname(file)).find((directory) => isChart(directory, tree));
  if (nearest === undefined) return [];
  return isSubchart(nearest, tree) ? [nearest, ...chartsAbove(nearest, tree)] : [nearest];
}

function isChart(directory: string, tree: FileTree): boolean {
  return tree.has(join(directory, 'Chart.yaml'));
}

export function isSubchart(directory: string, tree: FileTree): boolean {
  return basename(dirname(directory)) === 'charts' && isChart(dirname(dirname(directory)), tree);
}

export function readChart(directory: string, tree: FileTree): Chart {
  const templates = filesIn(directory, 'templates', tree).map(({ text }) => text);
  const crdFiles = filesIn(directory, 'crds', tree).map(({ text }) => text);
  const hasOldCrds = templates.some((text) => text.includes(V1BETA1));
  const top = chartsAbove(join(directory, 'Chart.yaml'), tree).at(-1) ?? directory;
  return {
    directory,
    values: valuesOf(directory, tree),
    hasCrds: [...templates, ...crdFiles].some((text) => text.includes(CRD_KIND)),
    helpers: helpersUnder(top, tree, 0),
    v1Templates: hasOldCrds ? templates.filter((text) => /apiextensions\.k8s\.io\/v1(?!beta)/.test(text)) : [],
  };
}

export function filesIn(chart: string, subdirectory: string, tree: FileTree): ChartFile[] {
  const paths = tree.filesUnder(join(chart, subdirectory));
  return paths.map((path) => ({ name: relative(chart, path), text: textOf(path, tree) }));
}

/** A chart's own come first, since they win over those of its subcharts. */
function helpersUnder(directory: string, tree: FileTree, depth: number): string[] {
  const paths = [...tree.filesUnder(join(directory, 'templates')), ...tree.filesUnder(join(directory, 'charts'))];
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

function valuesOf(directory: string, tree: FileTree): JsonObject {
  const own = settingsIn(textOf(join(directory, 'values.yaml'), tree));
  if (!isSubchart(directory, tree)) return own;
  const parent = valuesOf(dirname(dirname(directory)), tree);
  const name = stringAt(settingsIn(textOf(join(directory, 'Chart.yaml'), tree)), 'name');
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

/** Why `settingsIn` gives nothing for a text, if it cannot be read. */
export function faultOfSettings(text: string): Finding | undefined {
  try {
    readDocuments(text);
    return undefined;
  } catch (error) {
    return describeFailure(error, positionFinder(text)(error instanceof InputError ? error.offset : 0));
  }
}
