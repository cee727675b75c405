import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join, parse, relative } from 'node:path';
import { encode } from '../../files/encoding.js';
import { realPath } from '../../files/paths.js';
import { runProgram, type ProgramResult } from '../../files/programs.js';
import { makeTemporaryDirectory, removeTemporaryDirectory } from '../../files/temporary.js';
import type { FileOutcome } from '../../sources/migrate-file.js';
import type { Stage, Workshop } from './project.js';

/** The largest real kustomizations build in under a minute. */
const TIME_LIMIT_MS = 120_000;

export class TemporaryWorkshop implements Workshop {
  private readonly directory = makeTemporaryDirectory();

  /** `migrated` has the new content of files, by their real paths. */
  constructor(
    private readonly migrated: ReadonlyMap<string, FileOutcome>,
    private readonly signal: AbortSignal | undefined,
  ) {}

  copy(stage: Stage, files: readonly string[], path: string, adapt?: (text: string) => string): string {
    // What a chart adapts must not reach a kustomization that lists the same file.
    const area = adapt ? `${stage}-adapted` : stage;
    for (const file of files) {
      const copy = this.placeOf(area, file);
      if (existsSync(copy)) continue;
      const { text, encoding = 'utf-8' } = (stage === 'migrated' && this.migrated.get(realPath(file))) || {};
      if (text === undefined && !existsSync(file)) continue;
      const bytes = text === undefined ? readFileSync(file) : encode(text, encoding);
      mkdirSync(dirname(copy), { recursive: true });
      // Latin-1 gives every byte back as it was, whatever the file is.
      writeFileSync(copy, adapt ? Buffer.from(adapt(bytes.toString('latin1')), 'latin1') : bytes);
    }
    return this.placeOf(area, path);
  }

  link(stage: Stage, path: string, real: string): void {
    const link = this.placeOf(stage, path);
    if (existsSync(link)) return;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(this.placeOf(stage, real), link);
  }

  /** The program finds no cluster, no plugin and no repository of the user's. */
  async run(program: string, args: readonly string[]): Promise<ProgramResult> {
    const home = join(this.directory, 'home');
    const directories = ['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'HELM_PLUGINS', 'KUSTOMIZE_PLUGIN_HOME'];
    const inherited = Object.entries(process.env).filter(([name]) => !/^(HELM|KUBE|KUSTOMIZE)/i.test(name));
    const env = {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      ...Object.fromEntries(directories.map((name) => [name, home])),
      KUBECONFIG: devNull,
      // kustomize fetches a remote base through git, which this leaves no protocol to do it with.
      GIT_ALLOW_PROTOCOL: 'none',
    };
    const result = await runProgram(program, args, {
      cwd: this.directory,
      env,
      timeLimitMs: TIME_LIMIT_MS,
      signal: this.signal,
    });
    this.signal?.throwIfAborted();
    const { failure } = result;
    return failure ? { failure: { ...failure, errors: this.withRealPaths(failure.errors) } } : result;
  }

  remove(): void {
    removeTemporaryDirectory(this.directory);
  }

  private placeOf(area: string, path: string): string {
    return join(this.directory, area, relative(parse(path).root, path));
  }

  private withRealPaths(message: string): string {
    const [first = '', ...rest] = message.split(this.directory);
    return first + rest.map((piece) => piece.replace(/^[/\\][\w-]+/, '')).join('');
  }
}
