import { basename, dirname, relative, sep } from 'node:path';
import memoize from 'lodash/memoize.js';
import type { FileTree } from '../files/tree.js';
import { chartOfTemplate, chartsAbove, filesIn, readChart } from './helm/chart/chart.js';
import { findReuses } from './helm/reuses.js';
import { classify, hasSignOfCrd, type TextContext } from './text-kind.js';

/** Besides the directories that no run enters. */
const VENDORED = /[/\\](third[-_]party|_vendor|vendored|Godeps|site-packages|bower_components)[/\\]/;

/** Tells the context of the files in one tree, and reads each chart once for that. */
export class FileContexts {
  private readonly chartAt = memoize((directory: string) => readChart(directory, this.tree));
  private readonly reusesIn = memoize((directory: string) =>
    findReuses(filesIn(directory, 'templates', this.tree), this.chartAt(directory)),
  );

  constructor(private readonly tree: FileTree) {}

  /** `path` is absolute. A pipe has no name worth going by, so its `name` is empty. */
  of(path: string, text: string, isNamed: boolean, name = basename(path)): TextContext {
    const directory = name ? chartOfTemplate(path, this.tree) : undefined;
    const context = classify(text, { name, isNamed, isChartTemplate: directory !== undefined });
    if (name === 'Chart.yaml' && text.includes('kubeVersion') && this.chartAt(dirname(path)).hasCrds) {
      return { ...context, mayHoldCrd: true, isChartFile: true };
    }
    if (!context.mayHoldCrd && VENDORED.test(path)) return { ...context, isVendored: true };
    if (!context.mayHoldCrd || !name) return context;

    const charts = chartsAbove(path, this.tree);
    const reusedBy = hasSignOfCrd(text) ? this.findReuse(path, text, charts) : undefined;
    if (directory !== undefined) return { ...context, reusedBy, isInChart: true, chart: this.chartAt(directory) };
    const isInChartCrds = charts.some((chart) => relative(chart, path).split(sep)[0] === 'crds');
    const isInCrdsDirectory = path.split(sep).includes('crds');
    return {
      ...context,
      reusedBy,
      isInCrdsDirectory,
      isInChart: isInCrdsDirectory && charts.length > 0,
      isInChartCrds,
    };
  }

  private findReuse(path: string, text: string, charts: readonly string[]): string | undefined {
    const reuses = charts.flatMap((chart) =>
      this.reusesIn(chart).filter((reuse) => reuse.takes({ name: relative(chart, path), text })),
    );
    return reuses[0]?.where;
  }
}
