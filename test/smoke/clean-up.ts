import { SIGNATURE } from "../../shared/render/labels.ts";
import { parseBody } from "../../shared/render/marker.ts";
import { ifThere, LEASE } from "./scratch.ts";

/** A run makes up to six issues, so any that a lagging list leaves out are this near to one that is known. */
const NEARBY = 8;

/** Removes what the run made, going on past failures. Returns a line for each thing that is left. */
export async function cleanUp(scratch) {
  const { plan, probeBranch, path, repository, call, get, file } = scratch;
  const left = [];
  const attempt = (what, work) => work().catch((error) => void left.push(`${what}: ${error.message}`));

  for (const branch of [plan, probeBranch]) {
    await attempt(`the pull request from ${branch}`, async () => {
      const pulls = await get("/pulls", { head: `${repository.owner.login}:${branch}` });
      // GitHub lists every pull request if it does not understand the filter.
      for (const { number } of pulls.filter(({ head }) => head.ref === branch))
        await call(`PATCH ~/pulls/${number}`, { state: "closed" });
    });
    await attempt(`the branch ${branch}`, async () => {
      if (await ifThere(call(`GET ~/git/ref/heads/${branch}`)))
        await call(`DELETE ~/git/refs/heads/${branch}`);
    });
  }
  await attempt(path, async () => {
    const sha = (await file(path))?.sha;
    if (sha) await call(`DELETE ~/contents/${path}`, { sha, message: `Remove the plan ${plan}` });
  });
  for (const issue of (await attempt(`the issues of ${plan}`, () => issuesMade(scratch))) ?? [])
    await attempt(`issue #${issue.number}`, () => removeIssue(scratch, issue));
  for (const { name } of (await attempt("stepsync's labels", () => labelsMade(scratch))) ?? [])
    await attempt(`the label ${name}`, () => call("DELETE ~/labels/{name}", { name }));
  return left;
}

async function issuesMade({ plan, login, numbers, call, get }) {
  const isOurs = (issue) => issue?.user?.login === login && parseBody(issue.body ?? "").marker?.plan === plan;
  const listed = (await get("/issues", { state: "all", per_page: 100 })).filter(isOurs);
  const known = [...Object.values(numbers), ...listed.map(({ number }) => number)].filter(Number.isInteger);
  const nearby = known.flatMap((number) => Array.from({ length: NEARBY }, (_, offset) => number + offset));
  const issues = [];
  for (const number of new Set(nearby)) issues.push(await ifThere(call(`GET ~/issues/${number}`)));
  return issues.filter(isOurs);
}

/** Only an administrator may delete. A closed issue loses its marker, or the next run would take it for a plan's. */
async function removeIssue({ mutate, call }, { number, node_id }) {
  await mutate("deleteIssue", { issueId: node_id }).catch(() =>
    call(`PATCH ~/issues/${number}`, {
      state: "closed",
      state_reason: "not_planned",
      body: "Left by stepsync's smoke test.",
    }),
  );
}

const labelsMade = async ({ labels, labelsBefore }) =>
  (await labels()).filter(
    ({ name, description }) =>
      !labelsBefore.includes(name) && (name === LEASE || description?.endsWith(SIGNATURE)),
  );
