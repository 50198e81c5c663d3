import { deepStrictEqual } from "node:assert";
import { COMMANDS } from "../../shared/commands/table.ts";
import { firstOpen } from "./plans.ts";

/** These need issues that are not stepsync's own. */
const UNTIMED = ["adopt", "met"];

/** Every other command of the table, in an order in which each has real work to do. */
export function story(steps) {
  const [open, last] = [firstOpen(steps).id, steps.at(-1).id];
  const lines = [
    ["ready"],
    ["status"],
    ["next"],
    ["blocked"],
    ["show", open],
    ["graph"],
    ["list"],
    ["report"],
    ["start", open],
    ["save", open, "--done", "Coupons", "--remaining", "Refunds"],
    ["brief"],
    ["recall", "coupons", "refunds"],
    ["complete", open, "Finished"],
    ["reopen", open],
    ["hold", last, "Waiting"],
    ["release", last],
    ["defer", last],
    ["set-status", last, "pending"],
    ["cancel", last],
    ["add", "Extra", "--id", "extra"],
    ["move", "extra", "1"],
    ["set-deps", "extra", open],
    ["set", "extra", "priority", "high"],
    ["rename", "extra", "More"],
    ["assign", "extra", "maintainer"],
    ["set-context", "Sell things"],
    ["set-notes", "extra", "Optional"],
    ["set-outputs", "extra", "extra.md"],
    ["add-comment", "extra", "Later"],
    ["remove", "extra"],
    ["archive", "shop", "--force"],
    ["restore", "shop"],
    ["new", "other"],
    ["switch", "shop"],
  ];
  deepStrictEqual(
    [...lines.map(([name]) => name), ...UNTIMED].sort(),
    COMMANDS.map(({ name }) => name).sort(),
  );
  return lines;
}
