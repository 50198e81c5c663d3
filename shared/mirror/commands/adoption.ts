import { adopt, issueToAdopt } from "../../commands/adopt.ts";
import type { Invocation } from "../../commands/command.ts";
import { bindWords } from "../../commands/grammar.ts";
import { Refusal } from "../../commands/refusal.ts";
import { readIssue } from "../../github/issues.ts";
import { isClosed } from "../../plan/state.ts";
import { formerIssueNote, obstacleText } from "../../render/adopted.ts";
import { paragraphs } from "../../render/markdown.ts";
import { replyText } from "../../render/reply.ts";
import type { Line } from "../../render/text.ts";
import { obstacleTo } from "../observe/adopted.ts";
import type { Observation } from "../observe/repository.ts";

/**
 * Gives each `adopt` its issue's number and title, so that it needs nothing more from GitHub when it
 * is run again. `thread` is where it was given. Throws a `Refusal` if the issue cannot be adopted.
 */
export function withIssueTitles(
  { github, repository, mirror }: Observation,
  invocations: Invocation[],
  thread?: number,
): Promise<Invocation[]> {
  return Promise.all(
    invocations.map(async (invocation) => {
      if (invocation.command !== adopt) return invocation;
      const options = bindWords(invocation, thread ? "/project" : "stepsync");
      const number = issueToAdopt((options.issue ?? thread)?.toString());
      const [issue, known] = [await readIssue(github, number), mirror.issues.get(number)];
      const obstacle =
        known && !known.adoption
          ? "ours"
          : await obstacleTo(github, repository.id, issue, known?.adoption?.comment !== undefined);
      if (obstacle) throw new Refusal(obstacleText(number, obstacle).join(" "));
      const name = options.name ?? issue?.title;
      return { ...invocation, words: [], options: { ...options, issue: String(number), name } };
    }),
  );
}

/**
 * The reply to commands among which is `adopt`. The mirror is from before them, and still has a step
 * on the issue that it has just left. `waits` says that they count only once they are merged.
 */
export function adoptionReply({ mirror }: Observation, lines: Line[], waits: boolean): string {
  const { site, byNumber, unadoptable } = mirror;
  const successors = new Map<number, number>();
  for (const span of lines.flatMap((each) => (Array.isArray(each) ? each : []))) {
    if (typeof span === "string" || !("step" in span)) continue;
    const [former, { issue }] = [site.issueOf(span.step), span.step];
    if (former && issue && issue !== former && !unadoptable.has(issue)) successors.set(former, issue);
  }
  const taken = new Set(successors.values());
  return paragraphs(
    replyText(lines, {
      ...site,
      issueOf: (step) => successors.get(site.issueOf(step) ?? 0) ?? site.issueOf(step),
    }),
    ...[...successors.keys()].map((number) => {
      const step = !taken.has(number) && byNumber.get(number)?.step;
      if (!step) return false;
      return formerIssueNote(
        number,
        step.issue === number ? "adopted" : isClosed(step) ? "closed" : "open",
        waits,
      );
    }),
  );
}
