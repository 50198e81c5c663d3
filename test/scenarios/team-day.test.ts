// Plays docs/team-day.md and the README's example with the built CLI and Action, so that each line they quote is real.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT_ROOT } from "../../scripts/bundles.ts";
import { PLAN, project } from "../support/project.ts";
import { protectedWithClone } from "../support/served.ts";

const blocks = (page, language) =>
  [...readFileSync(join(PROJECT_ROOT, page), "utf8").matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter(([, tag]) => tag === language)
    .map(([, , text]) => text);

const withoutCommits = (text) => text.replace(/commit [\da-f]{7}/g, "commit");

/** Each line of the page's `text` blocks must be among the texts that were seen. */
function expectQuoted(page, seen) {
  const lines = withoutCommits(blocks(page, "text").join("")).trim().split("\n");
  expect(lines.length).toBeGreaterThan(1);
  for (const line of lines) expect(withoutCommits(seen.join("\n"))).toContain(line);
}

const TOTALS = "src/cart/totals.ts";
const STUB = "export const total = () => 0;\n";
const WORK = `export const total = (items) =>
  items.reduce((cents, item) => cents + item.cents, 0);
`;

/** A team's repository whose main takes only pull requests, and a log of all that its people read. */
async function team() {
  const { shop, local: clone } = await protectedWithClone({ [TOTALS]: STUB });
  shop.repo.settings.workflowsMayOpenPullRequests = true;
  const seen = [];

  return {
    ...shop,
    clone,
    seen,
    /** Runs a command line as that agent, and gives its exit code. */
    async type(owner, line) {
      const argv = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
      const env = { ...shop.env, STEPSYNC_OWNER: owner };
      const { code, out, err } = await clone.spawn(argv.slice(1), { env });
      seen.push(`$ ${line}`, out, err);
      return code;
    },
    /** Runs the Action on the newest such event, and gives its exit code. */
    async action(event) {
      const { code, log } = await shop.action(event);
      const texts = shop.repo.texts().map(({ text }) => text);
      seen.push(log, ...texts.filter((text) => !seen.includes(text)));
      return code;
    },
    push(branch, files) {
      clone.git("switch", "-q", "-C", branch);
      clone.write(files);
      clone.commit();
      clone.git("push", "-q", "origin", branch);
      shop.github.noticePushes();
    },
    pull() {
      clone.git("switch", "-q", "main");
      clone.git("pull", "-q");
    },
  };
}

test("a team's day goes as the manual tells it", { timeout: 60_000 }, async () => {
  const { maintainer, clone, seen, step, tracking, type, action, push, pull } = await team();
  const [plan] = blocks("docs/team-day.md", "yaml");
  expect(blocks("README.md", "yaml")).toEqual([plan]);

  push("plan", { [PLAN]: plan });
  maintainer.merge(maintainer.openPull({ head: "plan", title: "Plan the shop" }).number, {
    method: "squash",
  });
  expect(await action("push")).toBe(0);
  expect([tracking().number, ...tracking().subIssues]).toEqual([2, 3, 4]);
  expect(step("cart")).toMatchObject({ number: 3, labels: expect.arrayContaining(["project:ready"]) });
  expect(step("pay")).toMatchObject({ blockedBy: [3], labels: expect.arrayContaining(["project:blocked"]) });
  pull();

  expect(await type("agent-1", "stepsync next --start --remote")).toBe(0);
  expect(step("cart").labels).toContain("project:in-progress");
  expect(await type("agent-2", "stepsync start cart --remote")).toBe(1);
  const save = 'stepsync save cart --remote --remaining "Sum the items" --notes "Totals are in cents"';
  expect(await type("agent-1", save)).toBe(0);
  expect(step("cart").comments.at(-1).body).toContain("Totals are in cents");

  push("cart", { "docs/cart.md": "The cart adds up its items.\n" });
  const work = maintainer.openPull({ head: "cart", title: "Cart totals", body: "Closes #3" });
  expect(await action("pull_request")).toBe(1);
  push("cart", { [TOTALS]: WORK });
  expect(await action("pull_request")).toBe(0);

  maintainer.merge(work.number, { method: "squash" });
  expect(await action("push")).toBe(0);
  expect(step("cart").state).toBe("closed");
  expect(step("pay").labels).toContain("project:ready");
  expect(step("pay").comments.at(-1).body).toContain("unblocked");

  pull();
  expect(clone.read()).toBe(plan);
  expect(await type("agent-2", "stepsync brief")).toBe(0);

  maintainer.merge(5, { method: "squash" });
  await action("push");
  pull();
  expect(clone.read()).toContain("status: done");
  expectQuoted("docs/team-day.md", seen);
});

test("the README's claim is refused without the work, and accepted with it", async () => {
  const repo = project({ [TOTALS]: STUB });
  repo.commit();
  repo.write({ [PLAN]: blocks("README.md", "yaml")[0] });
  repo.commit();

  const refused = await repo.spawn(["complete", "cart"]);
  repo.write({ [TOTALS]: WORK });
  const accepted = await repo.spawn(["complete", "cart"]);

  expect([refused.code, accepted.code]).toEqual([1, 0]);
  expectQuoted("README.md", ["$ stepsync complete cart", refused.err, accepted.out]);
});
