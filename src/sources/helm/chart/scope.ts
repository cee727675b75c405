import once from 'lodash/once.js';
import { InputError } from '../../../errors.js';
import { Evaluation, type Definitions, type Facts } from '../../template/evaluation.js';
import { unquote } from '../../template/expression.js';
import { parseTemplate, type Template } from '../../template/template.js';
import type { Chart } from './chart.js';

/** A template with all that it can include. */
export class Scope {
  private readonly helpers = once(() => parseAll(this.chart?.helpers ?? []));

  constructor(
    readonly template: Template,
    readonly chart: Chart | undefined,
  ) {}

  readonly definitions: Definitions = (name) => {
    for (const template of [this.template, ...this.helpers()]) {
      const block = template.blocks.find(
        ({ keyword, actions }) => keyword === 'define' && unquote(actions[0]?.expression ?? '') === name,
      );
      if (block?.branches[0]) return { template, branch: block.branches[0] };
    }
    return undefined;
  };

  evaluate(facts: Facts): Evaluation {
    return new Evaluation(this.template, this.definitions, facts);
  }

  /** This template, and the others of its chart that may hold a v1 CRD. */
  withV1Siblings(): Scope[] {
    const others = (this.chart?.v1Templates ?? []).filter((text) => text !== this.template.text);
    return [this, ...parseAll(others).map((template) => new Scope(template, this.chart))];
  }
}

/** A template that cannot be parsed gets its finding when it is opened itself. */
export function parseAll(texts: readonly string[]): Template[] {
  return texts.flatMap((text) => {
    try {
      return [parseTemplate(text, 'go')];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}
