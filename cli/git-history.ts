import type { Files, History } from "../shared/plan/files.ts";
import { cutOff, RECENT_VERSIONS, type Version } from "../shared/plan/history.ts";
import { type Git, gitIn, treeFiles } from "./git.ts";

/** Git reads each commit that it passes, so recent history ends this many back. */
const RECENT_COMMITS = 300;

export const USUAL_DEFAULTS = ["main", "master", "trunk"];

/** A remote's HEAD names its default branch. Not every clone has one, so the usual names follow. */
export const DEFAULT_BRANCHES = ["HEAD", ...USUAL_DEFAULTS];

/** Puts each question to git only once. */
function asker(run: Git): (...args: string[]) => string | undefined {
  const answers = new Map<string, string | undefined>();
  return (...args) => {
    const key = args.join("\0");
    if (!answers.has(key)) answers.set(key, run(args)?.toString());
    return answers.get(key);
  };
}

/**
 * The history up to a revision. Git is started only when something is asked.
 * `aboutCommits` gets the questions whose answers depend on no other branch.
 */
export function gitHistory(run: Git, revision: string, aboutCommits = run): History {
  const [ask, askBranches] = [asker(aboutCommits), asker(run)];
  const moments = new Map<string, Files>();

  const commitOf = (name: string): string | undefined =>
    ask("rev-list", "--ignore-missing", "--max-count=1", name, "--")?.trim() || undefined;

  function log(
    path: string,
    commit: string,
    edge: string | undefined,
    most: string[],
  ): { versions: Version[]; ended: boolean } {
    const range = edge ? `${edge}..${commit}` : commit;
    const plain = ["-c", "log.follow=false", "-c", "log.showSignature=false", "--literal-pathspecs"];
    const output = ask(
      ...plain,
      "log",
      "--format=%x00%H %P",
      "--name-status",
      "--no-renames",
      ...most,
      range,
      "--",
      path,
    );
    const versions: Version[] = [];
    for (const entry of output?.split("\0").slice(1) ?? []) {
      if (/^D\t/m.test(entry)) return { versions, ended: true };
      const [id = "", parent] = (entry.split("\n", 1)[0] ?? "").trim().split(" ");
      versions.push({ commit: id, parent });
      if (/^A\t/m.test(entry)) return { versions, ended: true };
    }
    return { versions, ended: false };
  }

  function at(commit: string): Files {
    if (!moments.has(commit)) moments.set(commit, treeFiles(commit, aboutCommits));
    return moments.get(commit) as Files;
  }

  return {
    isLocal: true,
    at,
    head: () => commitOf(revision),
    branchStart() {
      const refs = ["remotes/origin", "heads"].flatMap((place) =>
        DEFAULT_BRANCHES.map((name) => `refs/${place}/${name}`),
      );
      const known = askBranches("for-each-ref", "--format=%(refname) %(symref)", ...refs)?.split("\n") ?? [];
      const [ref, target] =
        refs.flatMap((name) => known.find((row) => row.startsWith(`${name} `)) ?? [])[0]?.split(" ") ?? [];
      // Commits on the default branch that are not pushed yet are no branch of their own.
      const own = (target || ref)?.replace("remotes/origin/", "heads/");
      if (!ref || askBranches("symbolic-ref", "-q", "HEAD")?.trim() === own) return undefined;
      const tips = known.some((row) => row.startsWith(`${own} `)) ? [ref, own as string] : [ref];
      return askBranches("merge-base", revision, ...tips)?.trim();
    },
    versions(path, commit, whole) {
      if (whole) return log(path, commit, undefined, []).versions;
      const edge = commitOf(`${commit}~${RECENT_COMMITS}`);
      const { versions, ended } = log(path, commit, edge, [`--max-count=${RECENT_VERSIONS}`]);
      if (ended) return versions;
      if (versions.length === RECENT_VERSIONS) return cutOff(versions);
      return edge ? [...versions, { commit: edge, parent: undefined }] : versions;
    },
    hasMentioned(path, words) {
      const recent = ["--ignore-missing", revision, `^${revision}~${RECENT_COMMITS}`];
      const search = ["--pickaxe-regex", `-S${words.join("|")}`];
      return !!ask("--literal-pathspecs", "log", "-1", "--format=%H", ...search, ...recent, "--", path);
    },
    text: (path, commit) => ask("cat-file", "blob", `${commit}:${path}`) ?? "",
  };
}

/** The files of a commit, with the history behind it. */
export const commitFiles = (root: string, commit: string): Files => ({
  ...treeFiles(commit, gitIn(root)),
  history: gitHistory(gitIn(root), commit),
});
