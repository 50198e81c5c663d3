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
  | "max-wait"
  | "max-cost"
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
  agent: Preset;
  /** The one step to work on, as it was written. */
  step: string | undefined;
  maxRuns: number | undefined;
  maxWaitMs: number;
  maxCostUsd: number | undefined;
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
  const agent = chosenAgent(args);
  return {
    agent,
    step: args.step,
    maxRuns: args["max-runs"] === undefined ? undefined : wholeNumber("max-runs", args["max-runs"]),
    maxWaitMs: durationMs("max-wait", args["max-wait"] ?? "6h"),
    maxCostUsd: costCap(args, agent),
    timeoutMs,
    pauseMs: durationMs("pause", args.pause ?? "3"),
    parallel: wholeNumber("parallel", args.parallel ?? "1"),
    push: args.push,
    commitMessage: messageTemplate(args["commit-message"] ?? DEFAULT_TEMPLATE),
    passEnv: args["pass-env"]?.split(/[\s,]+/) ?? [],
    sandbox: args["no-sandbox"] ? undefined : agent.sandbox,
  };
}

function costCap({ "max-cost": text, agent }: RunArgs, { unpriced }: Preset): number | undefined {
  if (text === undefined) return undefined;
  if (unpriced)
    throw new UsageError(
      `${agent} reports no cost, so --max-cost cannot hold. Use --max-runs and --timeout.`,
    );
  const usd = Number(/^\$?(\d*\.?\d+)$/.exec(text.trim())?.[1]);
  if (usd >= 0.01) return usd;
  throw new UsageError(`--max-cost is "${text}". Write US dollars, such as 20 or 2.50.`);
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
  const preset: Preset | undefined = own?.trim()
    ? { command: () => own.trim(), custom: true }
    : PRESETS.get(agent?.toLowerCase() ?? "");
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
