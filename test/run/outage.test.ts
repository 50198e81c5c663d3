// The agent's own failures, which are not the step's.
import { describe, expect, test } from "vitest";
import { statedReset } from "../../shared/loop/stated-reset.ts";
import { night, step, TOKEN, until } from "./night.ts";

const accountOf = async (ending) => JSON.parse((await ending).out);
const event = (fields) => `echo '${JSON.stringify(fields)}'`;

test.each([
  ['echo "Usage limit reached, resets 5pm"; exit 1'],
  ['echo "Not logged in · Please run /login"'],
  ['echo "Dienst nicht erreichbar" >&2; exit 7'],
  ["exit 1"],
  ['echo "Error: no credentials found. Sign in first." >&2'],
  ['{ echo "503 Service Unavailable"; exit 1; } | cat'],
  ['build; echo "API Error: 529 Overloaded"; exit 1'],
  [`${event({ type: "error", message: "Reconnecting" })}; hang`, "--timeout=1"],
  ["exit 1", "--parallel=2"],
])(
  "after %j the loop stops with the plan untouched, and a restart finishes it %s",
  async (script, flag = "--push=no") => {
    const repo = night([step("cart"), step("pay")]);
    const before = repo.read();
    const { stop, runs } = await accountOf(repo.loop(script, flag, "--max-wait=0", "--json"));
    expect([stop, repo.log(), repo.read(), repo.dirt()]).toEqual(["agent-unavailable", [], before, ""]);
    expect(runs).toBe(flag === "--parallel=2" ? 2 : 1);
    expect((await repo.loop("honest")).code).toBe(0);
  },
);

test("an outage that outlasts --max-wait is tried on each step in turn, and holds none", async () => {
  const repo = night([step("cart"), step("pay")]);
  const { stop } = await accountOf(repo.loop("echo Kaputt; exit 1", "--max-wait=3", "--json"));
  expect([stop, repo.log(), repo.runs().slice(0, 2)]).toEqual(["agent-unavailable", [], ["cart", "pay"]]);
});

test.each(["1", "2"])(
  "with --parallel %s the loop waits for the stated reset, and the work comes back",
  async (slots) => {
    const repo = night([step("cart")]);
    const { code, out } = await repo.loop(
      `if [ $RUN = 1 ]; then echo half > half.txt; date +%s > "$OUT/limited"; echo "Rate limit reached. Try again in 3s."; exit 1; fi
    date +%s > "$OUT/back"; [ -f half.txt ] && honest`,
      `--parallel=${slots}`,
      "--max-runs=1",
    );
    expect([code, repo.log()]).toEqual([0, ["chore: complete cart: Build cart"]]);
    expect(out).toContain("Trying again at");
    expect(repo.noted("back") - repo.noted("limited")).toBeGreaterThanOrEqual(3);
  },
);

test("a reset beyond --max-wait stops the loop at once, and an interruption ends a wait", async () => {
  const repo = night([step("cart")]);
  const limited = (time) =>
    repo.loop(`echo "You've hit your limit. Try again in ${time}."; exit 1`, "--json");
  expect(await accountOf(limited("2 days"))).toMatchObject({ stop: "agent-unavailable", runs: 1 });
  const waiting = limited("2 hours");
  let progress = "";
  waiting.child.stderr.on("data", (text) => (progress += text));
  await until(() => progress.includes("Trying again"));
  expect(repo.dirt()).toBe("");
  waiting.child.kill("SIGINT");
  expect([(await accountOf(waiting)).stop, repo.log()]).toEqual(["interrupted", []]);
});

test.each([
  ["crashes while the others work", "echo Segfault; exit 1"],
  [
    "is too large",
    `${event({ type: "turn.failed", error: { message: "Ran out of room in the context window" } })}; exit 1`,
  ],
])("a step whose agent %s is held", async (_, script) => {
  const repo = night([step("cart"), step("pay")]);
  const { stop } = await accountOf(repo.loop(`[ $STEP = pay ] || { ${script}; }; honest`, "--json"));
  expect([stop, repo.step("pay").status]).toEqual(["nothing-ready", "done"]);
  expect(repo.step("cart").hold).toContain("3 runs without progress");
});

test.each([
  ['echo $$ >> agent.log; echo "Out of juice"; exit 1'],
  ['mkdir -p .agent; echo "Out of juice" > .agent/session-$$; exit 1'],
  ['{ echo "Error: no credentials found"; exit 1; } | tee -a output.txt'],
])("an agent that writes its own log as it fails, as %j does, costs no step", async (script) => {
  const repo = night([step("cart"), step("pay", { outputs: [] })]);
  const before = repo.read();
  const { stop } = await accountOf(repo.loop(script, "--max-wait=2", "--json"));
  expect([stop, repo.log(), repo.read(), repo.dirt()]).toEqual(["agent-unavailable", [], before, ""]);
});

test("a step whose agent keeps crashing after it has written an output is held", async () => {
  const repo = night([step("cart")]);
  const { stop } = await accountOf(repo.loop("echo $RUN > cart.txt; exit 1", "--max-wait=0", "--json"));
  expect([stop, repo.step("cart").hold]).toEqual([
    "nothing-ready",
    expect.stringContaining("without progress"),
  ]);
});

test("a crash that costs money each time is not tried for hours", async () => {
  const repo = night([step("cart")]);
  const script = `${event({ type: "result", total_cost_usd: 1 })}; exit 1`;
  expect(await accountOf(repo.loop(script, "--json"))).toMatchObject({ stop: "nothing-ready", costUsd: 3 });
});

test("an idle claim that is refused is no outage, though the agent exits with its code", async () => {
  const repo = night([step("cart")]);
  const { stop } = await accountOf(repo.loop("stepsync complete cart", "--max-wait=0", "--json"));
  expect(stop).toBe("nothing-ready");
  expect(repo.step("cart").hold).toContain("3 runs without progress");
});

test("a claim that came before the limit counts", async () => {
  const repo = night([step("cart")]);
  expect((await repo.loop('honest; echo "Usage limit reached"; exit 1', "--max-wait=0")).code).toBe(0);
});

test("the initializer waits too, spends none of its tries, and finishes a plan that was cut short", async () => {
  const repo = night(undefined);
  const plan = "stepsync new shop; stepsync add Cart --outputs cart.txt";
  const script = `[ -n "$STEP" ] && { honest; exit; }; 
    [ $RUN = 2 ] && { ${plan}; echo "Usage limit reached"; exit 1; }; stepsync add Pay --outputs pay.txt`;
  const goal = ["--goal", "Shop", "--json"];
  expect((await accountOf(repo.loop("exit 1", ...goal, "--max-wait=0"))).stop).toBe("agent-unavailable");
  expect((await accountOf(repo.loop(script, ...goal, "--max-runs=3"))).stop).toBe("complete");
  expect(repo.runs().slice(3)).toEqual(["cart", "pay"]);
});

test("the plan gets the agent's last words, and neither our prompt nor a local path", async () => {
  const repo = night([step("cart", { verify: "pwd; false" })]);
  await repo.loop(
    `cat "$OUT/prompt-cart-1"; echo "Stuck in $PWD/src, with ${TOKEN}"; hang`,
    "--timeout=1",
    "--max-runs=1",
  );
  expect(repo.step("cart").checkpoint.notes).toMatch(
    /timed out after 1 second:\n\S+ Stuck in \.\/src, with REDACTED$/,
  );
  await repo.loop("honest", "--max-runs=1");
  expect(repo.read()).toContain("exit code 1");
  expect(repo.git("log", "--patch")).not.toContain(repo.root);
});

describe("cost", () => {
  const costing = (usd) => `honest; ${event({ type: "result", total_cost_usd: usd })}`;
  const steps = [step("a"), step("b"), step("c")];

  test("is added up, and its cap stops the loop", async () => {
    const account = await accountOf(night(steps).loop(costing(0.6), "--max-cost=$1", "--json"));
    expect(account).toMatchObject({ stop: "max-cost", costUsd: 1.2, finished: ["a", "b"] });
  });

  test("a cap that cannot be checked is not passed over", async () => {
    const repo = night(steps);
    expect((await repo.run("run", "--agent", "codex", "--max-cost", "5")).err).toContain("reports no cost");
    expect(await accountOf(repo.loop("honest", "--max-cost=5", "--json"))).toMatchObject({
      stop: "max-cost",
      runs: 1,
    });
  });
});

test.each([
  ["Usage limit reached, resets 5pm (UTC)", "2027-01-02T17:00Z"],
  ["You've hit your limit · resets 3:30am (Asia/Kolkata)", "2027-01-02T22:00Z"],
  ["Weekly limit reached ∙ resets Jan 5, 12pm (America/New_York)", "2027-01-05T17:00Z"],
  ["try again at Jan 3rd, 2027 9:32 AM.", "2027-01-03T09:32"],
  ["Try again at 23:15 UTC", "2027-01-02T23:15Z"],
  ["Try again in 1 day 2 hours and 5 minutes.", "2027-01-03T14:05Z"],
  ["Your quota will reset after 1h2m30s.", "2027-01-02T13:02:30Z"],
  ["Please retry in 34.5s", "2027-01-02T12:00:34.500Z"],
  ["Resets at 2027-01-02T15:00:00+01:00", "2027-01-02T14:00Z"],
  ["Claude AI usage limit reached|1798898400", "2027-01-02T14:00Z"],
  ["resets 11:59am (UTC)", undefined],
  ["Try again later. See ticket 12:30.", undefined],
])("at noon UTC, %j means %s", (words, wanted) => {
  expect(statedReset(words, Date.parse("2027-01-02T12:00Z"))).toBe(wanted && Date.parse(wanted));
});

test("in December, a reset in January is next year's", () => {
  const words = "Weekly limit reached, resets Jan 2, 5pm (UTC)";
  expect(statedReset(words, Date.parse("2026-12-30T12:00Z"))).toBe(Date.parse("2027-01-02T17:00Z"));
  expect(statedReset(words, Date.parse("2027-01-03T12:00Z"))).toBeUndefined();
});
