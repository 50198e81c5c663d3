import { plainText, series, shorten } from "../../shared/render/text.ts";
import { redacted, secretValues } from "../../shared/verify/secrets.ts";
import { spawnGit } from "../git.ts";
import { openDraft } from "../local.ts";
import { remember } from "../recall/kept.ts";
import type { Terminal } from "../terminal.ts";
import { stateFolder } from "../work-tree.ts";
import { findFocus } from "./focus.ts";

const MAX_COMMITS = 3;
const MAX_FILES = 30;
const MAX_MESSAGE_CHARACTERS = 2000;
const GIT_TIMEOUT_MS = 3000;

/** The agent may be running git too, so this takes no lock. A slow repository does not hold it up. */
function gitRecords(cwd: string, ...args: string[]): string[] {
  const { stdout } = spawnGit(cwd, ["--no-optional-locks", ...args, "-z"], {
    timeout: GIT_TIMEOUT_MS,
  });
  return String(stdout ?? "")
    .split("\0")
    .slice(0, -1);
}

interface Occasion {
  session: string;
  trigger: string;
  /** What the agent last said, if the event tells. */
  lastMessage: string | undefined;
}

/** Keeps names, commit subjects and the agent's last message, in the git folder alone. No file's text is kept. */
export async function saveAutomatically(
  root: string,
  terminal: Terminal,
  { session, trigger, lastMessage = "" }: Occasion,
): Promise<void> {
  if (!stateFolder(root)) return;
  const { step } = findFocus(root, await openDraft(root, terminal));
  const status = [
    "status",
    "--porcelain",
    "--branch",
    "--no-renames",
    "--no-ahead-behind",
    "--untracked-files=normal",
  ];
  const [heading = "", ...changes] = gitRecords(root, ...status);
  const commits = gitRecords(
    root,
    "log",
    `--max-count=${MAX_COMMITS}`,
    "--format=%h %s",
    "--no-show-signature",
  );
  const said = shorten(redacted(lastMessage, secretValues(terminal.env)).trim(), MAX_MESSAGE_CHARACTERS);
  remember(root, {
    step: step && { plan: step.plan.name, id: step.id, name: step.name },
    source: `automatic, session ${shorten(session, 9)}`,
    trigger,
    savedAtMs: Date.now(),
    session,
    parts: {
      ...(said && { "Last message": said }),
      Branch: heading.replace(/^## (No commits yet on )?|\.\.\..*/g, ""),
      "Changed files": plainText([
        series(
          changes.map((change) => change.slice(3)),
          MAX_FILES,
        ),
      ]),
      "Latest commits": commits.map((commit) => shorten(commit, 120)).join("\n"),
    },
  });
}
