import { UsageError } from "../../shared/commands/refusal.ts";
import { DEFAULT_TEMPLATE, PLACEHOLDERS } from "../../shared/loop/commit-message.ts";
import { PRESETS, type Preset } from "./agents/presets.ts";

type Word =
  | "goal"
  | "plan"
  | "step"
  | "agent"
  | "agent-command"
  | "max-runs"
  | "timeout"
  | "pause"
  | "parallel"
  | "commit-message"
  | "pass-env";

export type RunArgs = Record<Word, string | undefined> & {
  push: boolean;
  "no-sandbox": boolean;
  json: boolean | undefined;
};

export interface RunOptions {
  command: string;
  /** The one step to work on, as it was written. */
  step: string | undefined;
  maxRuns: number | undefined;
  timeoutMs: number;
  pauseMs: number;
  parallel: number;
  push: boolean;
  commitMessage: string;
  /** The variables that `verify` commands and hooks get, though they hold secrets. */
  passEnv: string[];
  sandbox: string | undefined;
}

export function readOptions(args: RunArgs): RunOptions {
  const timeoutMs = durationMs("timeout", args.timeout ?? "1h");
  if (timeoutMs === 0) throw new UsageError("--timeout is 0. Give each run some time, such as 30m.");
  const { command, sandbox } = chosenAgent(args);
  return {
    command,
    step: args.step,
    maxRuns: args["max-runs"] === undefined ? undefined : wholeNumber("max-runs", args["max-runs"]),
    timeoutMs,
    pauseMs: durationMs("pause", args.pause ?? "3"),
    parallel: wholeNumber("parallel", args.parallel ?? "1"),
    push: args.push,
    commitMessage: messageTemplate(args["commit-message"] ?? DEFAULT_TEMPLATE),
    passEnv: args["pass-env"]?.split(/[\s,]+/) ?? [],
    sandbox: args["no-sandbox"] ? undefined : sandbox,
  };
}

function messageTemplate(text: string): string {
  const [unknown] = /\{\w+\}/.exec(text.replace(PLACEHOLDERS, "")) ?? [];
  if (!unknown && text.trim()) return text.trim();
  const cause = unknown ? `has the unknown ${unknown}` : "is empty";
  throw new UsageError(`--commit-message ${cause}. Write a text with any of {subject}, {step} and {plan}.`);
}

function chosenAgent({ agent, "agent-command": own }: RunArgs): Preset {
  if (agent !== undefined && own !== undefined)
    throw new UsageError("Give --agent or --agent-command, not both.");
  const preset = own?.trim() ? { command: own.trim() } : PRESETS.get(agent?.toLowerCase() ?? "");
  if (preset) return preset;
  const cause = agent === undefined ? "No agent is named." : `There is no preset "${agent}".`;
  throw new UsageError(
    `${cause} Give --agent ${[...PRESETS.keys()].join("|")}, or --agent-command 'COMMAND'.`,
  );
}

function wholeNumber(option: Word, text: string): number {
  if (/^0*[1-9]\d*$/.test(text)) return Number(text);
  throw new UsageError(`--${option} is "${text}". Write a whole number from 1.`);
}

const UNIT_MS: Record<string, number> = { "": 1000, s: 1000, m: 60_000, h: 3_600_000 };
const MAX_HOURS = 500;

function durationMs(option: Word, text: string): number {
  const [, amount, unit = ""] = /^(\d*\.?\d+) *([smh]?)$/.exec(text.toLowerCase()) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
  if (ms <= MAX_HOURS * 3_600_000) return ms;
  throw new UsageError(
    `--${option} is "${text}". Write seconds, or a time such as 30m, up to ${MAX_HOURS}h.`,
  );
}
