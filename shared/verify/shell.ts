import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { WORKTREES_FOLDER } from "../loop/schedule.ts";
import { quoted } from "../render/command-words.ts";
import { count } from "../render/text.ts";
import { type Surroundings, startGuarded } from "./guard.ts";
import { redacted, withoutCutKey } from "./secrets.ts";

export interface Shell extends Surroundings {
  /** Ends the running command. */
  signal?: AbortSignal;
  /** The words that run a program inside a sandbox. */
  sandbox?: string | undefined;
  /** Values to hide in what a check prints. */
  secrets?: string[];
}

interface Script {
  command: string;
  timeoutMs: number;
  input?: string;
  onOutput?(text: string, stream: string): void;
}

export interface Ending {
  /** Finishes the sentence "The command …". There is none if it succeeded. */
  failure: string | undefined;
  exitCode: number | null;
  /** Whether a timeout or an interruption ended it. */
  cut: boolean;
  /** The end of what it printed. */
  output: string;
}

/** More is kept than is shown, since a secret that is cut in two can no longer be found. */
const KEPT_CHARACTERS = 20_000;
const SHOWN_CHARACTERS = 1500;
/** A daemon that the command left behind may hold its output open for ever. */
const DRAIN_MS = 500;

/** Runs a shell command. However it ends, the processes that it started end with it. */
export async function runShell(script: Script, shell: Shell): Promise<Ending> {
  const { signal, sandbox } = shell;
  const command = sandbox ? `${sandbox} /bin/sh -c ${quoted(script.command)}` : script.command;
  signal?.throwIfAborted();
  const { child, end } = await startGuarded(command, shell);

  let output = "";
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
      script.onOutput?.(text, stream);
    });
  }
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(script.input);

  let cutShort: string | undefined;
  const cut = (why: string) => (): void => {
    cutShort ??= why;
    void end();
  };
  const interrupt = cut("was interrupted");
  const timer = setTimeout(cut(`timed out after ${duration(script.timeoutMs)}`), script.timeoutMs);
  signal?.addEventListener("abort", interrupt);
  // It may have come while the command was starting.
  if (signal?.aborted) interrupt();
  const closed = once(child, "close");
  await once(child, "exit");
  clearTimeout(timer);
  signal?.removeEventListener("abort", interrupt);
  await end();
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();

  const { exitCode, signalCode } = child;
  const failure = exitCode === 0 ? undefined : `ended with ${signalCode ?? `exit code ${exitCode}`}`;
  const text = stripVTControlCharacters(output);
  return { failure: cutShort ?? failure, exitCode, cut: cutShort !== undefined, output: text.trim() };
}

const CHECK_TIMEOUT_MS = 30 * 60_000;

/** Runs a `verify` command or a hook. Returns how it failed, with the end of what it printed. */
export async function runCheck(command: string, shell: Shell, input = ""): Promise<string | undefined> {
  const { failure, output } = await runShell({ command, timeoutMs: CHECK_TIMEOUT_MS, input }, shell);
  // An interrupted check has neither passed nor failed.
  shell.signal?.throwIfAborted();
  return failure && (output ? `${failure}:\n${fitToPublish(output, shell)}\n` : `${failure}.`);
}

/** What a command printed may be committed, so only its end stays, without secrets or this machine's paths. */
export function fitToPublish(output: string, { cwd, env, secrets = [] }: Shell): string {
  const without = (text: string, folder: string | undefined, mark: string): string =>
    folder && folder.length > 1
      ? text.replace(new RegExp(String.raw`(?<![\w.-])${folder.replace(/\W/g, "\\$&")}(?![\w-])`, "g"), mark)
      : text;
  // A worktree's path begins with the main checkout's.
  const main = cwd.split(`/${WORKTREES_FOLDER}/`)[0];
  const safe = withoutCutKey(redacted(output, secrets));
  return without(without(without(safe, cwd, "."), main, "../.."), env.HOME, "~")
    .slice(-SHOWN_CHARACTERS)
    .replace(/^[\uDC00-\uDFFF]/, "");
}

const duration = (ms: number): string =>
  ms % 60_000 === 0 ? count(ms / 60_000, "minute") : count(ms / 1000, "second");
