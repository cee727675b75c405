import escapeRegExp from 'lodash/escapeRegExp.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import { positionFinder } from '../../positions.js';
import { nameOf } from '../template/evaluation.js';
import { parseGoPipeline, unquote } from '../template/expression.js';
import { hasContent } from '../template/lines.js';
import { shown, type Action, type Template } from '../template/template.js';
import type { Chart, ChartFile } from './chart/chart.js';
import { parseAll, Scope } from './chart/scope.js';

// A template may take a CRD from another file. Printed whole, that is just the CRD. Anything else, such as adding keys,
// `replace`, `fromYaml` or a checksum, depends on how the CRD is written, and would change or break with the migration.

export interface Reuse {
  /** The template, its line and the action. */
  where: string;
  /** Whether it may take this file of the chart. */
  takes(file: ChartFile): boolean;
}

// These match the names that an evaluation gives to unknown values.
const READS_FILE =
  /\((?:(?:Get|GetBytes|Lines) |(?:an item of|AsConfig|AsSecrets) \(Glob |include \(\w+ (?:"[^"]*" )?\S*\.Template\.BasePath )(?<argument>.*)/s;
const PRINTS_IT_WHOLE = /^(\((tpl|toString|trim|print|printf "%s"|n?indent 0) )*\((Get|an item of|include) /;

export function findReuses(templates: readonly ChartFile[], chart: Chart): Reuse[] {
  const holders = chart.helpers.filter((text) => text.includes(CRD_KIND));
  const mayReuse = ({ text }: ChartFile): boolean => holders.length > 0 || /\.Files\b|\.BasePath\b/.test(text);
  return templates.filter(mayReuse).flatMap(({ name, text }) =>
    parseAll([text]).flatMap((template) => {
      const scope = new Scope(template, chart);
      const positionAt = positionFinder(text);
      return template.actions.flatMap((action) => {
        const takes = reuseOfFile(action, scope) ?? reuseOfDefinition(action, scope);
        return takes ? [{ where: `${name}:${positionAt(action.start).line} ${shown(action)}`, takes }] : [];
      });
    }),
  );
}

function reuseOfFile(action: Action, scope: Scope): Reuse['takes'] | undefined {
  if (action.role !== 'output') return undefined;
  const value = nameOf(scope.evaluate({ decide: () => true }).valueOf(action));
  const { argument } = READS_FILE.exec(value)?.groups ?? {};
  if (argument === undefined || (PRINTS_IT_WHOLE.test(value) && standsAlone(action, scope.template))) return undefined;

  // The first string is the path, a glob, or the start of either. With none, it may be any file.
  const [, path = ''] = /"([^"]*)"/.exec(argument) ?? [];
  const pattern = path
    .split(/\*+|%\w|\?|\{.*?\}|\[.*?\]/)
    .map(escapeRegExp)
    .join('.*');
  const start = value.includes('.Template.BasePath') ? '^templates/?' : '^';
  return ({ name }) => new RegExp(start + pattern).test(name.replaceAll('\\', '/'));
}

function reuseOfDefinition(action: Action, { template, definitions }: Scope): Reuse['takes'] | undefined {
  const [, name = ''] = /\b(?:include|template)\s+("[^"]*")/.exec(action.expression) ?? [];
  const definition = definitions(unquote(name));
  const body = definition?.template.text.slice(definition.branch.start, definition.branch.end);
  if (!definition || !body || !new RegExp(`^kind: *["']?${CRD_KIND}`, 'm').test(body)) return undefined;

  const outermost = parseGoPipeline(action.expression.replace(/\|\s*(trim|n?indent 0)$/, ''));
  const isPrinted =
    action.role === 'output' && outermost.kind === 'call' && /^(include|template)$/.test(outermost.name);
  return isPrinted && standsAlone(action, template) ? undefined : ({ text }) => text === definition.template.text;
}

/** Whether it has its line to itself, and no line after it goes on with the same object. */
function standsAlone({ line }: Action, { lines }: Template): boolean {
  const next = lines.find((other) => other.start > line.start && hasContent(other));
  return line.kind === 'actions' && (next === undefined || /^(---|apiVersion:|kind:)/.test(next.skeleton));
}
