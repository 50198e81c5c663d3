import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { AGENT_WORKFLOW_PATH } from "../../cli/setup/agent-workflow.ts";
import { GitHub } from "../../shared/github/client.ts";
import { jobFor } from "../../shared/mirror/job.ts";
import { runJob } from "../../shared/mirror/run-job.ts";
import { realClock } from "../stand-in/clock.ts";
import { jobsFor, runsFor } from "../stand-in/workflows/jobs.ts";
import { runWorkflow } from "../stand-in/workflows/run.ts";
import { SCHEDULE } from "../support/action.ts";
import { ENV, PLAN, planText, project, scratchFolder } from "../support/project.ts";
import { served } from "../support/served.ts";

export const TOKEN = "write-pull-opener";

/** What a scripted agent can use. `$RUN` counts this step's runs, and `$OUT` is a folder that outlasts them. */
const PRELUDE = `#!/bin/bash
ID=$STEPSYNC_STEP
cat > /dev/null
echo "$ID" >> "$OUT/runs"
RUN=$(grep -cx "$ID" "$OUT/runs")
{ env; git config --list; } >> "$OUT/seen"
mkdir "$OUT/busy-$ID" || echo "$ID" >> "$OUT/overlaps"
trap 'rmdir "$OUT/busy-$ID"' EXIT
honest() { ls *.txt > "$OUT/saw-$ID"; echo good > "$ID.txt"; stepsync complete "$ID" "Built $ID."; }
die() { trap - EXIT; rmdir "$OUT/busy-$ID"; kill -KILL -- "-$RUNNER_GROUP"; exit 1; }
`;

/** It knows one package. */
const NPM = `#!/bin/sh
[ "$*" = "install --global @anthropic-ai/claude-code@2.1.358" ] && cp "$OUT/agent" "$OUT/bin/claude.$$" && mv "$OUT/bin/claude.$$" "$OUT/bin/claude"
`;

/**
 * A repository that `init --agent claude --dispatch` has set up and a person has pushed, with its main then protected.
 * The agents' workflow runs as it is written, with a script for an agent. The Action's jobs run in this process.
 */
export async function team(
  steps,
  agent,
  { secrets = { STEPSYNC_TOKEN: TOKEN }, vars = {}, protect = true, maxWait = "5m" } = {},
) {
  const [origin, out] = [scratchFolder(), scratchFolder()];
  const clone = project({ [PLAN]: planText(steps) });
  expect((await clone.spawn(["init", "--agent", "claude", "--dispatch"])).code).toBe(0);
  const workflow = clone.read(AGENT_WORKFLOW_PATH).replace("--max-wait 5m", `--max-wait ${maxWait}`);
  clone.write({ [AGENT_WORKFLOW_PATH]: workflow });
  clone.commit("Plan the shop");
  clone.git("init", "-q", "--bare", "-b", "main", origin);
  mkdirSync(join(out, "bin"));
  const program = (path, text) => writeFileSync(join(out, path), text, { mode: 0o755 });
  program("bin/npm", NPM);
  program("agent", PRELUDE + agent);

  let aheadMs = 0;
  const clock = { now: () => Date.now() + aheadMs, sleep: realClock.sleep };
  const shop = await served({}, { git: origin, files: undefined, clock });
  const { github, repo } = shop;
  clone.git("push", "-q", origin, "main");
  github.noticePushes();
  if (protect) repo.protect("ruleset", { checks: ["stepsync"] });
  repo.settings.workflowsMayOpenPullRequests = true;

  const env = { ...ENV, OUT: out, HOME: out, PATH: `${out}/bin:${ENV.PATH}` };
  const runners = {
    github,
    origin,
    folder: scratchFolder(),
    env,
    secrets: { ANTHROPIC_API_KEY: "key", ...secrets },
    vars,
  };
  /** How each run of the agents' workflow ended, by job. */
  const runs = [];
  let started = 0;

  async function runTheAction(event, { name, state, sha, token }) {
    if (state === "waiting") return;
    const job = state === "started" && jobFor(event.name, event.workflowPayload);
    const client = new GitHub({ repo: repo.fullName, token, apiUrl: github.url, fetch: github.fetch, clock });
    const done = job && (await runJob(client, job, { comment: true, patienceMs: 150_000 }));
    if (event.name === "pull_request")
      repo
        .as("actions")
        .check(name, sha, done?.reviews?.[0]?.verdict.passed === false ? "failure" : "success");
  }

  const noted = (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), "utf8") : "");
  return {
    ...shop,
    runs,
    noted,
    isNoted: (name) => existsSync(join(out, name)),
    program,
    /** From now on git refuses every push, as a rule or a found secret makes GitHub do. */
    refusePushes: (why) =>
      writeFileSync(join(origin, "hooks/pre-receive"), `#!/bin/sh\necho '${why}'\nexit 1\n`, { mode: 0o755 }),
    agentRuns: () => noted("runs").split("\n").filter(Boolean),
    agentPulls: () => repo.pulls().filter(({ head }) => head.startsWith("stepsync-agent/")),
    /** A step as the plan file has it, with what is pending. */
    stored(id) {
      const ref = repo
        .pulls()
        .find(({ head, state }) => state === "open" && head.startsWith("stepsync-commands/"))?.head;
      return parse(repo.file(PLAN, ref)).steps.find((step) => step.id === id);
    },
    /** Runs what the events that wait start, until they cause no more. Agents' runs go side by side. */
    async settle({ given = [], mangle = (events) => events, isLost = undefined } = {}) {
      const next = () => [...given.splice(0), ...mangle(github.webhooks.take())];
      for (let events = next(); events.length > 0; events = next()) {
        aheadMs += 61_000;
        const isDispatch = ({ name }) => name === "repository_dispatch";
        const agents = events.filter(isDispatch).flatMap((event) => runsFor(repo, event));
        const working = Promise.all(agents.map((run) => runWorkflow(runners, run, ++started, isLost)));
        for (const event of events.filter((each) => !isDispatch(each)))
          for (const job of jobsFor(repo, event)) await runTheAction(event, job);
        runs.push(...(await working));
        github.noticePushes();
      }
    },
    /** Time passes until the next scheduled run, whose event this gives. */
    nextSchedule() {
      aheadMs += 6 * 3_600_000;
      return SCHEDULE;
    },
  };
}
