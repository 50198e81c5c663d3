import { execFile, spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, ENV, PLAN, planText, project } from "../support/project.ts";
import { served } from "../support/served.ts";

/** From the manual of 0.1.0, which ran it for each step in the Action's output `ready`. */
const script = `if ! stepsync start "$STEP" --remote; then
  stepsync show "$STEP" --remote --json | jq -e '.step.owner | length > 0 and . != env.STEPSYNC_OWNER'
  exit
fi
git pull --ff-only
stepsync show "$STEP" | ./scripts/agent`;
const hasJq = !spawnSync("jq", ["--version"]).error;

test.skipIf(!hasJq).each([
  ["a won claim starts the agent", {}, "actions", 0, true],
  ["a lost claim passes", { status: "in_progress", owner: "run-2" }, "actions", 0, false],
  ["a token that cannot write fails", {}, "actions-read", 1, false],
  ["a dead token fails", {}, "expired", 1, false],
])("in a hand-written workflow for agents, %s", async (_, step, GITHUB_TOKEN, code, works) => {
  const files = { [PLAN]: planText([{ id: "cart", ...step }]) };
  const shop = await served(files);
  const programs = {
    "bin/stepsync": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
    "scripts/agent": "#!/bin/sh\ncat > worked\n",
  };
  const checkout = project({ ...files, ...programs });
  const cwd = checkout.root;
  for (const path of Object.keys(programs)) chmodSync(join(cwd, path), 0o755);
  checkout.commit();
  checkout.git("remote", "add", "origin", cwd);
  checkout.git("fetch", "-q");
  checkout.git("branch", "--set-upstream-to", "origin/main");

  const env = {
    ...ENV,
    ...shop.env,
    GITHUB_TOKEN,
    PATH: `${cwd}/bin:${ENV.PATH}`,
    STEP: "shop/cart",
    STEPSYNC_OWNER: "run-1",
  };
  const failure = await new Promise((resolve) => execFile("bash", ["-ec", script], { cwd, env }, resolve));
  expect([failure?.code ?? 0, existsSync(join(cwd, "worked"))]).toEqual([code, works]);
});
