import { expect, test } from "vitest";
import { toError } from "../../shared/github/errors.ts";
import { synced } from "../support/hub.ts";

const kindOf = (status, type, message) => toError({ status, type, message, headers: {} }, 0).kind;

const BRANCHES = [
  "INTERNAL-42",
  "TIMEOUT",
  "RATE_LIMIT",
  "STALE_DATA",
  "FORBIDDEN",
  "read-only",
  "already-exists",
];
const TEXTS = [
  ...BRANCHES,
  "API rate limit exceeded",
  "it's submitted too quickly",
  "Something went wrong",
  'the "protected branch" rule',
  "already exists",
  "Field 'parent' doesn't exist on type 'Issue'",
];

test.each([
  [200, "BRANCH_PROTECTION_RULE_VIOLATION", "protected branch 'NAME' check failed", "protected"],
  [200, "FORBIDDEN", "protected branch 'NAME' check failed", "protected"],
  [200, undefined, "protected branch 'NAME' check failed", "protected"],
  [
    409,
    undefined,
    'Repository rule violations found\n\nRequired status check "NAME" is expected.',
    "protected",
  ],
  [200, "NOT_FOUND", "Could not resolve to a Ref named NAME", "not-found"],
  [404, undefined, "No commit found for the ref NAME", "not-found"],
  [200, "STALE_DATA", "NAME does not match", "stale"],
  [200, "UNPROCESSABLE", 'A ref named "refs/heads/NAME" already exists in the repository.', "taken"],
  [200, "UNPROCESSABLE", "The label 'NAME' is archived", "refused"],
  [200, undefined, "A path was requested for deletion which does not exist: `NAME`", "refused"],
  [403, undefined, "The label 'NAME' may not be changed", "forbidden"],
])("%i %s, %j, is %s whatever the name", (status, type, message, kind) => {
  for (const text of TEXTS) expect(kindOf(status, type, message.replace("NAME", text)), text).toBe(kind);
});

test.each([
  ["A pull request already exists for acme:NAME.", "taken"],
  ["No commits between main and NAME", "refused"],
])("a branch's name counts for nothing without quotes either: %s", (message, kind) => {
  for (const type of ["UNPROCESSABLE", undefined])
    for (const name of BRANCHES) expect(kindOf(200, type, message.replace("NAME", name)), name).toBe(kind);
});

test("a command on a protected branch named INTERNAL-42 goes to a pull request at the first refusal", async () => {
  const shop = await synced([{ id: "cart" }]);
  shop.repo.renameDefaultBranch("INTERNAL-42");
  shop.repo.protect("classic");

  const [reply] = await shop.say(shop.step("cart").number, "/project start");

  expect(reply).toContain("protected");
  expect(shop.github.requests.filter(({ query }) => query?.includes("createCommitOnBranch"))).toHaveLength(2);
});
