/** Two trees of files on disk that are compared. A path is absolute, and names a place in the second tree. */
export interface Trees {
  /** The same place in the first tree. Its files may only be there after `prepare`. */
  earlier(path: string): string;
  /** The reverse. */
  later(earlierPath: string): string;
  prepare(): void;
  isChanged(path: string): boolean;
  /** Whether the user asked about it. */
  isInRun(path: string): boolean;
  /** As the user would name it. */
  shown(path: string): string;
  /** The folders of the projects that may have changed, in either tree. */
  kustomizations: readonly string[];
  charts: readonly string[];
}
