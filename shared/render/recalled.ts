import type { Match } from "../recall/match.ts";
import type { Candidate } from "../recall/memory.ts";
import { Allowance, passage, shownRows } from "./allowance.ts";
import { FENCE_TOKENS, fenced } from "./fence.ts";
import { count, stateName } from "./text.ts";

export const NO_MATCH = "No relevant checkpoint found.";

/** The estimate errs high, so this comes to about 300 tokens at most in ordinary text. */
const BUDGET = 380;

const DAY_MS = 86_400_000;
const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

function age({ savedAtMs, dayOnly }: Candidate, nowMs: number): string {
  if (savedAtMs === undefined) return "unknown";
  const days = Math.floor(nowMs / DAY_MS) - Math.floor(savedAtMs / DAY_MS);
  if (dayOnly) return days > 0 ? count(days, "day") : "under a day";
  const unit = UNITS.find(([, ms]) => nowMs - savedAtMs >= ms);
  return unit ? count(Math.floor((nowMs - savedAtMs) / unit[1]), unit[0]) : "under a minute";
}

/** What has become of the step, so that old work is not taken for unfinished. */
function standing({ now, present, session }: Candidate): string {
  if (!now) return "in no active plan now";
  const replaced = now.checkpoint && !present && !session ? ", with a newer checkpoint" : "";
  return `step ${now.number}, ${stateName(now.state)} now${replaced}`;
}

export function renderRecalled({ found, automatic, guessed }: Match, nowMs: number): string {
  const { step, source, trigger } = found;
  const heading = [
    passage("Source: ", source),
    passage("Trigger: ", trigger),
    passage("Age: ", age(found, nowMs)),
    passage("Step: ", step && `${step.name} (${step.plan}/${step.id}; ${standing(found)})`),
    passage("Chosen as: ", guessed ? "the only step in progress; no word matched" : ""),
  ];
  const [body = [], later = []] = [found, automatic].map((each) =>
    Object.entries(each?.parts ?? {}).map(([label, text]) => passage(`${label}: `, text)),
  );
  const divider = passage(
    "Automatic checkpoint: ",
    automatic && `${automatic.trigger}, age ${age(automatic, nowMs)}`,
  );
  const allowance = new Allowance(BUDGET - FENCE_TOKENS);
  allowance.share(heading, BUDGET / 3);
  allowance.share(body);
  allowance.grant(divider);
  if (divider.whole) allowance.share(later);
  return fenced(shownRows([...heading, ...body, divider, ...later]));
}
