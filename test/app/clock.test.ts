import { describe, expect, test } from "vitest";
import { Installation } from "../../app/installation.ts";
import { eventTask } from "../../app/task.ts";
import { CATCH_UP } from "../../shared/mirror/job.ts";
import { hosted } from "./support.ts";

const MINUTE_MS = 60_000;

describe.each([20, -20])("when GitHub's clock is %i minutes ahead of the server's", (minutes) => {
  test("the App starts, finds its repositories and answers a command", async () => {
    const { clock, start, maintainer, step } = await hosted();
    clock.jump(minutes * MINUTE_MS);
    const app = await start();
    await app.idle();

    maintainer.comment(step("cart").number, "/project complete");
    await app.idle();

    expect(step("cart").state).toBe("closed");
  });

  test("an installation is held for as long as its limit lasts", async () => {
    const now = Date.now() + minutes * MINUTE_MS;
    const headers = {
      date: new Date(now).toUTCString(),
      "x-ratelimit-remaining": "0",
      "x-ratelimit-reset": String(Math.floor((now + 10 * MINUTE_MS) / 1000)),
    };
    const fetch = async () => Response.json({ message: "API rate limit exceeded" }, { status: 403, headers });
    const installation = new Installation(1, { token: "token", apiUrl: "http://127.0.0.1:9", fetch });

    await expect(installation.client("acme/shop").read("id")).rejects.toMatchObject({ kind: "limit" });

    const task = eventTask({ id: 1, name: "acme/shop", installation: 1 }, CATCH_UP, Date.now());
    expect((installation.delayFor(task, Date.now()) - Date.now()) / MINUTE_MS).toBeCloseTo(10, 0);
  });
});
