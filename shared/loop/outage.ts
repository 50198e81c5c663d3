import { statedReset } from "./stated-reset.ts";

/** What the loop saw of a run. */
export interface RunFacts {
  /** `exit` if the agent gave up by itself, and `cut` if the loop ended it. */
  failed: "exit" | "cut" | undefined;
  /** Whether it changed the plan or one of its step's outputs. Any other file may be the agent's own log. */
  didWork(): boolean;
  /** Whether it reported a cost above zero. */
  spent: boolean;
  /** These are a `Transcript`'s. */
  structured: boolean;
  answered: boolean;
  trouble: string | undefined;
  lastWords: string;
}

/** Errors that come from the size of the step, and would come again at any hour. */
const STEP_TOO_LARGE =
  /context (window|length)|(prompt|input) is too long|token count|max(imum)?[ _](\w+ )?turns|loop detected/i;

const OUTAGE_WORDS =
  /\b(usage|rate|session|weekly|hour|spend\w*) limit (\w+ ){0,2}(reached|exceeded)|hit your (\w+ )?limit|quota (\w+ )?(exceeded|exhausted)|(exceeded|exhausted) your (\w+ )?quota|API Error|credit balance|not logged in|please (run \/|run \w+ )?log ?in|invalid api key/i;

/** A script that ends with `stepsync complete` fails when that refuses, which shows that the agent is there. */
const REFUSED_CLAIM = /^Cannot complete step /m;

/** A wrapper script, or a pipe into `tee`, hides an agent's exit code but not its complaint. */
const COMPLAINT =
  /^\W*(\w+: )?(\w*error|fatal)[:\]]|\b(no|missing|invalid|expired) (credentials|api key)|unauthori[sz]ed|too many requests|service unavailable|try again (in|at|later)\b/im;

type Blame = "agent" | "step" | "unclear";

/** Whose failure a run was, as far as that one run shows. */
function blame({ failed, didWork, spent, structured, answered, trouble, lastWords }: RunFacts): Blame {
  if (STEP_TOO_LARGE.test(lastWords)) return "step";
  if (trouble !== undefined && failed) return "agent";
  if (answered) return "step";
  const lastLines = lastWords.split("\n").slice(-3).join("\n");
  if (OUTAGE_WORDS.test(lastLines)) return failed || !didWork() ? "agent" : "step";
  // A model that charges has answered, and to try it again and again for hours would cost as often.
  if (spent) return "step";
  if (REFUSED_CLAIM.test(lastWords)) return "step";
  // An agent that prints no events may have been at work until it was cut off.
  const gaveUp = failed === "cut" ? structured : failed === "exit" || COMPLAINT.test(lastLines);
  return gaveUp && !didWork() ? "unclear" : "step";
}

/** Times and request ids differ from one failure to the next. */
const withoutNumbers = (words: string): string => words.replace(/\S*\d\S*/g, "");

const LEAST_BACKOFF_MS = 500;
const MOST_BACKOFF_MS = 15 * 60_000;

/** Tells, over a loop's runs, when the agent itself is unavailable, and for how long to leave it alone. */
export class Availability {
  /** No agent is to start before this time. */
  retryAtMs = 0;
  /** What the agent last said of its outage. */
  cause = "";
  /** Whether anything in its output has shown this outage to be one. If not, the step may make it crash. */
  isExplained = false;
  /** Set once waiting would pass the limit. */
  givenUp = false;
  readonly #maxWaitMs: number;
  readonly #pauseMs: number;
  #outage: { sinceMs: number; tries: number } | undefined;
  /** The steps whose last run failed for no clear reason, the longest ago first. */
  readonly #suspects = new Map<string, { agentWorkedSince: boolean }>();
  /** The steps on which each unexplained failure was seen, by its words. */
  readonly #seenOn = new Map<string, Set<string>>();

  constructor({ maxWaitMs, pauseMs }: { maxWaitMs: number; pauseMs: number }) {
    this.#maxWaitMs = maxWaitMs;
    this.#pauseMs = pauseMs;
  }

  /** Takes note of a run, and returns whether it failed because the agent is unavailable. */
  note(step: string, facts: RunFacts, nowMs: number): boolean {
    const found = blame(facts);
    if (found === "unclear" && this.#failsAlone(step, facts.lastWords)) return false;
    this.#suspects.delete(step);
    if (found === "step") {
      this.#outage = undefined;
      for (const suspect of this.#suspects.values()) suspect.agentWorkedSince = true;
      return false;
    }
    if (found === "unclear") this.#suspects.set(step, { agentWorkedSince: false });
    this.isExplained = found === "agent" || (this.#outage !== undefined && this.isExplained);
    this.#backOff(facts.lastWords, nowMs);
    return true;
  }

  /** A failure is the step's if the agent has done other work since the last, and never failed so elsewhere. */
  #failsAlone(step: string, words: string): boolean {
    const key = withoutNumbers(words);
    const steps = (this.#seenOn.get(key) ?? new Set()).add(step);
    this.#seenOn.set(key, steps);
    // Silence is the same whatever its cause.
    return (steps.size === 1 || key === "") && this.#suspects.get(step)?.agentWorkedSince === true;
  }

  #backOff(words: string, nowMs: number): void {
    this.#outage ??= { sinceMs: nowMs, tries: 0 };
    const deadlineMs = this.#outage.sinceMs + this.#maxWaitMs;
    const backoffMs = Math.min(
      Math.max(LEAST_BACKOFF_MS, this.#pauseMs) * 2 ** ++this.#outage.tries,
      MOST_BACKOFF_MS,
    );
    const resetMs = statedReset(words, nowMs) ?? 0;
    this.cause = words;
    this.retryAtMs = Math.max(resetMs, Math.min(nowMs + backoffMs, deadlineMs));
    this.givenUp ||= nowMs >= deadlineMs || resetMs > deadlineMs;
  }

  /** Puts the steps that failed for no clear reason last, since another step's run shows whose failure it was. */
  inTurn<T extends { id: string }>(steps: T[]): T[] {
    const order = [...this.#suspects.keys()];
    return steps.toSorted((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
  }
}
