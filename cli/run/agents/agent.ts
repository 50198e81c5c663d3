import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunFacts } from "../../../shared/loop/outage.ts";
import { oneLine } from "../../../shared/loop/record.ts";
import { quoted } from "../../../shared/render/command-words.ts";
import { shorten, someOf } from "../../../shared/render/text.ts";
import { fitToPublish, runShell } from "../../../shared/verify/shell.ts";
import type { Loop } from "../loop.ts";
import { Watcher } from "./watcher.ts";

interface Assignment {
  folder: string;
  /** The plan file, from the root. */
  path: string;
  /** The initializer has none. */
  step?: string;
  prompt: string;
  /** The commands that it needs to run. */
  checks: string[];
  didWork: RunFacts["didWork"];
}

export interface AgentEnding {
  /** A sentence, with the agent's last words. There is none if it ended well. */
  fault: string | undefined;
  /** Set if the step is not to blame: the shell found no such command, a limit or an outage, or the cap on cost. */
  excuse?: "unstartable" | "unavailable" | "capped" | undefined;
}

export const logFolder = (loopFolder: string): string => join(loopFolder, "logs");

/** Returns an environment in which `stepsync` is this very program, installed or not. */
export function withOwnCommand(loopFolder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const bin = join(loopFolder, "bin");
  // The role marks its commands as the loop's own, even where an agent drops its environment.
  const script = `#!/bin/sh\nexport STEPSYNC_ROLE="\${STEPSYNC_ROLE:-executor}"\nexec ${quoted(process.execPath)} ${quoted(__filename)} "$@"\n`;
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "stepsync"), script, { mode: 0o755 });
  return { ...env, PATH: [bin, env.PATH].filter(Boolean).join(delimiter) };
}

export async function runAgent(loop: Loop, assignment: Assignment): Promise<AgentEnding> {
  const { folder, path, step, prompt, checks, didWork } = assignment;
  const { options, folder: loopFolder, home, signal } = loop.setup;
  const number = ++loop.started;
  const name = step ?? "plan";
  const stem = join(logFolder(loopFolder), `${new Date().toISOString().replace(/:|\..*/g, "")}-${number}`);
  const input = `${prompt}\nIf your shell does not find stepsync, it is ${join(loopFolder, "bin/stepsync")}.\n`;
  const shell = loop.agentShell(folder, {
    STEPSYNC_ROLE: step === undefined ? "initializer" : "executor",
    STEPSYNC_PLAN: join(folder, path),
    STEPSYNC_STEP: step ?? "",
  });
  const published = (text: string): string => fitToPublish(text, loop.checkShell(folder));

  loop.say(`Run ${number}: ${step ?? "writing the plan"}`);
  const watcher = new Watcher(input, !options.agent.custom, `${stem}.log`, loop.secrets, (text) =>
    loop.say(`  ${name} › ${shorten(oneLine(published(text)), 120)}`),
  );
  const command = options.agent.command({
    checks,
    project: home.files(loop.firstTip),
    scratch: stem,
    env: shell.env,
    maxCostUsd: loop.spending.reserve(assignment, step === undefined ? 1 : options.parallel),
  });
  const onOutput = watcher.take.bind(watcher);
  const { failure, exitCode, cut } = await runShell(
    { command, timeoutMs: options.timeoutMs, input, onOutput },
    shell,
  );
  watcher.end();

  const { structured, answered, trouble, closing } = watcher.transcript;
  const lastWords = published(watcher.transcript.lastWords);
  let excuse: AgentEnding["excuse"];
  if (exitCode === 126 || exitCode === 127) excuse = "unstartable";
  else if (closing.capped) excuse = "capped";
  else if (!signal.aborted) {
    const failed = failure === undefined ? undefined : cut ? "cut" : "exit";
    const spent = Boolean(closing.costUsd);
    const facts = { failed, didWork, spent, structured, answered, trouble, lastWords } as const;
    if (loop.availability.note(name, facts, Date.now())) excuse = "unavailable";
  }
  if (excuse === "unavailable") {
    loop.excused++;
    loop.say(`The agent is unavailable. ${oneLine(lastWords || `It ${failure}.`)}`);
  }

  loop.spending.settle(assignment, closing, answered || !excuse);
  if (closing.costUsd || closing.tokens) loop.say(`  ${name} › Used so far: ${loop.spending.text}`);
  if (closing.denied?.length) {
    const calls = someOf([...new Set(closing.denied)].map((call) => shorten(oneLine(published(call)), 80)));
    loop.notices.add(
      `${name}: The agent was not allowed: ${calls}. Allow what it needs in .claude/settings.json, and commit that.`,
    );
  }
  const how = excuse === "capped" ? "used up its share of --max-cost" : failure;
  return { fault: how && `The agent ${how}${lastWords ? `:\n${lastWords}` : "."}`, excuse };
}

/** Short naps, since a timer stands still while the machine sleeps. */
const NAP_MS = 30_000;

/** Waits until an unavailable agent is worth another try, or the loop is interrupted. */
export async function awaitAgent(loop: Loop): Promise<void> {
  const { retryAtMs } = loop.availability;
  const { signal } = loop.setup;
  loop.say(`Trying again at ${new Date(retryAtMs).toTimeString().slice(0, 8)}.`);
  while (Date.now() < retryAtMs && !signal.aborted)
    await sleep(Math.min(NAP_MS, retryAtMs - Date.now()), undefined, { signal }).catch(() => {});
}
