import { join } from 'node:path';
import { isFile } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { differences, type Path } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { withOwnValues } from '../../migrate/variants.js';
import type { Position } from '../../positions.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import { ConfigText } from '../../sources/kustomize/model/config-text.js';
import type { ModelledChart } from '../builds/chart-model.js';
import type { Trees } from './trees.js';

/** Where a change to a rendered CRD was made: in the template if that has changed, and otherwise at a changed value that it names. */
export function blameInChart(trees: Trees, side: ModelledChart, template: string, name: string, path: Path): Position {
  const variants = side.crds.filter(({ file }) => file === template).flatMap(({ crd }) => crd.variants);
  const ofName = variants.filter(({ json }) => nameOf(json) === name);
  const variant = withOwnValues(ofName) ?? variants[0];
  const file = isFile(template) || isFile(trees.earlier(template)) ? template : join(side.directory, 'Chart.yaml');
  const inTemplate = { line: 1, column: 1, ...variant?.positionOf(path), file: trees.shown(file) };
  const valuesFile = join(side.directory, 'values.yaml');
  if (trees.isChanged(template) || !trees.isChanged(valuesFile)) return inTemplate;

  const changed = differences(
    settingsIn(textOf(trees.earlier(valuesFile), DISK)),
    settingsIn(textOf(valuesFile, DISK)),
  );
  const text = textOf(template, DISK) + textOf(join(side.directory, 'Chart.yaml'), DISK);
  const named = new Set(text.match(/(?<=\.Values\.|condition: *)[\w.-]+/g));
  // A subchart knows its values without its own name before them.
  const isNamed = (steps: Path): boolean => [steps, steps.slice(1)].some((some) => named.has(some.join('.')));
  const value = changed.find(isNamed) ?? changed[0];
  const position = value && new ConfigText(valuesFile, textOf(valuesFile, DISK)).documents[0]?.positionOf(value);
  return position ? { ...position, file: trees.shown(valuesFile) } : inTemplate;
}
