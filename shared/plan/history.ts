/** A commit that changed a file. */
export interface Version {
  commit: string;
  /** Its first parent. There is none where the known history ends: at a root, or where a clone or a log is cut off. */
  parent: string | undefined;
}

/** The commits behind some `Files`. Git and GitHub each answer these questions, and decide nothing themselves. */
export interface HistoryOf<Files> {
  /** Asking costs no request, so that even a hint may depend on it. */
  isLocal: boolean;
  /** The newest commit, if there is one. A work tree may differ from it. */
  head(): string | undefined;
  /** The commit where this branch left the default one. */
  branchStart(): string | undefined;
  /** A file's versions up to a commit, newest first, since it was last created. Only recent ones, unless `whole`. */
  versions(path: string, commit: string, whole: boolean): Version[];
  /** The text of one of those versions. */
  text(path: string, commit: string): string;
  /** Whether a recent commit added or removed one of these words in a file. It is one quick question, if it can be asked. */
  hasMentioned?(path: string, words: string[]): boolean;
  at(commit: string): Files;
}

/** How many versions of a file count as recent. */
export const RECENT_VERSIONS = 100;

export const cutOff = (versions: Version[]): Version[] =>
  versions.map((version, index) =>
    index === versions.length - 1 ? { ...version, parent: undefined } : version,
  );
