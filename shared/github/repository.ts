import type { GitHub } from "./client.ts";
import { COMMIT, type RawCommit } from "./commit-files.ts";

export interface Repository {
  id: string;
  name: string;
  url: string;
  isArchived: boolean;
  hasIssues: boolean;
  /** Absent while the repository is empty. */
  defaultBranch: { name: string; target: RawCommit } | null;
}

export async function readRepository(github: GitHub): Promise<Repository> {
  const [id, name, url, isArchived, hasIssues, defaultBranch] = await Promise.all([
    github.read<string>("id", 0),
    github.read<string>("nameWithOwner", 0),
    github.read<string>("url", 0),
    github.read<boolean>("isArchived", 0),
    github.read<boolean>("hasIssuesEnabled", 0),
    github.read<Repository["defaultBranch"]>(`defaultBranchRef { name target { ${COMMIT} } }`, 10),
  ]);
  return { id, name, url, isArchived, hasIssues, defaultBranch };
}
