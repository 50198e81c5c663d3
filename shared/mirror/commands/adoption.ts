import { adopt, issueToAdopt } from "../../commands/adopt.ts";
import type { Invocation } from "../../commands/command.ts";
import { bindWords } from "../../commands/grammar.ts";
import { Refusal } from "../../commands/refusal.ts";
import type { GitHub } from "../../github/client.ts";
import { readIssue } from "../../github/issues.ts";
import { obstacleText } from "../../render/adopted.ts";
import { obstacleTo } from "../observe/adopted.ts";
import type { Observation } from "../observe/repository.ts";

/**
 * Gives each `adopt` its issue's number and title, so that it needs nothing more from GitHub when it
 * is run again. `thread` is where it was given. Throws a `Refusal` if the issue cannot be adopted.
 */
export function withIssueTitles(
  github: GitHub,
  { repository, mirror }: Observation,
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
