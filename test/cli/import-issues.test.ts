import { expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText, project } from "../support/project.ts";
import { served } from "../support/served.ts";

/** An epic with two parts, one of which has a part of its own, and issues around them. */
async function backlog(files = {}) {
  const [hub, local] = [await served(files, { limits: false }), project(files)];
  const { maintainer } = hub;
  const open = (title, more = {}) => maintainer.openIssue({ title, body: "Theirs", ...more }).number;
  const epic = open("Checkout");
  const cart = open("Cart", { parent: epic, labels: ["v2"] });
  const pay = open("Pay: by card #1", { parent: epic, labels: ["v2"] });
  const tax = open("Tax", { parent: cart, labels: ["v2"] });
  const [keys, old] = [open("Keys"), open("Old", { parent: epic, labels: ["v2"] })];
  for (const blocker of [cart, keys, old]) maintainer.block(pay, blocker);
  for (const number of [cart, pay, tax, old]) maintainer.setMilestone(number, "Spring Release");
  maintainer.close(old);
  hub.github.clearLogs();
  return { ...hub, local, open, run: (...words) => local.runWith({ env: hub.env }, ...words) };
}

const stepsIn = (local, name) => parse(local.read(PLAN.replace("shop", name))).steps;

test.each([
  ["--label", "v2", "v2"],
  ["--milestone", "spring release", "spring-release"],
  ["--parent", "#1", "issue-1"],
])("import --issues %s takes the open issues with their links", async (option, value, name) => {
  const { run, local, github } = await backlog();

  expect(await run("import", "--issues", option, value)).toMatchObject({
    code: 0,
    out: expect.stringContaining("#3 Pay: by card #1"),
  });

  expect(stepsIn(local, name).sort((a, b) => a.issue - b.issue)).toEqual([
    { id: "cart", name: "Cart", status: "pending", issue: 2 },
    { id: expect.any(String), name: "Pay: by card #1", status: "pending", issue: 3, deps: ["cart", "#5"] },
    { id: "tax", name: "Tax", status: "pending", issue: 4, parent: "cart" },
  ]);
  expect(github.writes).toEqual([]);
});

test("once pushed, the issues are adopted where they hang, and a second import adds only what is new", async () => {
  const { run, local, maintainer, repo, open, tracking } = await backlog({
    [PLAN]: planText([{ id: "cart" }]),
  });
  const importing = () => run("import", "--issues", "--label", "v2", "--name", "shop");
  await importing();
  maintainer.push({ [PLAN]: local.read() });
  await run("sync");
  expect(repo.issues()).toHaveLength(8);
  expect(repo.issue(3)).toMatchObject({ body: "Theirs", parent: 1, blockedBy: [2, 5, 6] });

  const [refunds, spam] = [open("Refunds", { labels: ["v2"] }), open("Spam", { labels: ["v2"] })];
  maintainer.block(refunds, 2);
  maintainer.lock(spam);
  maintainer.label(tracking().number, "v2");

  expect((await importing()).out).toMatch(/Imported 1 issue.*already: 4 issues.*locked issue: #10/s);
  expect(stepsIn(local, "shop").at(-1)).toMatchObject({ issue: refunds, deps: ["cart-2"] });
  expect((await importing()).out).toContain("Nothing to import");
});

test("a link that a plan cannot hold is dropped, and named", async () => {
  const { run, maintainer, open } = await backlog();
  maintainer.block(4, open("Rates", { labels: ["v2"] }));
  maintainer.block(7, 2);

  const { dropped } = JSON.parse((await run("import", "--issues", "--label", "v2", "--json")).out);

  expect(dropped).toHaveLength(1);
  expect((await run("check")).code).toBe(0);
});

test("more than a page of issues is imported whole", async () => {
  const { run, local, open } = await backlog();
  for (let count = 0; count < 120; count++) open("The same title", { labels: ["many"] });

  await run("import", "--issues", "--label", "many");

  expect(new Set(stepsIn(local, "many").map(({ id }) => id)).size).toBe(120);
});

test.each([
  [["--issues"], "--label NAME"],
  [["--issues", "--label", "v2", "--parent", "1"], "one of"],
  [["--issues", "--label", "v3"], "No open issue"],
  [["--issues", "--milestone", "Autumn"], "No open issue"],
  [["--issues", "--parent", "99"], "No open issue"],
  [["--issues", "--parent", "epic"], "not an issue's number"],
  [[], "FILE is missing"],
])("import %j is refused", async (words, said) => {
  const { run } = await backlog();
  expect((await run("import", ...words)).err).toContain(said);
});

test("offline, adopt needs a name or a step", async () => {
  const local = project({ [PLAN]: planText([{ id: "cart" }]) });
  expect((await local.run("adopt", "12")).err).toContain("--remote");

  await local.run("adopt", "#12", "Mend", "totals");
  await local.run("adopt", "13", "--step", "cart");

  expect(stepsIn(local, "shop")).toMatchObject([{ issue: 13 }, { name: "Mend totals", issue: 12 }]);
  expect((await local.run("adopt", "12", "--step", "cart")).err).toContain("both name issue 12");
});
