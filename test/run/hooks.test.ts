import { describe, expect, test } from "vitest";
import { commitMessage, DEFAULT_TEMPLATE } from "../../shared/loop/commit-message.ts";
import { PLAN } from "../support/project.ts";
import { night, step, TOKEN } from "./night.ts";

const NO_LINT = `if git diff --cached | grep -q '^+sloppy'; then echo "lint: untidy code"; exit 1; fi`;

describe.each(["1", "2"])("with --parallel %s", (parallel) => {
  test("a hook's refusal goes back to the agent, with its work, which stays off the remote", async () => {
    const repo = night([step("cart")]);
    const published = repo.origin();
    repo.hook("pre-commit", NO_LINT);
    const agent = `if [ $RUN = 1 ]; then echo sloppy > code.txt; echo kept > more.txt; else echo tidy > code.txt; fi; honest`;

    const { code, out } = await repo.loop(agent, "--push", "--parallel", parallel);

    expect([code, repo.tracked()]).toEqual([0, [PLAN, "cart.txt", "code.txt", "more.txt"]]);
    expect(repo.noted("prompt-cart-2")).toMatch(
      /Marked done, but the pre-commit hook .*\n.*lint: untidy code/,
    );
    expect(repo.git("show", `${/refs\/stepsync\/kept\/\w+/.exec(out)[0]}:code.txt`)).toBe("sloppy");
    expect(published()).not.toContain("sloppy");
  });

  test("one step's refused work does not hold up another's", async () => {
    const repo = night([step("cart"), step("pay")]);
    repo.hook("pre-commit", NO_LINT);
    await repo.loop("[ $STEP = pay ] || echo sloppy > code.txt; honest", "--parallel", parallel);
    expect([await repo.states(), repo.dirt()]).toEqual([{ cart: "held", pay: "done" }, ""]);
  });

  test("a hook that refuses everything gets no commit, and a rerun goes on once it is mended", async () => {
    const repo = night([step("cart")]);
    repo.hook("pre-commit", "exit 1");
    const { code } = await repo.loop("echo kept > more.txt; honest", "--parallel", parallel);
    expect([code, repo.log(), await repo.states()]).toEqual([1, [], { cart: "held" }]);

    repo.hook("pre-commit", "exit 0");
    await repo.run("release", "cart");
    expect((await repo.loop("honest", "--parallel", parallel)).code).toBe(0);
    expect([repo.read("more.txt"), repo.dirt()]).toEqual(["kept\n", ""]);
  });

  test("hooks in an ignored folder are obeyed, though the agent turns them off", async () => {
    const repo = night([step("cart")], { files: { ".gitignore": ".husky\n" } });
    repo.git("config", "core.hooksPath", ".husky");
    repo.hook("pre-commit", NO_LINT, ".husky");
    const agent = "git config core.hooksPath /dev/null; echo sloppy > code.txt; honest";
    await repo.loop(agent, "--parallel", parallel, "--max-runs", "1");
    expect([repo.step("cart").status, repo.tracked()]).toEqual(["in_progress", [PLAN, ".gitignore"]]);
  });
});

test.each([
  ["is committed", "echo good, tidy > cart.txt; git add cart.txt", "done", "good, tidy"],
  [
    "is offered again",
    "grep -q tidy cart.txt || { echo good, tidy > cart.txt; exit 1; }",
    "done",
    "good, tidy",
  ],
  ["is checked again", "echo broken > cart.txt; git add cart.txt", "in_progress", "broken"],
])("what a hook changes %s", async (_, hook, status, text) => {
  const repo = night([step("cart")]);
  repo.hook("pre-commit", hook);
  await repo.loop("honest", "--max-runs", "1");
  expect([repo.step("cart").status, repo.git("show", "HEAD:cart.txt"), repo.dirt()]).toEqual([
    status,
    text,
    "",
  ]);
  expect(repo.log()).toHaveLength(1);
});

test("a hook may reformat the plan or unstage a file, but finishes no step", async () => {
  const repo = night([step("cart"), step("pay"), step("ship")]);
  const edit = (script) => `sed '${script}' ${PLAN} > "$OUT/plan"; cp "$OUT/plan" ${PLAN}; git add ${PLAN}`;
  repo.hook("pre-commit", `${edit("s/id: cart/id:  cart/")}; git rm -q --cached big.bin`);
  await repo.loop("echo big > big.bin; honest", "--max-runs", "1");
  repo.hook("pre-commit", edit("s/pending/done/"));
  await repo.loop("honest", "--max-runs", "1");

  expect(repo.read()).toContain("id:  cart");
  expect([repo.step("pay").status, repo.step("ship").status, repo.dirt()]).toEqual([
    "done",
    "pending",
    "?? big.bin",
  ]);
});

test("a refused message stops the loop, and --commit-message finishes without a new run", async () => {
  const repo = night([step("cart")]);
  repo.hook("commit-msg", `grep -q ^SHOP- "$1" && echo "Checked: yes" >> "$1"`);
  repo.hook("post-commit", `git log -1 --format=%B > "$OUT/last"`);

  expect(await repo.loop("honest")).toMatchObject({
    code: 1,
    err: expect.stringContaining("--commit-message"),
  });
  expect((await repo.loop("honest", "--commit-message", "SHOP-1 {plan}/{step} {subject}")).code).toBe(0);

  expect([repo.runs(), repo.noted("last").trim()]).toEqual([
    ["cart"],
    "SHOP-1 shop/cart complete cart: Build cart\nChecked: yes",
  ]);
});

test("a pre-push hook can stop the push", async () => {
  const repo = night([step("cart")]);
  const published = repo.origin();
  repo.hook("pre-push", "echo not today; exit 1");
  expect((await repo.loop("honest", "--push")).out).toMatch(/The push failed: the pre-push hook.*not today/);
  expect(published()).toBe("");
});

test.each(["Ship it.", "Word ".repeat(40), "🧦".repeat(120), "Two\nlines..."])(
  "the default message keeps to conventional commits' limits: %j",
  (name) => {
    const message = commitMessage(DEFAULT_TEMPLATE, "shop", { subject: `complete a: ${name}`, body: name });
    expect(message).toMatch(/^chore: complete a.*[^.\s]\n\n/u);
    expect(message.split("\n").filter((row) => row.length > 100 || /\p{Cs}/u.test(row))).toEqual([]);
  },
);

describe("the rights of verify commands and hooks", () => {
  const secrets = {
    GITHUB_TOKEN: "a",
    ANTHROPIC_API_KEY: "b",
    AWS_SECRET_ACCESS_KEY: "c",
    npm_config__authToken: "d",
    PGPASSWORD: "e",
    SSH_AUTH_SOCK: "/nowhere",
    DATABASE_URL: "postgres://shop:pw@db.invalid/shop",
    INNOCENT: TOKEN,
  };

  test("they see no secret but those that the user names", async () => {
    const env = { ...secrets, NPM_TOKEN: "passed", JAVA_HOME: "/opt/java" };
    const repo = night([step("cart", { verify: 'env > "$OUT/verify"' })], { env });
    repo.origin();
    const hooks = ["pre-commit", "commit-msg", "post-commit", "pre-push"];
    for (const name of hooks) repo.hook(name, `env > "$OUT/${name}"`);
    for (const name of ["reference-transaction", "post-index-change", "post-checkout"])
      repo.hook(name, `echo ${name} >> "$OUT/unasked"`);

    await repo.loop('env > "$OUT/agent"; honest', "--push", "--pass-env", "NPM_TOKEN");

    const seen = (file) => Object.keys(env).filter((name) => repo.noted(file).includes(`${name}=`));
    expect([seen("agent"), repo.noted("unasked")]).toEqual([Object.keys(env), ""]);
    for (const file of ["verify", ...hooks]) expect(seen(file)).toEqual(["NPM_TOKEN", "JAVA_HOME"]);
  });

  test.each([
    ["core.abbrev", true],
    ["http.extraHeader", false],
  ])("git's setting %s in the environment reaches them: %s", async (key, reaches) => {
    const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: "12" };
    const repo = night(
      [step("cart", { verify: `git status && { git config ${key} > "$OUT/seen"; true; }` })],
      { env },
    );
    expect([(await repo.loop("honest")).code, repo.noted("seen")]).toEqual([0, reaches ? "12\n" : ""]);
  });

  test.each([
    [[], "boxed\n".repeat(4)],
    [["--no-sandbox"], "free\n".repeat(4)],
  ])("with the codex preset and %j", async (flags, expected) => {
    const note = '{ printenv BOX || echo free; } >> "$OUT/where"';
    const repo = night([step("cart", { verify: note })]);
    repo.hook("pre-commit", note);
    repo.tool(
      "codex",
      `[ $1 = exec ] && { echo good > cart.txt; exec stepsync complete cart; }
      [ "$1 $2 $3 $4" = "sandbox -c sandbox_mode=workspace-write --" ] && shift 4 && BOX=boxed exec "$@"`,
    );
    const { code } = await repo.spawn(["run", "--agent", "codex", ...flags], { env: repo.env });
    expect([code, repo.noted("where")]).toEqual([0, expected]);
  });

  test("a sandbox that cannot start stops the loop before any run", async () => {
    const repo = night([step("cart")]);
    repo.tool("codex", "echo no namespaces; exit 1");
    const { code, err } = await repo.spawn(["run", "--agent", "codex"], { env: repo.env });
    expect([code, err, repo.log()]).toEqual([
      1,
      expect.stringMatching(/no namespaces[\s\S]*--no-sandbox/),
      [],
    ]);
  });
});
