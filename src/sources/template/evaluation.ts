import { child, objectAt, type Json, type JsonObject } from '../../json.js';
import { serves, versionOf, type Cluster } from './cluster.js';
import { parseGoPipeline, type Expression } from './expression.js';
import { FUNCTIONS, isTruthy, printed } from './functions.js';
import { parseJinjaExpression } from './jinja-expression.js';
import { branchesAround, contains, isChoice, type Action, type Block, type Branch, type Template } from './template.js';

/** An unknown value is named by the expression that gives it, with all variables resolved: one name, one value. */
export type Value = { known: Json; name?: undefined } | { known?: undefined; name: string };

/** Says whether the unknown value of this name counts as true. */
export type Decide = (name: string) => boolean;

/** What a template is rendered with. Whatever is left out is unknown. */
export interface Facts {
  cluster?: Cluster;
  values?: JsonObject;
  decide: Decide;
}

/** Finds a `define` by its name. */
export type Definitions = (name: string) => { template: Template; branch: Branch } | undefined;

const ROOT: Value = { name: '' };
/** Includes may call each other without end, or each call the next many times. */
const MOST_INCLUDES = 200;
const DEEPEST_INCLUDE = 10;

/** Works out conditions and values when asked, so that only what matters to the question has to be decided. */
export class Evaluation {
  private readonly values = new Map<Action, Value>();

  /** The last three are for the evaluation of an included template. */
  constructor(
    private readonly template: Template,
    private readonly definitions: Definitions,
    private readonly facts: Facts,
    private readonly root: Value = ROOT,
    private readonly depth = 0,
    private readonly includes = { left: MOST_INCLUDES },
  ) {}

  /** Whether the text in a branch is printed. */
  reaches(branch: Branch | undefined): boolean {
    return branchesAround(branch).every((each) => this.chosenIn(each.block) === each);
  }

  /** A loop counts as running once, and a `define` as being included. */
  chosenIn(block: Block): Branch | undefined {
    if (!isChoice(block)) return block.branches[0];
    return block.branches.find(({ head }) => !head?.keyword || this.isTrue(this.valueOf(head)));
  }

  isTrue(value: Value): boolean {
    return value.name === undefined ? isTruthy(value.known) : this.facts.decide(value.name);
  }

  valueOf(action: Action): Value {
    const parse = this.template.language === 'go' ? parseGoPipeline : parseJinjaExpression;
    const value = this.values.get(action) ?? this.evaluate(parse(action.expression), action);
    this.values.set(action, value);
    return value;
  }

  private evaluate(expression: Expression, at: Action): Value {
    switch (expression.kind) {
      case 'literal':
        return { known: expression.value };
      case 'variable':
        return expression.name === '.' ? this.dotAt(at) : this.variable(expression.name, at);
      case 'field':
        return this.field(this.evaluate(expression.of, at), expression.name);
      case 'call':
        return this.logic(expression, at) ?? this.call(expression, at);
    }
  }

  private dotAt({ branch }: Action): Value {
    const rebinding = branchesAround(branch).findLast(
      ({ head }) => head?.keyword === 'with' || head?.keyword === 'range',
    );
    return rebinding?.head && this.template.language === 'go' ? this.boundBy(rebinding.head, '.') : this.root;
  }

  /** The value of the last assignment that was run before `at`. */
  private variable(name: string, at: Action): Value {
    if (name === '$') return this.root;
    const source = this.template.actions.findLast((action) => {
      if (action.start >= at.start || !action.variables?.names.includes(name)) return false;
      if (!action.variables.isDeclaration) return isInScope(action.branch, at) || this.reaches(action.branch);
      return isInScope(action.block ?? action.branch, at);
    });
    return source ? this.boundBy(source, name) : { name };
  }

  private boundBy(action: Action, variable: string): Value {
    const value = this.valueOf(action);
    if (action.keyword !== 'range') return value;
    const [first, second] = action.variables?.names ?? [];
    return { name: `(${second && variable === first ? 'a key' : 'an item'} of ${nameOf(value)})` };
  }

  private field(of: Value, key: string): Value {
    if (of.name === undefined) return { known: child(of.known, key) ?? null };
    const { cluster, values } = this.facts;
    const name = `${of.name}.${key}`;
    if (values && name === '.Values') return { known: values };
    if (!cluster) return { name };
    if (name.endsWith('.Capabilities.KubeVersion')) {
      const version = versionOf(cluster);
      return {
        known: { Version: version, GitVersion: version, String: version, Major: '1', Minor: String(cluster.minor) },
      };
    }
    // What is made of it in a way that is not understood may differ between clusters, so its name does too.
    return { name: name.endsWith('.Capabilities.APIVersions') ? `${API_VERSIONS} of ${versionOf(cluster)}` : name };
  }

  /** The functions that go by truth alone, and evaluate no more arguments than they need. */
  private logic({ name, args }: Call, at: Action): Value | undefined {
    const argument = (index: number): Value => this.evaluate(args.at(index) ?? { kind: 'literal', value: null }, at);
    const firstThatIs = (truth: boolean): Value => {
      const index = args.slice(0, -1).findIndex((_, position) => this.isTrue(argument(position)) === truth);
      // With none found, the index is -1, which is the last argument.
      return argument(index);
    };
    if (name === 'and') return firstThatIs(false);
    if (name === 'or' || name === 'coalesce') return firstThatIs(true);
    if (name === 'not' || name === 'empty') return { known: !this.isTrue(argument(0)) };
    if (name === 'default') return argument(this.isTrue(argument(1)) ? 1 : 0);
    if (name === 'ternary') return argument(this.isTrue(argument(2)) ? 0 : 1);
    return undefined;
  }

  private call({ name, of, args }: Call, at: Action): Value {
    const operands = [...args, ...(of ? [of] : [])].map((operand) => this.evaluate(operand, at));
    const [first, second] = operands;
    const { cluster } = this.facts;
    const asksForApi = name.toLowerCase() === 'has' && second?.name?.startsWith(API_VERSIONS);
    // A name that is partly unknown is taken to be of the chart's own API, unless it shows otherwise.
    if (cluster && first && asksForApi && !first.name?.includes('apiextensions')) {
      const isServed = typeof first.known === 'string' ? serves(cluster, first.known) : undefined;
      return isServed === undefined ? { name: `the cluster has ${nameOf(first)}` } : { known: isServed };
    }
    if ((name === 'include' || name === 'template') && typeof first?.known === 'string')
      return this.include(first.known, second);

    const known = operands.flatMap((operand) => (operand.name === undefined ? [asArgument(operand.known)] : []));
    const result = known.length === operands.length ? FUNCTIONS.get(name)?.(...known) : undefined;
    if (result !== undefined) return { known: result };
    return { name: operands.length > 0 ? `(${name} ${operands.map(nameOf).join(' ')})` : name };
  }

  private include(name: string, dot: Value = { known: null }): Value {
    const definition = this.definitions(name);
    this.includes.left--;
    if (!definition || this.depth >= DEEPEST_INCLUDE || this.includes.left < 0) {
      // A library chart's helper of such a name asks the cluster.
      const cluster =
        this.facts.cluster && /capabilit|kubeversion/i.test(name) ? ` on ${versionOf(this.facts.cluster)}` : '';
      return { name: `(include "${name}" ${nameOf(dot)}${cluster})` };
    }
    return new Evaluation(definition.template, this.definitions, this.facts, dot, this.depth + 1, this.includes).print(
      definition.branch,
    );
  }

  private print(body: Branch): Value {
    const { text, actions } = this.template;
    const inside = actions.filter((action) => action.end >= body.start && action.start <= body.end);
    const pieces: Value[] = [];
    for (const [index, action] of inside.entries()) {
      const next = inside[index + 1];
      if (
        !next ||
        action.start < (body.head?.start ?? 0) ||
        action.start >= body.end ||
        !this.reaches(action.nextBranch)
      )
        continue;
      if (action.role === 'output') pieces.push(this.valueOf(action));
      pieces.push({ known: textBetween(text, action, next) });
    }
    const texts = pieces.map((piece) => (piece.name === undefined ? printed(piece.known) : undefined));
    if (!texts.includes(undefined)) return { known: texts.join('') };
    return { name: pieces.map((piece, index) => texts[index] ?? nameOf(piece)).join('') };
  }
}

type Call = Extract<Expression, { kind: 'call' }>;

const API_VERSIONS = 'the API versions';

function isInScope(scope: Block | Branch | undefined, at: Action): boolean {
  return scope === undefined || contains(scope, at);
}

/** `.Capabilities.KubeVersion` prints as its version. */
function asArgument(value: Json): Json {
  return objectAt(value).GitVersion ?? value;
}

export function nameOf(value: Value): string {
  return value.name ?? JSON.stringify(value.known);
}

function textBetween(text: string, before: Action, after: Action): string {
  const between = text.slice(before.end, after.start);
  const trimmed = before.trimsRight ? between.trimStart() : between;
  return after.trimsLeft ? trimmed.trimEnd() : trimmed;
}
