import { deepEqual, equal, match, ok } from "node:assert/strict";
import { parse, stringify } from "yaml";
import { failedAs } from "../../shared/github/errors.ts";
import { sendWrites } from "../../shared/github/writes.ts";
import { SIGNATURE } from "../../shared/render/labels.ts";
import { commentMarkerOf } from "../../shared/render/marker.ts";
import { LEASE, NO_PULLS } from "./scratch.ts";

const STEPS = ["Cart", "Pay", "Ship", "Coupons"];

const NO_PERSON = "it takes a person's token";

const subIssues = ({ get, numbers }) => get(`/issues/${numbers.plan}/sub_issues`);
const titles = (issues) => issues.map(({ title }) => title);
const blockers = async ({ get, numbers }, step) =>
  titles(await get(`/issues/${numbers[step]}/dependencies/blocked_by`)).sort();
const closure = async ({ issue, numbers }, step) => {
  const { state, state_reason } = await issue(numbers[step]);
  return `${state} ${state_reason}`;
};
const stepsOf = async ({ planText }) =>
  Object.fromEntries(parse(await planText()).steps.map((step) => [step.name, step]));
const ourComments = async ({ comments }, number) =>
  (await comments(number)).filter(({ body }) => commentMarkerOf(body));

/** In order: each builds on what the earlier ones left. One that cannot be made returns the reason. */
export const CHECKS = {
  async "the first mirror makes an issue for each step"({ scratch, sync }) {
    const id = (name) => `${scratch.plan}-${name.toLowerCase()}`;
    const more = {
      Pay: { deps: [id("Cart")] },
      Ship: { deps: [id("Cart"), id("Pay")] },
      Coupons: { status: "canceled" },
    };
    await scratch.commit(stringify({ steps: STEPS.map((name) => ({ id: id(name), name, ...more[name] })) }));
    const { plans } = await sync();
    scratch.numbers.plan = Number(plans[0].url.split("/").at(-1));
    const issues = await subIssues(scratch);
    for (const { title, number } of issues) scratch.numbers[title] = number;
    deepEqual(titles(issues), STEPS);
  },

  async "an unchanged run writes nothing"({ sync, action }) {
    deepEqual((await sync()).writes, []);
    match(await action("schedule"), /Nothing to write/);
  },

  async "dependencies become blocked-by links"({ scratch }) {
    deepEqual(await blockers(scratch, "Pay"), ["Cart"]);
    deepEqual(await blockers(scratch, "Ship"), ["Cart", "Pay"]);
  },

  async "updateIssue closes with a reason"({ scratch }) {
    equal(await closure(scratch, "Coupons"), "closed not_planned");
  },

  async "a push reorders sub-issues and removes a link"({ scratch, action }) {
    const { Cart, Pay, Ship, Coupons } = await stepsOf(scratch);
    const steps = [Coupons, Cart, Pay, { ...Ship, deps: [Pay.id] }];
    const { sha, parents } = await scratch.commit(stringify({ steps }));
    const ref = `refs/heads/${scratch.repository.default_branch}`;
    await action("push", { ref, before: parents[0].sha, after: sha });
    deepEqual(titles(await subIssues(scratch)), ["Coupons", "Cart", "Pay", "Ship"]);
    deepEqual(await blockers(scratch, "Ship"), ["Pay"]);
  },

  // It names only whoever started the run and its own issue, so that a failure disturbs nobody else.
  async "plan text mentions nobody, and its references link"({ scratch, sync }) {
    const { numbers, repository, get, call } = scratch;
    const login = scratch.isBot ? process.env.GITHUB_ACTOR : scratch.login;
    if (scratch.isBot && !login) return NO_PERSON;
    const hostile = [
      `@${login} _@${login}_ &#64;${login} <b>@${login}</b>`,
      `Closes #${numbers.plan}, GH-${numbers.plan} and ${repository.full_name}#${numbers.plan}`,
      `${repository.html_url}/issues/${numbers.plan}`,
    ].join("\n");
    const steps = await stepsOf(scratch);
    steps.Ship.notes = hostile;
    await scratch.commit(stringify({ steps: Object.values(steps) }));
    await sync();

    const headers = { accept: "application/vnd.github.full+json" };
    const { body, body_html } = await get(`/issues/${numbers.Ship}`, { headers });
    match(body, /Closes/);
    if (body_html === undefined) return "this server gives no rendered HTML";
    const control = await call(`POST ~/issues/${numbers.Ship}/comments`, { body: hostile, headers });
    const live = /user-mention/;
    match(control.data.body_html, live, `Unescaped text shows no ${live.source}, so this proves nothing.`);
    ok(!live.test(body_html), `The issue shows ${live.source}: ${body_html}`);
    match(body_html, /issue-link/, `The issue links no reference: ${body_html}`);
  },

  async "of three runs that take the lease at once, one gets it"({ scratch, client }) {
    const send = async (write) => (await sendWrites(client, scratch.repository.node_id, [write]))[0];
    const description = `Held by ${scratch.plan}${SIGNATURE}`;
    const take = () => send({ kind: "create-label", name: LEASE, color: "ededed", description });
    const outcomes = await Promise.all([take(), take(), take()]);
    const won = outcomes.filter((outcome) => !(outcome instanceof Error));
    for (const label of won) await send({ kind: "delete-label", label });
    const told = outcomes.map((outcome) =>
      failedAs(outcome, "taken") ? "taken" : (outcome.message ?? "won"),
    );
    deepEqual(told.sort(), ["taken", "taken", "won"]);
  },

  async "a command that two runs hear is carried out and answered once"({ scratch, sync, action }) {
    if (scratch.isBot) return NO_PERSON;
    const { Cart } = scratch.numbers;
    const { data: comment } = await scratch.call(`POST ~/issues/${Cart}/comments`, {
      body: "/project complete",
    });
    const payload = { action: "created", issue: await scratch.issue(Cart), comment };
    const runs = [action("issue_comment", payload), action("issue_comment", payload)];
    await Promise.allSettled(runs);
    await Promise.all(runs);
    // This run finds the comment through GraphQL, whose id for it must be the event's.
    deepEqual((await sync()).writes, []);
    const replies = await ourComments(scratch, Cart);
    deepEqual(
      replies.map(({ body }) => commentMarkerOf(body).key),
      [comment.node_id],
    );
    equal((await stepsOf(scratch)).Cart.status, "done");
    equal(await closure(scratch, "Cart"), "closed completed");
  },

  async "closing an issue by hand completes its step"({ scratch, action }) {
    if (scratch.isBot) return NO_PERSON;
    const { Pay } = scratch.numbers;
    const closing = { state: "closed", state_reason: "completed" };
    const { data: issue } = await scratch.call(`PATCH ~/issues/${Pay}`, closing);
    await action("issues", { action: "closed", issue });
    equal((await stepsOf(scratch)).Pay.status, "done");
    equal(await closure(scratch, "Pay"), "closed completed");
  },

  async "a pull request gets one report"({ scratch, action }) {
    const { plan, repository, call, get } = scratch;
    const base = repository.default_branch;
    const steps = await stepsOf(scratch);
    // With a workflow's token, no earlier check has finished a step.
    steps[scratch.isBot ? "Cart" : "Ship"].status = "done";
    await call("POST ~/git/refs", { ref: `refs/heads/${plan}`, sha: (await get(`/commits/${base}`)).sha });
    await scratch.commit(stringify({ steps: Object.values(steps) }), plan);
    const pull_request = await scratch.openPull(plan);
    if (!pull_request) return NO_PULLS;
    for (const event of ["opened", "synchronize"])
      await action("pull_request", { action: event, pull_request });
    const reports = await ourComments(scratch, pull_request.number);
    equal(reports.length, 1);
    match(reports[0].body, scratch.isBot ? /0\/3 → 1\/3 done/ : /2\/3 → 3\/3 done/);
  },
};
