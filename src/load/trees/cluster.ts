import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { UsageError } from '../../errors.js';
import { findProgram, howToSeeMore, knownCauseOf, runProgram, type KnownCause } from '../../files/programs.js';
import { DISK, textOf } from '../../files/tree.js';
import { isObject, type Json, type JsonObject } from '../../json.js';
import { continueTokenOf, readList } from '../../kubernetes/lists.js';

const PAGE_SIZE = 250;
const TIME_LIMIT_MS = 60_000;
/** A kubeconfig holds credentials, so nothing else of it is read. */
const CURRENT_CONTEXT = /(?:^|[{,]\s*(?="))["']?current-context["']?: *(?:"([^"\n]*)"|'([^'\n]*)'|([^\s#,}]*))/m;

const CAUSES: KnownCause[] = [
  [/\(Forbidden\)/, 'the API server answered Forbidden, so your user may not list this'],
  [/\(Unauthorized\)|must be logged in|provide credentials/, 'the API server answered Unauthorized, so log in again'],
  [/\(NotFound\)/, 'the API server answered NotFound'],
  [/\((Expired|Gone)\)/, 'the list expired while it was read, so run again'],
  [/conversion webhook/, 'its conversion webhook failed'],
  [/\(TooManyRequests\)/, 'the API server answered TooManyRequests'],
  [/\((InternalError|ServiceUnavailable|(Server)?Timeout)\)/, 'the API server had an error of its own'],
  [/context .*(does not exist|not found)|context was not found/, 'the kubeconfig has no such context'],
  [/error loading config file|invalid configuration/, 'the kubeconfig cannot be read'],
  [/getting credentials/, 'the credential plugin failed'],
  [/x509|tls:/, "the API server's certificate is not trusted"],
  [/refused/, 'the connection was refused'],
  [/no such host|i\/o timeout|Unable to connect/, 'the API server cannot be reached'],
];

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
      const page = await this.get(path, search);
      const { items, lists } = readList(page);
      if (lists.length === 0) throw this.failure(path, 'the answer is no list');
      yield items.map(({ object }) => object);
      next = continueTokenOf(page);
    } while (next !== '');
  }

  private async get(path: string, search: URLSearchParams): Promise<JsonObject> {
    // Each call names the context, so that a switch during the run cannot mix two clusters.
    const args = ['get', `--raw=${path}?${search.toString()}`, ...(this.context ? [`--context=${this.context}`] : [])];
    const env = process.env as Record<string, string>;
    const options = { cwd: resolve(), env, timeLimitMs: TIME_LIMIT_MS, signal: undefined };
    const { output, failure } = await runProgram(this.kubectl, args, options);
    if (output === undefined)
      throw this.failure(path, `${knownCauseOf(failure, CAUSES)}; ${howToSeeMore('kubectl', ...args)}`);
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
