import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { diskFiles } from "../../cli/work-tree.ts";
import { findCommands, parseCommands } from "../../shared/commands/comment.ts";
import { Draft } from "../../shared/commands/draft.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { runCommand } from "../../shared/commands/run.ts";
import { undoLines } from "../../shared/commands/undo.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { plainText } from "../../shared/render/text.ts";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

const PAY = {
  id: "pay",
  status: "in_progress",
  owner: "ben",
  started: "2025-12-20",
  checkpoint: {
    done: "- Form\n- It's `valid`",
    remaining: '--force the "tax"',
    notes: "Use cents @ben, see #1",
  },
};

test("the undo in a reply restores another person's step, after steps have been inserted", async () => {
  const shop = await synced([{ id: "cart" }, PAY]);
  const { number } = shop.tracking();
  const before = parse(shop.plan()).steps[1];

  const [reply] = await shop.say(number, "/project complete 2 Shipped");
  await shop.say(number, "/project add Tax --after cart");
  await shop.say(number, /^\/project set .*/m.exec(reply)[0]);

  expect(parse(shop.plan()).steps[2]).toEqual(before);
  await shop.expectSettled();
});

test("a terminal gives the undo only where something was erased", async () => {
  const repo = project({ [PLAN]: planText([{ id: "cart" }, PAY]) });
  expect((await repo.run("complete", "cart")).out).not.toContain("undo");
  expect((await repo.run("complete", "pay")).out).toContain(
    "stepsync set pay --status in_progress --owner ben",
  );
});

const STEPS = [
  {
    id: "cart",
    status: "done",
    finished: "2025-12-01",
    summary: "Two\n\n  lines",
    outputs: ["a,b.ts"],
    waived: ["a,b.ts"],
  },
  { ...PAY, deps: ["cart"], verify: ["npm test", "[ -f x ]"], labels: ["api", "needs review"] },
  { id: "2", hold: "Legal", deps: [{ id: "cart", type: "related" }, "pay"], priority: "high" },
  { id: "ship it", status: "deferred", notes: "--one\n'two'", phase: "Launch", owner: "ana" },
  { id: "gift", status: "canceled", parent: "ship it" },
];
const WORDS = [
  ...[
    "start $",
    "start $ --force",
    "complete $ Done",
    "complete $ --force",
    "reopen $",
    "cancel $",
    "defer $",
  ],
  ...[
    "hold $ Keys",
    "release $",
    "assign $ cy",
    "assign $ ''",
    "rename $ Other",
    "set $ notes ''",
    "set $ verify x",
  ],
  ...[
    "set $ deps ''",
    "set $ labels x",
    "save $ --done More",
    "remove $ --force",
    "move $ 1",
    "move $ 5",
    "add New --after $",
  ],
];

test("whatever a comment's commands do to the steps, its undo takes back", async () => {
  const start = await openWorkspace(diskFiles(project({ [PLAN]: planText(STEPS) }).root));
  const say = (workspace, text) => {
    const draft = new Draft(workspace, { prefix: "/project", actor: () => "ana", today: "2026-01-01" });
    for (const invocation of parseCommands(findCommands(text))) runCommand(draft, invocation);
    return draft;
  };
  // A waiver and its evidence belong to one completion, and are made anew.
  const steps = ({ plans }) => plans[0].steps.map(({ stored: { line, evidence, ...fields } }) => fields);
  const command = fc
    .tuple(fc.constantFrom(...WORDS), fc.constantFrom(...STEPS))
    .map(([words, { id }]) => `/project ${words.replace("$", `'shop/${id}'`)}`);
  let undone = 0;
  const property = fc.property(fc.array(command, { minLength: 1, maxLength: 2 }), (commands) => {
    let draft: Draft;
    try {
      draft = say(start, commands.join("\n"));
    } catch (thrown) {
      if (thrown instanceof Refusal) return;
      throw thrown;
    }
    const undo = plainText(undoLines(start, draft)).replace(/^To undo this: `(.*)`$/, "$1");
    if (undo) undone++;
    expect(steps(say(draft.workspace, undo).workspace), undo).toEqual(steps(start));
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) });
  expect(undone).toBeGreaterThan(100);
});
