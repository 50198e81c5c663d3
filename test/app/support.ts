import { randomInt } from "node:crypto";
import { onTestFinished } from "vitest";
import { jumpingClock, startApp } from "../support/app.ts";
import { PLAN, planText } from "../support/project.ts";
import { served } from "../support/served.ts";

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
  const shop = await served(files, { clock, app, limits: false, openapi: false, ...options });
  async function start(env = {}) {
    const started = await startApp(shop.github, { env });
    onTestFinished(() => started.stop("SIGKILL"));
    return started;
  }
  return { ...shop, clock, start };
}

/** The same, with an App that has caught up, and the logs cleared. */
export async function running(files = planned(), { env = {}, ...options } = {}) {
  const shop = await hosted(files, options);
  const app = await shop.start(env);
  await app.idle();
  shop.github.clearLogs();
  return { ...shop, app };
}
