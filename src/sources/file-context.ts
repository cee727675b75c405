import { basename, sep } from 'node:path';
import type { FileTree } from '../files/tree.js';
import { chartOfTemplate, chartsAbove, readChart, type Chart } from './helm/chart.js';
import { classify, type TextContext } from './text-kind.js';

/** Tells the context of the files in one tree, and reads each chart once for that. */
export class FileContexts {
  private readonly charts = new Map<string, Chart>();

  constructor(private readonly tree: FileTree) {}

  /** `path` is absolute. A pipe has no name worth going by, so its `name` is empty. */
  of(path: string, text: string, isNamed: boolean, name = basename(path)): TextContext {
    const folder = name ? chartOfTemplate(path, this.tree) : undefined;
    const context = classify(text, { name, isNamed, isChartTemplate: folder !== undefined });
    if (!context.mayHoldCrd || !name) return context;
    if (folder !== undefined) return { ...context, isInChart: true, chart: this.chartAt(folder) };
    const isInCrdsFolder = path.split(sep).includes('crds');
    return { ...context, isInCrdsFolder, isInChart: isInCrdsFolder && chartsAbove(path, this.tree).length > 0 };
  }

  private chartAt(folder: string): Chart {
    const chart = this.charts.get(folder) ?? readChart(folder, this.tree);
    this.charts.set(folder, chart);
    return chart;
  }
}
