import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quoted } from "../../../shared/render/command-words.ts";
import { redacted } from "../../../shared/verify/secrets.ts";
import { runShell } from "../../../shared/verify/shell.ts";
import type { Loop } from "../loop.ts";

interface Assignment {
  folder: string;
  /** The plan file, from the root. */
  path: string;
  /** The initializer has none. */
  step?: string;
  prompt: string;
}

export interface AgentEnding {
  /** A sentence, with the end of what the agent printed. There is none if it ended well. */
  fault: string | undefined;
  /** The shell found no such command, so no other step would fare better. */
  unstartable: boolean;
}

const MAX_LOG_CHARACTERS = 20_000_000;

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

export async function runAgent(loop: Loop, { folder, path, step, prompt }: Assignment): Promise<AgentEnding> {
  const { options, folder: loopFolder } = loop.setup;
  const number = ++loop.started;
  const log = join(logFolder(loopFolder), `${new Date().toISOString().replace(/:|\..*/g, "")}-${number}.log`);
  let logged = 0;
  const onOutput = (text: string): void => {
    if (logged > MAX_LOG_CHARACTERS) return;
    logged += text.length;
    mkdirSync(logFolder(loopFolder), { recursive: true });
    appendFileSync(log, text);
  };
  const input = `${prompt}\nIf your shell does not find stepsync, it is ${join(loopFolder, "bin/stepsync")}.\n`;
  const shell = loop.agentShell(folder, {
    STEPSYNC_ROLE: step === undefined ? "initializer" : "executor",
    STEPSYNC_PLAN: join(folder, path),
    STEPSYNC_STEP: step ?? "",
  });

  loop.say(`Run ${number}: ${step ?? "writing the plan"}`);
  onOutput(`${input}\n${"-".repeat(80)}\n`);
  const { command, timeoutMs } = options;
  const { failure, exitCode, output } = await runShell({ command, timeoutMs, input, onOutput }, shell);
  const lastWords = redacted(output, loop.secrets).split("\n").slice(-10).join("\n");
  return {
    fault: failure && `The agent ${failure}${lastWords ? `:\n${lastWords}` : "."}`,
    unstartable: exitCode === 126 || exitCode === 127,
  };
}
