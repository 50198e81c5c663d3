import { adopt } from "../../commands/adopt.ts";
import { type Invocation, mayWrite } from "../../commands/command.ts";
import { parseCommands } from "../../commands/comment.ts";
import type { Context } from "../../commands/draft.ts";
import { Refusal } from "../../commands/refusal.ts";
import { failedAs } from "../../github/errors.ts";
import type { Thread } from "../../github/threads.ts";
import type { Write } from "../../github/writes.ts";
import { BRANCH_FOLDER } from "../../pending/branch-name.ts";
import { dayOf } from "../../plan/dates.ts";
import { UnreadableFile } from "../../plan/problem.ts";
import { paragraphs } from "../../render/markdown.ts";
import { BRANCH_RULES, pendingReply } from "../../render/pending.ts";
import { putBackNote } from "../../render/put-back.ts";
import { commitLink, NEEDS_APPROVAL, ON_BRANCH, replyText } from "../../render/reply.ts";
import { code, type Line, line } from "../../render/text.ts";
import { ourComment } from "../diff/notes.ts";
import { WORKFLOW_BOT } from "../observe/apps.ts";
import type { Observation } from "../observe/repository.ts";
import { mayChangePlans } from "../observe/trust.ts";
import { linkTo } from "../pending/pending.ts";
import type { Writer } from "../write/writer.ts";
import { adoptionReply, withIssueTitles } from "./adoption.ts";
import { commitOnBranch, type Outcome } from "./commit.ts";
import { commandsFor, onlyTicksBoxes, replacedBy } from "./edit-commands.ts";
import { carryOut } from "./order.ts";
import type { Request } from "./request.ts";
import { adopterOf, closedBy, targetsOf } from "./targets.ts";

export interface Answer {
  /** The repository after it. */
  seen: Observation;
  /** The reply, and what goes with it. They are sent once the mirror shows the result. */
  writes: Write[];
  /** A pull request whose branch has moved. */
  pull?: number | undefined;
  committed?: boolean;
  /** It saved a checkpoint, which must be posted before a later command replaces it. */
  saved?: boolean;
}

/** Carries a request out or refuses it. Either way there is at most one reply. */
export async function answer(writer: Writer, seen: Observation, request: Request): Promise<Answer> {
  const { github, mirror } = seen;
  const { key, thread, closing, edit } = request;
  const reply = (text: string): Write[] => (thread.locked ? [] : [ourComment(github, thread, key, text)]);
  // Without a commit on the default branch, this is the only record of the answer that nobody can delete.
  const verdict = (content: "THUMBS_UP" | "CONFUSED"): Write[] =>
    request.comment && !thread.locked ? [{ kind: "react", comment: key, content }] : [];
  const byWorkflow = github.viewer === WORKFLOW_BOT;
  const restored = closing && `So this issue is ${closing.issue.closure ? "open" : "closed"} again.`;
  try {
    const invocations = edit ? commandsFor(edit, seen) : parseCommands(request.commands);
    if (invocations.length === 0) return { seen, writes: [] };
    const outcome = await obey(writer, seen, request, invocations);
    const { lines, undo, commit, pending } = outcome;
    const note = pending && { link: linkTo(seen.repository, pending.branch), waits: pending.waits };
    const onBranch = commit && isOnBranch(seen, thread);
    const text = paragraphs(
      invocations.some(({ command }) => command === adopt)
        ? adoptionReply(seen, lines, Boolean(onBranch || pending?.waits))
        : replyText(lines, mirror.site),
      commit && commitLink(commit),
      onBranch && (byWorkflow ? `${ON_BRANCH} ${NEEDS_APPROVAL}` : ON_BRANCH),
      note && pendingReply(note, pending.branch.refusal, byWorkflow && !pending.branch.isMerging),
      pending?.waits && restored,
      undo && replyText(undo, mirror.site),
    );
    return {
      seen: outcome.seen,
      writes: [
        // People tick boxes by the dozen, and each reply would notify everyone on the issue.
        ...(edit && !pending?.branch.refusal && onlyTicksBoxes(edit) ? [] : reply(text)),
        ...(commit && !onBranch ? [] : verdict("THUMBS_UP")),
      ],
      pull: onBranch ? thread.number : undefined,
      committed: commit !== undefined || pending !== undefined,
      saved: invocations.some(({ command }) => command.savesCheckpoint),
    };
  } catch (thrown) {
    const undone = request.commands.length > 1 && "None of this comment's commands took effect.";
    const cause = `❌ ${replyText(causeOf(thrown), mirror.site)}`;
    const text = paragraphs(cause, undone, restored, edit && putBackNote(edit));
    return { seen, writes: [...reply(text), ...verdict("CONFUSED")] };
  }
}

/** Anything else may pass, so the request is left for the next try. */
function causeOf(thrown: unknown): Line[] {
  if (thrown instanceof Refusal) return thrown.lines;
  if (thrown instanceof UnreadableFile) return thrown.message.split("\n").map((row) => [row]);
  if (!failedAs(thrown, "forbidden", "protected", "refused")) throw thrown;
  const fix =
    thrown.kind === "forbidden"
      ? "Give stepsync write access to the repository's contents."
      : `${BRANCH_RULES} Or make the change in a pull request.`;
  return [["The commit was refused."], [thrown.message], [fix]];
}

async function obey(
  writer: Writer,
  seen: Observation,
  request: Request,
  invocations: Invocation[],
): Promise<Outcome> {
  const { key, at, author, thread } = request;
  const writes = invocations.some(mayWrite);
  if (
    writes &&
    !request.closing?.byMerge &&
    !(await mayChangePlans(seen.github, seen.main.workspace.settings, author))
  ) {
    throw new Refusal(
      author.isBot
        ? `Bots count only if the settings name them under "bots", and ${author.login} is not named there.`
        : `Changing the plan takes write permission, which ${author.login || "this account"} does not have. Ask a maintainer to give the command.`,
    );
  }
  if (writes && thread.pull?.fromFork) {
    const commands = request.commands.map(({ text }) => line`${code(`stepsync ${text.trim()}`)}`);
    throw new Refusal(
      "This pull request's branch is in a fork, where stepsync cannot commit. Run this there, and push:",
      ...commands,
    );
  }
  const targets = targetsOf(seen.mirror);
  const context: Context = {
    prefix: "/project",
    actor: () => author.login,
    isAgent: author.isBot,
    today: dayOf(at),
    here:
      targets.get(thread.number) ?? (writes ? adopterOf(seen.pending.proposed, thread.number) : undefined),
    closes: closedBy(seen.mirror, thread.number),
    issue: (number) => targets.get(number),
  };
  const order = {
    key,
    by: { login: author.login, isBot: author.isBot },
    thread: thread.number,
    byMerge: request.closing?.byMerge,
    replaces: request.edit && replacedBy(request.edit, seen.pending.proposed),
    givenAt: at,
    invocations: await withIssueTitles(seen, invocations, thread.number),
    context,
  };
  return thread.pull && isOnBranch(seen, thread)
    ? commitOnBranch(writer, seen, thread.pull.branch, order)
    : carryOut(writer, seen, order);
}

/** A command on a pull request goes to its branch, unless that is a fork's, the default one or one of ours. */
const isOnBranch = ({ main }: Observation, { pull }: Thread): boolean =>
  pull !== undefined && !pull.fromFork && pull.branch !== main.name && !pull.branch.startsWith(BRANCH_FOLDER);
