/** Why a file or a directory was left out of a run, as the text report says it. */
export const REASONS = {
  excluded: 'excluded',
  'git-ignored': 'ignored by git',
  vendored: 'vendored',
  symlink: 'symlinked to a directory or to nothing',
  'not-a-manifest': 'not a manifest',
  unchanged: 'unchanged',
  patch: 'skipped as a patch',
  template: 'skipped as a template',
} as const;

export type Reason = keyof typeof REASONS;

export interface IgnoredFile {
  path: string;
  reason: Reason;
}

/** What became of the files under the paths of a run. */
export interface Inputs {
  read: number;
  /** Each has an error that says why. */
  unread: number;
  /** A directory counts as one. `paths` has the first hundred. */
  ignored: { reason: Reason; count: number; paths: string[] }[];
}

const MOST_PATHS = 100;

/** Every file that is found has to end as read or as ignored. */
export class Account {
  private readonly files = new Map<string, Reason | 'found' | 'read'>();

  found(path: string): void {
    if (!this.files.has(path)) this.files.set(path, 'found');
  }

  /** A file that the run did not find, such as a base outside its paths, is not counted. */
  read(path: string): void {
    if (this.files.has(path)) this.files.set(path, 'read');
  }

  /** One file may be given in two roles, and counts as read if either reads it. */
  ignore(path: string, reason: Reason): void {
    if (this.files.get(path) !== 'read') this.files.set(path, reason);
  }

  /** For a file that turned out to hold nothing for the command. */
  settle(path: string, reason: Reason): void {
    if (this.files.get(path) === 'found') this.files.set(path, reason);
  }

  /** The files that the command has neither read nor ignored. */
  forgotten(): string[] {
    return [...this.files].filter(([, state]) => state === 'found').map(([path]) => path);
  }

  summarize(unread: ReadonlySet<string>): Inputs {
    const others = [...this.files].filter(([path]) => !unread.has(path));
    const pathsWith = (state: string): string[] => others.filter(([, own]) => own === state).map(([path]) => path);
    const ignored = (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
      const paths = pathsWith(reason);
      return paths.length > 0 ? [{ reason, count: paths.length, paths: paths.slice(0, MOST_PATHS) }] : [];
    });
    return { read: pathsWith('read').length, unread: unread.size, ignored };
  }
}
