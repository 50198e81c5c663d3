import { expect, test } from "vitest";
import { hub } from "../support/hub.ts";
import { PLAN } from "../support/project.ts";

// As version 0.1.0 wrote them. Never change these: add a new set for a new format.
const V1_PLAN = `steps:
  - { id: cart, name: Build cart, status: in_progress, checkpoint: { done: List } }
  - { id: pay, name: Build pay, deps: [cart] }
  - { id: old, name: Build old, status: done }
`;
const V1_ISSUES = [
  '{"kind":"plan","plan":"shop","id":"","by":"github-actions","children":{"0ba388b7":2,"fe8f223c":3,"3f5dd4e5":4},"spent":{"github-actions":[[1767225600000,1767225600000,16]]}}',
  '{"kind":"step","plan":"shop","id":"cart","by":"github-actions","name":"38009193","state":"in_progress","deps":[],"key":"33838e03","links":[],"checkpoint":"22f3fb4a","notes":1}',
  '{"kind":"step","plan":"shop","id":"pay","by":"github-actions","name":"5e8be351","state":"blocked","deps":["0ba388b7"],"key":"064b529e","links":["33838e03"]}',
  '{"kind":"step","plan":"shop","id":"old","by":"github-actions","name":"9f591588","state":"done","closed":true,"deps":[],"key":"c799a447","links":[]}',
];

const V1_COMMAND =
  'Stepsync-Command: {"key":"IC_1","at":1767225600000,"plan":"shop","by":{"login":"maintainer","isBot":false},"thread":1,"waits":false,"actor":"maintainer","today":"2026-01-01","commands":[{"name":"hold","options":{"step":"2","reason":"Ask \\u0040legal"},"steps":[["2",{"plan":"shop","id":"pay","name":"Build pay"}]],"subject":{"plan":"shop","id":"pay","name":"Build pay"}}]}';

test("a pending command in the first format of its trailer is still replayed", async () => {
  const shop = hub({ [PLAN]: V1_PLAN });
  const branch = "stepsync-commands/shop";
  const client = shop.client();
  await client.octokit.rest.git.createRef({
    ...client.at,
    ref: `refs/heads/${branch}`,
    sha: shop.repo.head(),
  });
  await client.graphql(
    "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { clientMutationId } }",
    {
      input: {
        branch: { repositoryNameWithOwner: "acme/shop", branchName: branch },
        expectedHeadOid: shop.repo.head(),
        message: { headline: "Held step 2", body: V1_COMMAND },
      },
    },
  );

  await shop.sync();

  expect(shop.repo.file(PLAN, branch)).toContain("Ask @legal");
  expect(shop.step("pay").labels).toContain("project:held");
});

test("issues and replies with version 1 markers are still known", async () => {
  const shop = hub({ [PLAN]: V1_PLAN.replace("id: old,", "id: older,").replace(", deps: [cart]", "") });
  const action = shop.repo.as("actions");
  for (const [index, marker] of V1_ISSUES.entries()) {
    const body = `Mine\n\n<!-- stepsync:v1 ${marker} -->\n\nOld text\n\n<!-- /stepsync -->`;
    action.openIssue({
      title: "Old",
      body,
      labels: ["plan:shop", ...(index === 0 ? ["project:tracking"] : [])],
    });
  }
  action.block(3, 2);
  action.close(4);
  const { nodeId } = shop.maintainer.comment(1, "/project add Again");
  action.comment(1, `<!-- stepsync:v1 {"key":"${nodeId}","by":"github-actions"} -->\n\nAdded`);

  await shop.catchUp();

  expect(shop.repo.issues().map(({ title }) => title)).toEqual([
    "shop",
    "Build cart",
    "Build pay",
    "Build old",
  ]);
  expect(
    shop.repo.issues().filter(({ body }) => !body.startsWith("Mine\n") || body.includes("Old text")),
  ).toEqual([]);
  expect(shop.step("cart").comments).toEqual([]);
  expect(shop.step("pay")).toMatchObject({
    blockedBy: [],
    comments: [{ body: expect.stringContaining("unblocked") }],
  });
  await shop.expectSettled();
});
