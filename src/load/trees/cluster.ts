import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { UsageError } from '../../errors.js';
import { findProgram, runProgram } from '../../files/programs.js';
import { DISK, textOf } from '../../files/tree.js';
import { isObject, objectAt, stringAt, type Json, type JsonObject } from '../../json.js';

const PAGE_SIZE = 250;
const TIME_LIMIT_MS = 60_000;
/** A kubeconfig holds credentials, so nothing else of it is read. */
const CURRENT_CONTEXT = /(?:^|[{,]\s*(?="))["']?current-context["']?: *(?:"([^"\n]*)"|'([^'\n]*)'|([^\s#,}]*))/m;

/** A cluster, which is only ever read: with `kubectl get`. */
export class Cluster {
  /** Empty where no kubeconfig has a current one, as in a pod. */
  readonly context: string;
  private readonly kubectl: string;

  /** Throws a UsageError where there is no kubectl. */
  constructor(context: string | undefined) {
    const kubectl = findProgram('kubectl');
    if (!kubectl) throw new UsageError('cannot read the cluster: kubectl is not on the PATH');
    this.kubectl = kubectl;
    this.context = context ?? currentContext();
  }

  /** The pages of a list, such as `/apis/example.com/v1/widgets`. Throws a UsageError for any that cannot be had. */
  async *list(path: string, query: Record<string, string> = {}): AsyncIterable<JsonObject[]> {
    let next = '';
    do {
      const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE), ...(next && { continue: next }) });
      const { apiVersion, kind, items, metadata } = await this.get(path, search);
      if (!Array.isArray(items)) throw this.failure(path, 'the answer is no list');
      yield items.map((item) => ({ apiVersion, kind: stringAt(kind).replace(/List$/, ''), ...objectAt(item) }));
      next = stringAt(metadata, 'continue');
    } while (next !== '');
  }

  private async get(path: string, search: URLSearchParams): Promise<JsonObject> {
    // Each call names the context, so that a switch during the run cannot mix two clusters.
    const args = ['get', `--raw=${path}?${search.toString()}`, ...(this.context ? [`--context=${this.context}`] : [])];
    const env = process.env as Record<string, string>;
    const options = { cwd: resolve(), env, timeLimitMs: TIME_LIMIT_MS, signal: undefined };
    const { output, failure } = await runProgram(this.kubectl, args, options);
    if (output === undefined) throw this.failure(path, failure);
    try {
      const answer = JSON.parse(output) as Json;
      return isObject(answer) ? answer : {};
    } catch {
      throw this.failure(path, 'the answer is no JSON');
    }
  }

  private failure(path: string, cause: string): UsageError {
    return new UsageError(`cannot read ${path}${this.context && ` in the context ${this.context}`}: ${cause}`);
  }
}

/** Of several kubeconfig files, the first that has one counts. */
function currentContext(): string {
  const files = (process.env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter);
  const names = files.map((file) => {
    const [, ...spellings] = CURRENT_CONTEXT.exec(textOf(file, DISK)) ?? [];
    return spellings.join('');
  });
  return names.find(Boolean) ?? '';
}
