import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Runs the Action's bundle as GitHub's runner would: in a process of its own, in an empty folder unless given a checkout. */
export async function runAction(
  github,
  event,
  { bundle = undefined, token = "actions", inputs = {}, workspace = undefined, detached = false } = {},
) {
  const folder = mkdtempSync(join(tmpdir(), "stepsync-runner-"));
  const file = (name, text = "") => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const env = {
    PATH: process.env.PATH,
    ...github.env,
    GITHUB_REPOSITORY: event.workflowPayload.repository?.full_name ?? "acme/shop",
    GITHUB_WORKSPACE: workspace ?? folder,
    // GitHub gives a pull request's trial merge, for which its head stands here.
    GITHUB_SHA: event.workflowPayload.pull_request?.head.sha,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify(event.workflowPayload)),
    GITHUB_OUTPUT: file("output"),
    GITHUB_STEP_SUMMARY: file("summary"),
    ...Object.fromEntries(
      Object.entries({ token, ...inputs }).map(([name, value]) => [
        `INPUT_${name.toUpperCase()}`,
        String(value),
      ]),
    ),
  };
  const main = bundle ?? join(process.env.STEPSYNC_TEST_BUILD, "action/dist/index.cjs");
  const child = spawn(process.execPath, [main], { cwd: env.GITHUB_WORKSPACE, env, detached });
  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (log += text));
  const [code] = await once(child, "close");

  const written = readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(\w+)<<(\S+)\n(.*?)\n\2$/gms);
  const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
  rmSync(folder, { recursive: true });
  return { code, log, outputs, summary };
}

export const SCHEDULE = { name: "schedule", workflowPayload: { schedule: "23 */6 * * *" } };
