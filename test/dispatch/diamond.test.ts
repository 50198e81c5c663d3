import { expect, test } from "vitest";
import { step } from "../run/night.ts";
import { TOKEN, team } from "./team.ts";

const HOSTILE = '$(touch "$OUT/injected") `touch "$OUT/injected"` fixes #1 @maintainer';

const DIAMOND = [
  step("schema", { name: HOSTILE }),
  step("cart", { deps: ["schema"] }),
  step("pay", { deps: ["schema"] }),
  step("ship", { deps: ["schema"] }),
  step("checkout", { deps: ["cart", "pay", "ship"] }),
  step("launch", { deps: ["checkout"] }),
];

test("a diamond goes from one push to 🎉 on a protected main, with people only merging", async () => {
  const shop = await team(DIAMOND, `[ $ID$RUN = pay1 ] && die; sleep 0.3; honest`);
  const { repo, maintainer } = shop;

  // Every event comes twice, but for the first dispatch of ship and the events of cart's merge, which are lost.
  let [isShipLost, isMergingCart] = [false, false];
  const isLostEvent = ({ workflowPayload: { client_payload: payload } }) =>
    isMergingCart || (payload?.step === "shop/ship" && !isShipLost && (isShipLost = true));
  const mangle = (events) => {
    const kept = events.filter((event) => !isLostEvent(event));
    isMergingCart = false;
    return [...kept, ...kept];
  };
  // The agent that dies takes the rest of its run with it, so its claim has to lapse.
  const isLost = ({ work }) => work?.result === "failure";

  await shop.settle({ mangle, isLost });
  for (let turn = 0; turn < 15 && shop.tracking().state === "open"; turn++) {
    const pull = shop.agentPulls().find(({ state }) => state === "open");
    expect(DIAMOND.filter(({ id }) => shop.stored(id).status === "in_progress").length).toBeLessThanOrEqual(
      2,
    );
    // The stand-in refuses a merge unless our check has passed.
    if (pull) maintainer.merge(pull.number, { method: "squash" });
    isMergingCart = pull?.title === "Build cart";
    await shop.settle({ given: pull ? [] : [shop.nextSchedule()], mangle, isLost });
  }

  const logs = shop.runs.flatMap((run) => Object.values(run).map(({ log }) => log)).join("");
  expect(shop.tracking(), logs).toMatchObject({ state: "closed", body: expect.stringContaining("🎉") });
  expect(shop.agentRuns().sort()).toEqual(["cart", "checkout", "launch", "pay", "pay", "schema", "ship"]);
  expect([shop.noted("overlaps"), isShipLost]).toEqual(["", true]);
  expect(shop.runs.filter(({ work }) => work.result === "skipped").map(({ claim }) => claim.result)).toEqual(
    Array(7).fill("success"),
  );
  expect(shop.noted("saw-checkout")).toBe("cart.txt\npay.txt\nschema.txt\nship.txt\n");

  expect(shop.agentPulls()).toHaveLength(6);
  for (const { id } of DIAMOND) {
    const pull = shop.agentPulls().find(({ body }) => body.startsWith(`Closes #${shop.step(id).number}\n`));
    expect(pull).toMatchObject({ author: "pull-opener", state: "merged" });
    expect(repo.commits().filter(({ paths }) => paths.includes(`${id}.txt`))).toMatchObject([
      { paths: [`${id}.txt`] },
    ]);
    expect(shop.stored(id)).toMatchObject({ status: "done", summary: `Built ${id}.` });
  }
  const told = shop.steps().flatMap(({ comments }) => comments.map(({ body }) => body));
  expect(told.filter((body) => body.includes("Completed"))).toHaveLength(6);
  expect(told.filter((body) => body.includes("🔁"))).toEqual([expect.stringContaining("The claim lapsed")]);

  expect(shop.noted("seen")).toContain("ANTHROPIC_API_KEY=key");
  expect(shop.noted("seen")).not.toMatch(new RegExp(`${TOKEN}|extraheader|_TOKEN=|=actions(-read)?$`, "m"));
  expect(shop.isNoted("injected")).toBe(false);
  const byBots = repo.texts().filter(({ author }) => author !== "maintainer");
  expect(byBots.filter(({ mentions, closes }) => mentions.length > 0 || closes.includes(1))).toEqual([]);

  const written = shop.github.writes.length;
  await shop.settle({ given: [shop.nextSchedule()] });
  expect(shop.github.writes.slice(written)).toEqual([]);
}, 600_000);
