import { availableParallelism } from 'node:os';
import memoize from 'lodash/memoize.js';
import pLimit from 'p-limit';
import type { FileOutcome } from '../../sources/migrate-file.js';
import type { CrdContent } from '../../sources/read-crds.js';
import { crdsInDocument, splitOutput, type BuiltCrd, type BuiltDocument } from './output.js';
import type { BuildFailure, BuildRequest, Project } from './project.js';
import { TemporaryWorkshop } from './workshop.js';

export type Built =
  | { documents: BuiltDocument[]; crds: BuiltCrd[]; failure?: undefined }
  | { documents?: undefined; crds?: undefined; failure: BuildFailure };

export interface BuildsOptions {
  /** With false, no program is run. */
  build?: boolean;
  /** For the stage `migrated`: the new content of files, by their real paths. */
  migrated?: ReadonlyMap<string, FileOutcome>;
  signal?: AbortSignal;
}

/** Runs `action` with a pool of builds, and removes their copies of the user's files afterwards. */
export async function withBuilds<Result>(
  options: BuildsOptions,
  action: (builds: Builds) => Promise<Result>,
): Promise<Result> {
  const builds = new Builds(options);
  try {
    return await action(builds);
  } finally {
    await builds.close();
  }
}

/** Has Helm and kustomize build projects, as many at once as there are cores. */
export class Builds {
  /** Many overlays print a CRD alike, and it is read once. */
  readonly crdsIn: (text: string) => CrdContent = memoize(crdsInDocument);
  private readonly limit = pLimit(availableParallelism());
  private readonly underWay = new Set<Promise<unknown>>();
  private workshop: TemporaryWorkshop | undefined;

  constructor(private readonly options: BuildsOptions) {}

  get mayBuild(): boolean {
    return this.options.build !== false;
  }

  /** Undefined where the project must not be built, or its program is missing. */
  async build(project: Project, request: Partial<BuildRequest> = {}): Promise<Built | undefined> {
    if (!this.mayBuild || project.obstacle || project.missingProgram) return undefined;
    const workshop = (this.workshop ??= new TemporaryWorkshop(this.options.migrated ?? new Map(), this.options.signal));
    const running = this.limit(() => project.build({ stage: 'original', ...request }, workshop));
    this.underWay.add(running);
    const { output, failure } = await running.finally(() => this.underWay.delete(running));
    return failure ? { failure } : this.read(output);
  }

  async close(): Promise<void> {
    // No build may be left to write into a directory that is gone.
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
    this.workshop?.remove();
  }

  private read(output: string): Built {
    const documents = splitOutput(output);
    const contents = documents
      .filter(({ mayHoldCrd }) => mayHoldCrd)
      .map((document) => ({ document, ...this.crdsIn(document.text) }));
    const fault = contents.flatMap(({ unread }) => unread).find(({ code }) => code !== 'not-compared');
    const reason = `its output cannot be read: ${fault?.message}`;
    if (fault) return { failure: { reason, fingerprint: reason } };
    const crds = contents.flatMap(({ document, crds: whole, partial }) =>
      [...whole, ...partial].flatMap(({ variants, isEmbedded }) =>
        variants.map(({ json }) => ({ json, document, isEmbedded })),
      ),
    );
    return { documents, crds };
  }
}
