import { resolve } from 'node:path';
import { UsageError } from '../../errors.js';
import {
  findProgram,
  howToSeeMore,
  knownCauseOf,
  runProgram,
  type KnownCause,
  type ProgramResult,
} from '../../files/programs.js';
import { objectAt, stringAt, type Json, type JsonObject } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { continueTokenOf, readList } from '../../kubernetes/lists.js';
import { holdsLargeNumber } from '../../large-integers.js';
import { parseValue } from '../../yaml/parse.js';

const TIME_LIMIT_MS = 60_000;
/** A page may be empty and still have a next one, but not without end. */
const MOST_EMPTY_PAGES = 100;

const CAUSES: KnownCause[] = [
  [/\(Forbidden\)/, 'the API server answered Forbidden, so your user may not list this'],
  [/\(Unauthorized\)|must be logged in|provide credentials/, 'the API server answered Unauthorized, so log in again'],
  [/\(NotFound\)/, 'the API server answered NotFound'],
  [/\((Expired|Gone)\)/, 'the list expired while it was read, so run again'],
  [/conversion webhook/, 'its conversion webhook failed'],
  [/\(TooManyRequests\)/, 'the API server answered TooManyRequests'],
  [/\((InternalError|ServiceUnavailable|(Server)?Timeout)\)/, 'the API server had an error of its own'],
  [
    /context .*(does not exist|not found)|context was not found|cannot locate context/,
    'the kubeconfig has no such context',
  ],
  [/error loading config file|invalid configuration/, 'the kubeconfig cannot be read'],
  [/getting credentials/, 'the credential plugin failed'],
  [/x509|tls:/, "the API server's certificate is not trusted"],
  [/refused/, 'the connection was refused'],
  [/no such host|i\/o timeout|Unable to connect/, 'the API server cannot be reached'],
];

/** How kubectl is to reach the API server. */
interface Address {
  flags: string[];
  /** The path of the API server's URL, as behind a gateway. */
  prefix: string;
}

/** A cluster, which is only ever read: with `kubectl get`. Whatever fails throws a UsageError. */
export class Cluster {
  private address: Address = { flags: [], prefix: '' };

  /** `context` is empty where no kubeconfig has a current one, as in a pod. */
  private constructor(
    private readonly kubectl: string,
    readonly context: string,
  ) {}

  static async connect(context: string | undefined): Promise<Cluster> {
    const kubectl = findProgram('kubectl');
    if (!kubectl) throw new UsageError('cannot read the cluster: kubectl is not on the PATH');
    const cluster = new Cluster(kubectl, context ?? (await currentContext(kubectl)));
    if (cluster.context !== '') cluster.address = await cluster.findAddress();
    return cluster;
  }

  /** Such as `1.29`. The API server may behave as an older release than it is. */
  async release(): Promise<string> {
    const { major, minor, emulationMinor, gitVersion } = await this.get('/version');
    const [number] =
      /^\d+/.exec(stringAt(emulationMinor) || stringAt(minor)) ?? /(?<=^v1\.)\d+/.exec(stringAt(gitVersion)) ?? [];
    if (number === undefined || (major && major !== '1'))
      throw this.failure('/version', 'the answer names no release of Kubernetes 1');
    return `1.${number}`;
  }

  /** The pages of the list of one kind, such as `/apis/example.com/v1/widgets`. */
  async *list(path: string, kind: string, pageSize: number): AsyncIterable<JsonObject[]> {
    const [tokens, names] = [new Set<string>(), new Set<string>()];
    const isNew = (seen: Set<string>, key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
    let emptyPages = 0;
    let next = '';
    do {
      const search = new URLSearchParams({ limit: String(pageSize), ...(next && { continue: next }) });
      const page = await this.get(path, `?${search.toString()}`);
      // A CRD may name its list as it likes.
      const { items, lists } = readList({ ...page, kind: `${kind}List` });
      const objects = items.map(({ object }) => object);
      const isOfKind = (object: JsonObject): boolean =>
        object.kind === kind && nameOf(object) !== '' && path.includes(`/${stringAt(object, 'apiVersion')}/`);
      const hasToken = typeof (objectAt(page, 'metadata').continue ?? '') === 'string';
      if (lists.length !== 1 || !page.kind || !hasToken || !objects.every(isOfKind))
        throw this.failure(path, `the answer is no list of ${kind}`);

      next = continueTokenOf(page);
      emptyPages = objects.length === 0 ? emptyPages + 1 : 0;
      const hasNewNames = objects.every((object) =>
        isNew(names, `${stringAt(object, 'metadata', 'namespace')}/${nameOf(object)}`),
      );
      if (!hasNewNames || !isNew(tokens, next) || emptyPages > MOST_EMPTY_PAGES)
        throw this.failure(path, 'the answer repeats an earlier page');
      yield objects;
    } while (next !== '');
  }

  /**
   * Before 1.34, `get --raw` drops the path of the API server's URL, and so reads another cluster behind a gateway. Given a
   * server without a path, and the path in the request, every kubectl does the same.
   */
  private async findAddress(): Promise<Address> {
    const fields = '{.clusters[0].cluster.server}{"\\n"}{.clusters[0].cluster.tls-server-name}';
    const output = await this.run(['config', 'view', '--minify', `--output=jsonpath=${fields}`], 'the kubeconfig');
    const [server = '', name = ''] = output.split('\n');
    const [, origin, path = ''] = /^((?:\w+:\/\/)?[^/]+)(\/.*?)?\/*$/.exec(server.trim()) ?? [];
    if (path === '' || path === '/') return { flags: [], prefix: '' };
    // The flag for the API server would otherwise take back the name that its certificate is checked for.
    return { flags: [`--server=${origin}`, ...(name ? [`--tls-server-name=${name.trim()}`] : [])], prefix: path };
  }

  private async get(path: string, query = ''): Promise<JsonObject> {
    const { flags, prefix } = this.address;
    const output = await this.run(['get', `--raw=${prefix}${path}${query}`], path, flags);
    try {
      const reply = JSON.parse(output) as Json;
      // Only our own parser notes what an integer past 2^53 was before it is rounded.
      return objectAt(holdsLargeNumber(reply) ? parseValue(`${output}\n`, 'kubectl') : reply);
    } catch {
      throw this.failure(path, 'the answer is no JSON');
    }
  }

  /** The URL in `unshown` may hold a password. */
  private async run(args: readonly string[], what: string, unshown: readonly string[] = []): Promise<string> {
    // Each call names the context, so that a switch during the run cannot mix two clusters.
    const shown = [...args, ...(this.context ? [`--context=${this.context}`] : [])];
    const { output, failure } = await runKubectl(this.kubectl, [...shown, ...unshown]);
    if (failure) throw this.failure(what, `${knownCauseOf(failure, CAUSES)}; ${howToSeeMore('kubectl', ...shown)}`);
    return output;
  }

  private failure(what: string, cause: string): UsageError {
    return new UsageError(`cannot read ${what}${this.context && ` in the context ${this.context}`}: ${cause}`);
  }
}

async function currentContext(kubectl: string): Promise<string> {
  const args = ['config', 'current-context'];
  const { output, failure } = await runKubectl(kubectl, args);
  if (!failure) return output.replace(/\r?\n$/, '');
  if (failure.errors.includes('current-context is not set')) return '';
  throw new UsageError(
    `cannot read the current context: ${knownCauseOf(failure, CAUSES)}; ${howToSeeMore('kubectl', ...args)}`,
  );
}

function runKubectl(kubectl: string, args: readonly string[]): Promise<ProgramResult> {
  const env = process.env as Record<string, string>;
  return runProgram(kubectl, args, { cwd: resolve(), env, timeLimitMs: TIME_LIMIT_MS, signal: undefined });
}
