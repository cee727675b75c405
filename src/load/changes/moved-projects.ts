import { basename, join, relative } from 'node:path';
import sortBy from 'lodash/sortBy.js';
import { isFile, isWithin, likeness } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { stringAt } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { isSubchart, settingsIn } from '../../sources/helm/chart/chart.js';
import { kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { modelChart } from '../builds/chart-model.js';
import type { KustomizeModel } from '../builds/kustomize-model.js';
import { haveSameContent, type Trees } from './trees.js';

// A project that moves to another directory keeps its users, so it is compared with what it installed from the old one.

/** The directory of a project, and the one that it had in the first tree. Both name places in the second tree. */
export interface Lineage {
  directory: string;
  former: string;
}

/** What a project is known by. Two that share any of this may be the same. */
interface Identity {
  name: string;
  objects: string[];
}

export function traceCharts(trees: Trees): Lineage[] {
  const isChart = (directory: string): boolean => isFile(join(directory, 'Chart.yaml')) && !isSubchart(directory, DISK);
  return trace(trees, trees.charts, isChart, (directory) => ({
    name: stringAt(settingsIn(textOf(join(directory, 'Chart.yaml'), DISK)), 'name'),
    objects: modelChart(directory).crds.map(({ crd }) => nameOf(crd.variants[0]?.json)),
  }));
}

export function traceKustomizations(trees: Trees, model: KustomizeModel): Lineage[] {
  const isProject = (directory: string): boolean =>
    kustomizationIn(directory) !== undefined && !model.isComponent(directory);
  return trace(trees, trees.kustomizations, isProject, (directory) => ({
    name: basename(directory),
    objects: model.build(directory, []).objects.map(({ json }) => `${stringAt(json, 'kind')} ${nameOf(json)}`),
  }));
}

function trace(
  trees: Trees,
  directories: readonly string[],
  isProject: (directory: string) => boolean,
  identify: (directory: string) => Identity,
): Lineage[] {
  const absent = directories.filter((directory) => !isProject(directory));
  if (absent.length > 0) trees.prepare();
  const gone = absent.filter((directory) => isProject(trees.earlier(directory)));
  const added = gone.length > 0 ? directories.filter((each) => isProject(each) && !isProject(trees.earlier(each))) : [];
  const news = added.map((directory) => ({ directory, is: identify(directory) }));

  const candidates = (news.length > 0 ? gone : []).flatMap((former) => {
    const was = identify(trees.earlier(former));
    return news.flatMap(({ directory, is }) => {
      const shared = is.objects.filter((object) => was.objects.includes(object)).length;
      const hasSameName = is.name === was.name;
      return hasSameName || shared > 0 ? [{ directory, former, hasSameName, shared }] : [];
    });
  });
  const likeliestFirst = sortBy(
    candidates,
    ({ hasSameName }) => !hasSameName,
    ({ directory, former }) => -likeness(directory, former),
    ({ shared }) => -shared,
  );
  const moves: Lineage[] = [];
  const taken = new Set<string>();
  for (const { directory, former } of likeliestFirst) {
    if (taken.has(directory) || taken.has(former)) continue;
    taken.add(directory).add(former);
    moves.push({ directory, former });
  }
  const others = directories.filter((directory) => !taken.has(directory));
  return [...others.map((directory) => ({ directory, former: directory })), ...moves];
}

/** The two trees as if the project had always been where it is now. */
export function followingMove(trees: Trees, { directory, former }: Lineage): Trees {
  if (directory === former) return trees;
  const moved = (path: string, from: string, to: string): string =>
    isWithin(path, from) ? join(to, relative(from, path)) : path;
  const earlier = (path: string): string => trees.earlier(moved(path, directory, former));
  return {
    ...trees,
    earlier,
    later: (path) => moved(trees.later(path), former, directory),
    isChanged: (path) => !haveSameContent(earlier(path), path),
  };
}
