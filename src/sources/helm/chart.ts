import { basename, dirname, join } from 'node:path';
import { InputError } from '../../errors.js';
import { decodeLoosely } from '../../files/encoding.js';
import { ancestors } from '../../files/paths.js';
import type { FileTree } from '../../files/tree.js';
import { objectAt, stringAt, type JsonObject } from '../../json.js';
import { V1BETA1 } from '../../kubernetes/crd.js';
import { readDocuments } from '../../yaml/documents.js';

/** What one template needs to know of the rest of its chart. It is plain data. */
export interface Chart {
  folder: string;
  values: JsonObject;
  /** The range of Kubernetes versions that Chart.yaml allows, if it says. */
  kubeVersion: string;
  /** The templates that define helpers, and those that may hold the v1 form of a CRD that another has as v1beta1. */
  helpers: string[];
  v1Templates: string[];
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
  const isSubchart = basename(dirname(nearest)) === 'charts' && isChart(dirname(dirname(nearest)), tree);
  return isSubchart ? [nearest, ...chartsAbove(nearest, tree)] : [nearest];
}

function isChart(folder: string, tree: FileTree): boolean {
  return tree.has(join(folder, 'Chart.yaml'));
}

export function readChart(folder: string, tree: FileTree): Chart {
  const textOf = (path: string): string => decodeLoosely(tree.read(path) ?? new Uint8Array());
  const templates = tree.filesUnder(join(folder, 'templates')).map(textOf);
  const hasOldCrds = templates.some((text) => text.includes(V1BETA1));
  return {
    folder,
    values: settingsIn(textOf(join(folder, 'values.yaml'))),
    kubeVersion: stringAt(settingsIn(textOf(join(folder, 'Chart.yaml'))), 'kubeVersion'),
    helpers: templates.filter((text) => /\{\{-?\s*define\b/.test(text)),
    v1Templates: hasOldCrds ? templates.filter((text) => /apiextensions\.k8s\.io\/v1(?!beta)/.test(text)) : [],
  };
}

/** Helm says what is wrong with a file that it cannot read. Here such a file just says nothing. */
function settingsIn(text: string): JsonObject {
  try {
    return objectAt(readDocuments(text)[0]?.root.value);
  } catch (error) {
    if (error instanceof InputError) return {};
    throw error;
  }
}
