import { expect } from "vitest";
import { COMMON_PARAMS } from "../../shared/commands/command.ts";
import { Draft } from "../../shared/commands/draft.ts";
import { parseCommand } from "../../shared/commands/grammar.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { runCommand } from "../../shared/commands/run.ts";
import { COMMANDS } from "../../shared/commands/table.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";
import { PLAN } from "../support/project.ts";

/** A valid plan's text after one command, in memory, or `undefined` if a rule refuses it. */
export async function edited(text, argv) {
  const workspace = await openWorkspace(listedFiles([PLAN], () => text));
  expect(workspace.invalid).toEqual([]);
  const draft = new Draft(workspace, { prefix: "stepsync", actor: () => "maintainer", today: "2027-01-02" });
  try {
    runCommand(draft, parseCommand(COMMANDS, COMMON_PARAMS, argv, "stepsync"));
  } catch (thrown) {
    if (thrown instanceof Refusal && !thrown.message.includes("nothing was written")) return undefined;
    throw thrown;
  }
  return draft.changes[0]?.text ?? text;
}
