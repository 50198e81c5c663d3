// A user's machine with the three agents on it: a fresh home, a made-up key, and the scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { CLI, ENV, project, scratchFolder } from "../support/project.ts";
import { startModel } from "./model.ts";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo"))
  throw new Error("The agents must have no network but loopback. Use npm run test:agents.");

export const AGENTS = ["claude", "codex", "gemini"];

const KEY = "made-up";

const codexConfig = (url) => `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
`;

const GEMINI_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  model: { name: "gemini-2.5-pro" },
};

/** One session with no person at hand, and each agent's own default permissions. */
const SESSIONS = {
  claude: ["--print", "--permission-mode", "manual"],
  codex: ["exec", "--sandbox", "workspace-write"],
  gemini: [],
};

/** `files` are committed, and the machine has a fresh clone of them. `prepare` may add more before the commit. */
export async function machine(files, prepare = async () => {}) {
  const model = await startModel();
  // Codex refuses a home under the temporary folder, and its sandbox can write to /tmp, where the checkout may be.
  const home = mkdtempSync("/var/tmp/stepsync-home-");
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const put = (path, text, mode) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode });
  };
  const path = `${home}/bin:${ENV.PATH}`;
  put("bin/stepsync", `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, 0o755);
  // Codex starts a login shell, and Debian's sets a PATH of its own.
  put(".profile", `PATH=${path}\n`);
  put(".codex/config.toml", codexConfig(model.url));
  put(".gemini/settings.json", JSON.stringify(GEMINI_SETTINGS));
  const env = {
    ...ENV,
    HOME: home,
    PATH: path,
    TMPDIR: scratchFolder(),
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    SCRIPTED_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: KEY,
  };

  const origin = project(files);
  await prepare(origin);
  origin.commit("Start");
  const root = scratchFolder();
  origin.git("clone", "-q", ".", root);
  const repo = project({}, root);

  async function exec(program, args, { input = "" } = {}) {
    const child = spawn(program, args, { cwd: root, env, timeout: 60_000 });
    let out = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (out += text));
    child.stdin.end(input);
    const [code] = await once(child, "close");
    return { code, out };
  }

  return {
    ...repo,
    model,
    home,
    env,
    exec,
    stepsync: (...argv) => repo.spawn(argv, { env }),
    /** What each agent notes when its user says yes to "Do you trust this folder?" */
    trust() {
      put(".claude.json", JSON.stringify({ projects: { [root]: { hasTrustDialogAccepted: true } } }));
      appendFileSync(join(home, ".codex/config.toml"), `\n[projects."${root}"]\ntrust_level = "trusted"\n`);
      put(".gemini/trustedFolders.json", JSON.stringify({ [root]: "TRUST_FOLDER" }));
    },
    /** Claude Code in plan mode, with a host that approves the plan as a person would, and nothing else. */
    async approvingPlan() {
      const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
      const flags = ["--print", "--permission-mode", "plan", "--permission-prompt-tool", "stdio", ...streams];
      const child = spawn("claude", flags, { cwd: root, env });
      const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
      send({ type: "user", message: { role: "user", content: "Plan it" } });
      for await (const row of createInterface(child.stdout)) {
        const { type, request, request_id } = JSON.parse(row);
        if (type === "result") child.stdin.end();
        if (type !== "control_request") continue;
        const response =
          request.tool_name === "ExitPlanMode"
            ? { behavior: "allow", updatedInput: request.input }
            : { behavior: "deny", message: "No" };
        send({ type: "control_response", response: { subtype: "success", request_id, response } });
      }
    },
    /** Returns all that the model was last sent, and what each of its calls gave. */
    async session(agent, replies, { input = "Hello", args = [] } = {}) {
      model.script = () => replies;
      const ending = await exec(agent, [...SESSIONS[agent], ...args], { input });
      return { ...ending, ...model.requests.at(-1) };
    },
  };
}
