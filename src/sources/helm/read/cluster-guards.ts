import { InputError } from '../../../errors.js';
import { CRD_KIND } from '../../../kubernetes/definition.js';
import {
  branchesAround,
  contains,
  parseTemplate,
  type Action,
  type Branch,
  type Template,
} from '../../template/template.js';

// Finds the CRDs whose presence depends on a question that a render cannot answer, such as `lookup`. The answer is
// followed through variables, helpers and `set`, without regard to scope, so it may find too many and never too few.

const STRINGS = /"(?:\\.|[^"\\])*"|`[^`]*`/g;
const INCLUDE = /\b(?:include|template)\s+(?:["`]([^"`]*)["`])?/g;
const SET = /\b(?:set|merge|mergeOverwrite|mustMerge\w*)\s+\(?(\$\w*|\.)[\w.]*(?:\s+"(\w+)")?/g;

/** A template file, or a `define` in one. */
interface Body {
  template: Template;
  branch?: Branch;
}

export class ClusterGuards {
  private readonly templates = new Map<string, Template>();
  private readonly defines: (Body & { name: string })[] = [];
  /** The actions whose value depends on the question, and the keys that one of them sets in a shared dictionary. */
  private readonly tainted = new Set<Action>();
  private readonly taintedKeys = new Set<string>();
  private readonly valuesAsk: boolean;

  /** `files` are all of a chart and its subcharts. */
  constructor(
    files: readonly { path: string; text: string | undefined }[],
    private readonly question: RegExp,
  ) {
    const isTemplate = (path: string): boolean => /[/\\]templates[/\\]/.test(path);
    // `tpl` runs a string of the values, or a file, as a template.
    this.valuesAsk = files.some(
      ({ path, text = '' }) => !isTemplate(path) && !path.endsWith('.md') && text.includes('{{') && question.test(text),
    );
    if (!files.some(({ text = '' }) => question.test(text))) return;
    for (const { path, text = '' } of files) if (isTemplate(path)) this.parse(path, text);
    for (let count = -1; count < this.tainted.size + this.taintedKeys.size;) {
      count = this.tainted.size + this.taintedKeys.size;
      for (const template of this.templates.values()) this.spread(template);
    }
  }

  /** The line of the action on which it depends whether `source`, a template's path in the chart, prints the CRD. */
  guardOf(source: string, plural: string): { line: number } | undefined {
    const end = source.slice(source.lastIndexOf('templates/'));
    for (const [path, template] of this.templates) {
      const guard = path.replaceAll('\\', '/').endsWith(`/${end}`)
        ? this.guardIn({ template }, plural, new Set())
        : undefined;
      if (guard) return { line: template.text.slice(0, guard.start).split('\n').length };
    }
    return undefined;
  }

  private parse(path: string, text: string): void {
    try {
      const template = parseTemplate(text, 'go');
      this.templates.set(path, template);
      for (const { keyword, actions, branches } of template.blocks) {
        const [, name] = /["`]([^"`]*)["`]/.exec(actions[0]?.text ?? '') ?? [];
        if (keyword === 'define' && name !== undefined) this.defines.push({ name, template, branch: branches[0] });
      }
    } catch (error) {
      // Helm fails on it too.
      if (!(error instanceof InputError)) throw error;
    }
  }

  private spread(template: Template): void {
    const variables = new Set<string>();
    for (const action of template.actions.filter(({ role }) => role !== 'comment')) {
      if (
        this.asks(action, variables) ||
        this.includedBy(action).some((body) => actionsOf(body).some((inner) => this.tainted.has(inner)))
      )
        this.tainted.add(action);
      if (!this.tainted.has(action) && !this.guardAround(action.branch)) continue;
      for (const name of action.variables?.names ?? []) if (name !== '$_') variables.add(name);
      for (const [, holder = '', key] of action.expression.matchAll(SET)) {
        if (key) this.taintedKeys.add(key);
        else variables.add(holder);
      }
    }
  }

  /** Whether the expression itself depends on the question, apart from the helpers that it includes. */
  private asks({ expression }: Action, variables: ReadonlySet<string>): boolean {
    const code = expression.replaceAll(STRINGS, (text) =>
      text.includes('{{') || text.includes('apiextensions') ? text : '""',
    );
    return (
      this.question.test(code) ||
      (this.valuesAsk && /\btpl\b/.test(code)) ||
      (code.match(/\$\w*/g) ?? []).some((name) => variables.has(name)) ||
      (expression.match(/\w+/g) ?? []).some((word) => this.taintedKeys.has(word))
    );
  }

  /** Where the name is computed, it may be any helper. */
  private includedBy({ expression }: Action): Body[] {
    return [...expression.matchAll(INCLUDE)].flatMap(([, name]) =>
      this.defines.filter((define) => name === undefined || define.name === name),
    );
  }

  /** An `else` depends on the conditions before it too. */
  private guardAround(branch: Branch | undefined): Action | undefined {
    const heads = branchesAround(branch).flatMap((own) => own.block.actions.filter(({ start }) => start < own.start));
    return heads.find((head) => this.tainted.has(head));
  }

  private guardIn(body: Body, plural: string, visited: Set<Branch | undefined>): Action | undefined {
    const { template, branch } = body;
    const actions = actionsOf(body);
    const isInBody = (offset: number): boolean => defineAround(template, offset) === branch;
    const written = [...template.text.matchAll(new RegExp(`kind["']?: *["']?${CRD_KIND}`, 'g'))]
      .map(({ index }) => index)
      .filter(isInBody);
    const own = written.filter((offset) => documentAround(template.text, offset).includes(plural));
    const branchAt = (offset: number): Branch | undefined =>
      template.actions.findLast(({ end }) => end <= offset)?.nextBranch;
    const direct = (own.length > 0 ? own : written).map((offset) => this.guardAround(branchAt(offset))).find(Boolean);
    if (direct ?? own.length > 0) return direct;

    // Otherwise an action prints it, from a helper, a file or the values.
    return actions
      .filter((action) => action.role === 'output' && this.mayPrintCrd(action, new Set()))
      .map((action) => {
        const helpers = this.includedBy(action).filter(
          (helper) => !visited.has(helper.branch) && visited.add(helper.branch),
        );
        const isGuardedInside = helpers.some((helper) => this.guardIn(helper, plural, visited));
        const isGivenAnswer =
          this.tainted.has(action) &&
          (helpers.length === 0 || /\$\w|\blookup\b|\(\s*include\b/.test(action.expression));
        return this.guardAround(action.branch) ?? (isGuardedInside || isGivenAnswer ? action : undefined);
      })
      .find(Boolean);
  }

  /** It has to print whole lines that start at the margin. */
  private mayPrintCrd(action: Action, visited: Set<Branch | undefined>): boolean {
    if (action.line.kind !== 'actions' || /\bn?indent\s+[1-9]/.test(action.expression)) return false;
    const helpers = this.includedBy(action);
    return (
      helpers.length === 0 ||
      helpers.some((helper) => {
        if (visited.has(helper.branch) || !visited.add(helper.branch)) return false;
        const text = helper.template.text.slice(helper.branch?.start, helper.branch?.end);
        return (
          text.includes(CRD_KIND) ||
          actionsOf(helper).some((inner) => inner.role === 'output' && this.mayPrintCrd(inner, visited))
        );
      })
    );
  }
}

function actionsOf({ template, branch }: Body): Action[] {
  return template.actions.filter((action) => defineAround(template, action.start) === branch);
}

function defineAround({ blocks }: Template, offset: number): Branch | undefined {
  const place = { start: offset, end: offset };
  return blocks.find(({ keyword, branches: [body] }) => keyword === 'define' && body && contains(body, place))
    ?.branches[0];
}

function documentAround(text: string, offset: number): string {
  const end = text.indexOf('\n---', offset);
  return text.slice(Math.max(0, text.lastIndexOf('\n---', offset)), end < 0 ? undefined : end);
}
