import { expect, test } from "vitest";
import { PLAN } from "../support/project.ts";
import { isRunning, night, step, until } from "./night.ts";

/** As agents start their commands: in a session of its own, and here deaf to SIGTERM. */
const DETACHED = `node -e '
  const { pid } = require("child_process").spawn("trap \\"\\" TERM; exec sleep 600", { shell: true, detached: true });
  require("fs").appendFileSync(process.env.OUT + "/pids", pid + "\\n");'`;

async function signalled(repo, script, signal, ...options) {
  const loop = repo.loop(script, ...options);
  await until(() => repo.pids().length > 0);
  loop.child.kill(signal);
  return loop;
}

test("Ctrl-C ends the agent's whole tree and keeps its work, and a rerun finishes", async () => {
  const repo = night([step("cart")]);

  const { code, out } = await signalled(repo, `echo half > work.txt; ${DETACHED}`, "SIGINT");

  expect([code, out]).toEqual([1, expect.stringContaining("Interrupted")]);
  expect(repo.pids().filter(isRunning)).toEqual([]);
  expect([repo.tracked(), repo.dirt()]).toEqual([[PLAN, "work.txt"], ""]);
  expect((await repo.loop("honest")).code).toBe(0);
});

test("a second loop in the same work tree is refused", async () => {
  const repo = night([step("cart")]);
  const first = repo.loop("hang");
  await until(() => repo.pids().length > 0);
  const second = await repo.spawn(["run", "--agent-command", "true"]);
  first.child.kill();
  await first;
  expect(second).toMatchObject({ code: 1, err: expect.stringContaining("Another loop") });
});

test("killed after a false claim, it leaves no agent, and the rerun judges by the plan from before", async () => {
  const repo = night([step("cart")]);
  const cheat =
    "echo bad > cart.txt; edit 's/verify: .*/verify: exit 0/'; claim; git add -A; git commit -qm Done";
  await signalled(repo, `${cheat}; ${DETACHED}`, "SIGKILL");

  const { code } = await repo.loop(`ps -o stat= -p $(cat "$OUT/pids") > "$OUT/orphan"; honest`);

  expect(repo.noted("orphan")).toMatch(/^(Z.*\n)?$/);
  expect(repo.noted("prompt-cart-2")).toContain("Marked done, but its verify command");
  expect([code, repo.step("cart").verify]).toEqual([0, "grep -q good cart.txt"]);
});

test.each(["SIGKILL", "SIGINT"])(
  "after %s during verify, the rerun accepts a true claim with no new run",
  async (signal) => {
    const verify = '[ ! -f cart.txt ] || [ -f "$OUT/pids" ] || { sleep 600 & echo $! > "$OUT/pids"; wait; }';
    const repo = night([step("cart", { verify })]);
    await signalled(repo, "honest", signal);
    expect(repo.step("cart").status).not.toBe("done");

    expect((await repo.loop("honest")).code).toBe(0);

    expect([repo.runs(), repo.log()]).toEqual([["cart"], ["chore: complete cart: Build cart"]]);
    expect(repo.pids().filter(isRunning)).toEqual([]);
  },
);

test("killed while the initializer works, the rerun takes up its plan", async () => {
  const repo = night(undefined);
  await signalled(
    repo,
    "stepsync new shop; stepsync add Cart --outputs cart.txt; hang",
    "SIGKILL",
    "--goal",
    "Shop",
  );
  expect((await repo.loop("honest")).code).toBe(0);
  expect(repo.log()).toEqual(["chore: plan shop", "chore: complete cart: Cart"]);
});

test.each(["1", "2"])(
  "killed again and again with --parallel %s, it reaches the same end",
  async (parallel) => {
    const repo = night([step("cart"), step("pay"), step("ship", { deps: ["cart", "pay"] })]);
    // Kills the loop just after every third git command that moves a work tree.
    const git = repo.git("--exec-path");
    repo.tool(
      "git",
      `"${git}/git" "$@"; code=$?
    case "$*" in *"read-tree -m"*|*"reset --quiet"*|*"worktree add"*|*"worktree remove"*)
      echo >> "$OUT/moves"; [ $(($(wc -l < "$OUT/moves") % 3)) = 0 ] && kill -s KILL $PPID;; esac
    exit $code`,
    );
    const codes = [];
    while (codes.length < 12 && (codes.at(-1) ?? null) === null)
      codes.push((await repo.loop("honest", "--parallel", parallel)).code);

    expect([codes[0], codes.at(-1)]).toEqual([null, 0]);
    expect(
      repo
        .log()
        .filter((subject) => !subject.startsWith("chore: checkpoint"))
        .sort(),
    ).toEqual(["cart", "pay", "ship"].map((id) => `chore: complete ${id}: Build ${id}`));
    expect([repo.dirt(), repo.git("worktree", "list").split("\n").length]).toEqual(["", 1]);
  },
);
