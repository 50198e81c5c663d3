import { PLANS_FOLDER, planName } from "../../shared/plan/project-file.ts";
import { distinct, type Memory, memoryOf } from "../../shared/recall/memory.ts";
import { pastStepsReader } from "../../shared/recall/past-steps.ts";
import { git, spawnGit } from "../git.ts";
import { readState, writeState } from "../state-files.ts";

const CACHE = "history.json";
const MAX_COMMITS = 200;
/** Their ids must fit in a command line, on Windows too. */
const MAX_VERSIONS = 700;
const MAX_BYTES = 8 * 1024 * 1024;
const MAX_KEPT = 500;

interface History {
  /** The newest commit that has been read. */
  commit: string;
  memories: Memory[];
}

interface Version {
  commit: string;
  savedAtMs: number;
  path: string;
  blob: string;
}

/** The checkpoints in the plans' git history. Each commit is read once, so a later call costs one `git log`. */
export function readHistory(root: string): Memory[] {
  const known = readState<History>(root, CACHE);
  const versions = versionsSince(root, known?.commit);
  if (!versions[0]) return known?.memories ?? [];

  const texts = readBlobs(
    root,
    versions.map(({ blob }) => blob),
  );
  const stepsIn = pastStepsReader();
  const found = versions.flatMap(({ commit, savedAtMs, path }, index) =>
    stepsIn(path, texts[index] ?? "").flatMap((step) =>
      memoryOf(planName(path), step, `commit ${commit.slice(0, 7)}`, savedAtMs),
    ),
  );
  const memories = distinct([...found, ...(known?.memories ?? [])]).slice(0, MAX_KEPT);
  writeState(root, CACHE, { commit: versions[0].commit, memories } satisfies History);
  return memories;
}

/** Newest first. */
function versionsSince(root: string, commit: string | undefined): Version[] {
  const format = ["--format=%x01%H %at", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature"];
  const range = ["--ignore-missing", "HEAD", ...(commit ? [`^${commit}`] : []), `--max-count=${MAX_COMMITS}`];
  const log = git(root, "log", ...format, "--diff-filter=AM", ...range, "--", PLANS_FOLDER) ?? "";
  return log.split("\x01").flatMap((entry) => {
    const [, commit = "", seconds] = /^(\w+) (\d+)/.exec(entry) ?? [];
    return Array.from(entry.matchAll(/ (\w+) [AM]\0([^\0]+\.ya?ml)\0/gi), ([, blob = "", path = ""]) => ({
      commit,
      savedAtMs: Number(seconds) * 1000,
      path,
      blob,
    }));
  });
}

// Git's own shell makes the pipe. In Codex's sandbox, a child that Node gives `input` never sees it end.
const READ_BLOBS = `alias.read-blobs=!f() { printf '%s\\n' "$@" | git cat-file '--batch=%(objectsize)'; }; f`;

/** The texts of as many of the first blobs as fit in `MAX_BYTES`. */
function readBlobs(root: string, blobs: string[]): string[] {
  const args = ["-c", READ_BLOBS, "read-blobs", ...blobs.slice(0, MAX_VERSIONS)];
  const { stdout } = spawnGit(root, args, { maxBuffer: MAX_BYTES });
  const texts: string[] = [];
  for (let start = 0; ; ) {
    const body = stdout.indexOf("\n", start) + 1;
    const end = body + Number(stdout.toString("latin1", start, body));
    if (body === 0 || !(end < stdout.length)) return texts;
    texts.push(stdout.toString("utf8", body, end));
    start = end + 1;
  }
}
