import { randomInt } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { startStandIn } from "../stand-in/index.ts";
import { jumpingClock, startApp } from "../support/app.ts";
import { mirrorOf } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

export const REDIS_URL = process.env.STEPSYNC_TEST_REDIS_URL;
export const QUEUES = [
  { where: "the process", env: {} },
  ...(REDIS_URL ? [{ where: "Redis", env: { REDIS_URL } }] : []),
];

export const STEPS = [{ id: "cart" }, { id: "pay", deps: ["cart"], outputs: ["pay.ts"] }];
export const planned = (steps = STEPS) => ({ [PLAN]: planText(steps) });

/** A listening stand-in, and a way to start Apps on it that end with the test. */
export async function hosted(files = planned(), options = {}) {
  // Keys in Redis begin with the App's id, so this keeps tests apart.
  const app = { id: randomInt(2 ** 30, 2 ** 31) };
  const clock = jumpingClock();
  const github = await startStandIn({ clock, limits: false, openapi: false, files, app, ...options });
  const apps = [];
  onTestFinished(async () => {
    await Promise.all(apps.map((app) => app.stop("SIGKILL")));
    await github.close();
    expect(github.complaints).toEqual([]);
    expect(github.brokenLimits).toEqual([]);
  });
  return {
    ...mirrorOf(github.repo),
    github,
    clock,
    repo: github.repo,
    maintainer: github.repo.as("write-maintainer"),
    async start(env = {}) {
      const app = await startApp(github, { env });
      apps.push(app);
      return app;
    },
  };
}

/** The same, with an App that has caught up, and the logs cleared. */
export async function served(files = planned(), { env = {}, ...options } = {}) {
  const shop = await hosted(files, options);
  const app = await shop.start(env);
  await app.idle();
  shop.github.clearLogs();
  return { ...shop, app };
}
