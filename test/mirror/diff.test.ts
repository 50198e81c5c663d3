import { expect, test } from "vitest";
import { describeWrite } from "../../shared/github/writes.ts";
import { record, toWrite } from "../../shared/mirror/apply/record.ts";
import { diff } from "../../shared/mirror/diff/diff.ts";
import { roomFor } from "../../shared/mirror/diff/state.ts";
import { observeRepository } from "../../shared/mirror/observe/repository.ts";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SHOP = [{ id: "cart" }, { id: "pay", deps: ["cart"] }];

/** The plan that the issues show, and the plan that the default branch has now. */
const FIXTURES = {
  "a new plan": [undefined, [{ id: "logo", status: "done" }, ...SHOP]],
  "no change": [SHOP, SHOP],
  "a completion": [SHOP, [{ id: "cart", status: "done" }, SHOP[1]]],
  "an insertion": [SHOP, [{ id: "logo" }, SHOP[0], { id: "pay", deps: ["cart", "logo"] }]],
  "a removal": [SHOP, [{ id: "pay" }]],
  "an invalid plan": [SHOP, [{ id: "pay", deps: ["crat"] }]],
};

/** Each diff in turn, with the state that `record` gives for the one before. */
function roundsFrom(start) {
  const rounds = [];
  let [state, number] = [start, 100];
  for (let changes = diff(state); changes.length > 0; changes = diff(state)) {
    const done = changes.map((change) => ({
      write: toWrite(state, change),
      made: { id: `new-${++number}`, number },
    }));
    rounds.push(done.map(({ write }) => describeWrite(write)));
    state = record(state, done);
  }
  return rounds;
}

test.each(Object.keys(FIXTURES))("the changes for %s", async (name) => {
  const [before, after] = FIXTURES[name];
  const shop = before ? await synced(before) : hub();
  shop.maintainer.push({ [PLAN]: planText(after), "README.md": "Changed\n" });
  const { mirror } = await observeRepository(shop.client(), "all");
  const issues = structuredClone(mirror.issues);

  const rounds = roundsFrom({ ...mirror, room: roomFor(100) });

  expect(rounds).toMatchSnapshot();
  expect(mirror.issues).toEqual(issues);
});
