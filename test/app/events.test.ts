import { expect, test } from "vitest";
import { planned, served } from "./support.ts";

test("a pushed plan becomes issues, and a redelivery writes nothing", async () => {
  const { github, app, maintainer, steps, repo } = await served({ "README.md": "Shop\n" }, { openapi: true });
  maintainer.push(planned());
  await app.idle();
  expect(steps().map(({ title }) => title)).toEqual(["Build cart", "Build pay"]);
  expect(repo.checkRuns()).toMatchObject([{ name: "stepsync", conclusion: "success" }]);

  github.clearLogs();
  expect(await github.webhooks.deliver(github.webhooks.last("push"))).toBe(200);
  await app.idle();
  expect(github.writes).toEqual([]);
  expect(github.requests.length).toBeLessThanOrEqual(2);
});
