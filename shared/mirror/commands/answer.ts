import { type Invocation, mayWrite } from "../../commands/command.ts";
import { parseCommands } from "../../commands/comment.ts";
import type { Context } from "../../commands/draft.ts";
import { Refusal } from "../../commands/refusal.ts";
import type { GitHub } from "../../github/client.ts";
import { failedAs } from "../../github/errors.ts";
import type { Write } from "../../github/writes.ts";
import { comparePlans } from "../../plan/compare.ts";
import { UnreadableFile } from "../../plan/problem.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { paragraphs } from "../../render/markdown.ts";
import { markComment } from "../../render/marker.ts";
import { awaitingNote, commitLink, ON_BRANCH, replyText } from "../../render/reply.ts";
import { code, type Line, line } from "../../render/text.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { Observation } from "../observe/repository.ts";
import { mayChangePlans } from "../observe/trust.ts";
import type { Writer } from "../write/writer.ts";
import { commitOnBranch, commitOrder, type Outcome } from "./commit.ts";
import type { Request } from "./request.ts";
import { targetsOf } from "./targets.ts";

export interface Answer {
  /** The repository after it. */
  seen: Observation;
  /** The reply, and what goes with it. They are sent once the mirror shows the result. */
  writes: Write[];
  /** A pull request whose branch has moved. */
  pull: number | undefined;
  committed: boolean;
  /** It saved a checkpoint, which must be posted before a later command replaces it. */
  saved: boolean;
}

/** Carries a request out or refuses it. Either way there is one reply. */
export async function answer(
  github: GitHub,
  writer: Writer,
  seen: Observation,
  request: Request,
): Promise<Answer> {
  const { mirror } = seen;
  const { key, thread, closing } = request;
  const reply = (text: string): Write[] =>
    thread.locked
      ? []
      : [{ kind: "comment", issue: thread, body: markComment({ key, by: github.viewer }, text) }];
  // Without a commit on the default branch, this is the only record of the answer that nobody can delete.
  const verdict = (content: "THUMBS_UP" | "CONFUSED"): Write[] =>
    request.comment && !thread.locked ? [{ kind: "react", comment: key, content }] : [];
  const restored = closing && `So this issue is ${closing.issue.closure ? "open" : "closed"} again.`;
  try {
    const invocations = parseCommands(request.commands);
    const {
      lines,
      commit,
      awaiting,
      seen: after,
    } = await carryOut(github, writer, seen, request, invocations);
    const text = paragraphs(
      replyText(lines, mirror.site),
      commit && commitLink(commit),
      commit && thread.pull && !awaiting && ON_BRANCH,
      awaiting && awaitingNote(awaiting),
      awaiting && restored,
    );
    return {
      seen: after,
      writes: [
        ...assignments(mirror, request, seen.main.workspace, after.main.workspace),
        ...reply(text),
        ...(commit && !awaiting && !thread.pull ? [] : verdict("THUMBS_UP")),
      ],
      pull: awaiting?.branch.pull ?? (commit && thread.pull && thread.number),
      committed: commit !== undefined,
      saved: invocations.some(({ command }) => command.savesCheckpoint),
    };
  } catch (thrown) {
    const undone = request.commands.length > 1 && "None of this comment's commands took effect.";
    return {
      seen,
      writes: [
        ...reply(paragraphs(`❌ ${replyText(causeOf(thrown), mirror.site)}`, undone, restored)),
        ...verdict("CONFUSED"),
      ],
      pull: undefined,
      committed: false,
      saved: false,
    };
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
      : "Make the change in a pull request instead.";
  return [["The commit was refused."], [thrown.message], [fix]];
}

async function carryOut(
  github: GitHub,
  writer: Writer,
  seen: Observation,
  request: Request,
  invocations: Invocation[],
): Promise<Outcome & { seen: Observation }> {
  const { key, at, author, thread } = request;
  const writes = invocations.some(mayWrite);
  if (
    writes &&
    !request.closing?.byMerge &&
    !(await mayChangePlans(github, seen.main.workspace.settings, author))
  ) {
    const fix = author.isBot
      ? 'Bots count only if the settings name them under "bots".'
      : "Ask a maintainer to give the command.";
    throw new Refusal(
      `Changing the plan takes write permission, which ${author.login || "this account"} does not have. ${fix}`,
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
    today: new Date(at).toISOString().slice(0, 10),
    here: targets.get(thread.number),
    issue: (number) => targets.get(number),
  };
  const order = { key, givenAt: at, invocations, context };
  const name = thread.pull && !thread.pull.fromFork ? thread.pull.branch : seen.main.name;
  if (name === seen.main.name) return commitOrder(github, writer, seen, order);
  return { ...(await commitOnBranch(github, writer, { repo: seen.main.repo, name }, order)), seen };
}

/** Whoever starts a step is assigned its issue. GitHub ignores those who cannot be. */
function assignments(
  { site, issues }: Mirror,
  { author }: Request,
  before: Workspace,
  after: Workspace,
): Write[] {
  const user = author.id;
  if (!user || before === after) return [];
  return after.plans.flatMap((plan) => {
    const { earlier } = comparePlans(
      before.plans.find(({ name }) => name === plan.name),
      plan,
    );
    const claimed = plan.steps.filter(
      (step) =>
        step.status === "in_progress" &&
        step.owner === author.login &&
        earlier.get(step)?.owner !== step.owner,
    );
    return claimed
      .flatMap((step) => issues.get(site.issueOf(step) ?? 0) ?? [])
      .map((issue): Write => ({ kind: "assign", issue, user }));
  });
}
