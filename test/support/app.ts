import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** Polls until `check` gives something, and returns that. */
export async function until(check, what = String(check), timeoutMs = 45_000) {
  for (const giveUpAt = Date.now() + timeoutMs; Date.now() < giveUpAt; await sleep(25)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Real time, which a test can move on rather than wait for a lease to run out. */
export function jumpingClock() {
  let aheadMs = 0;
  return { now: () => Date.now() + aheadMs, sleep: (ms) => sleep(ms), jump: (ms) => void (aheadMs += ms) };
}

/** Gives the stand-in's App a key and a secret, once, and returns the variables that `serve` needs. */
export function register(standIn) {
  if (!standIn.app.privateKey) {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    standIn.app.privateKey = privateKey.export({ type: "pkcs1", format: "pem" });
    standIn.webhooks.secret = randomUUID();
  }
  const { app, webhooks } = standIn;
  return {
    ...standIn.env,
    APP_ID: String(app.id),
    PRIVATE_KEY: app.privateKey,
    WEBHOOK_SECRET: webhooks.secret,
  };
}

/**
 * Runs the real `stepsync serve` on loopback, and points a listening stand-in's webhooks at it.
 * Events from before are never delivered, as on GitHub. Call it again for another replica.
 */
export async function startApp(
  standIn,
  { cli = join(process.env.STEPSYNC_TEST_BUILD ?? ".", "dist/stepsync.cjs"), env = {} } = {},
) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const webhookUrl = `${url}/api/github/webhooks`;
  const cwd = mkdtempSync(join(tmpdir(), "stepsync-app-"));
  const child = spawn(process.execPath, [resolve(cli), "serve"], {
    cwd,
    env: { ...register(standIn), HOST: "127.0.0.1", PORT: String(port), LOG_FORMAT: "json", ...env },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);
  const exited = once(child, "close").finally(() => {
    process.off("exit", kill);
    rmSync(cwd, { recursive: true, force: true });
  });

  async function load() {
    if (child.exitCode !== null) throw new Error(`The App exited with ${child.exitCode}.\n${output}`);
    return fetch(`${url}/healthz`).then(
      (response) => response.json(),
      () => undefined,
    );
  }
  /** Gives the exit code. */
  async function stop(signal: NodeJS.Signals = "SIGTERM") {
    if (standIn.webhooks.url === webhookUrl) standIn.webhooks.url = undefined;
    child.kill(signal);
    return (await exited)[0];
  }
  await until(load, "the App to listen").catch(async (thrown) => {
    await stop("SIGKILL");
    throw thrown;
  });
  if (!standIn.webhooks.url) standIn.webhooks.take();
  standIn.webhooks.url = webhookUrl;

  return {
    url,
    webhookUrl,
    pid: child.pid,
    load,
    stop,
    output: () => output,
    /** The log's line for each job that has run. */
    runs: () =>
      output
        .split("\n")
        .slice(0, -1)
        .filter((line) => line.includes('"Ran a job"'))
        .map((line) => JSON.parse(line)),
    /** Resolves when every event has been delivered and no work is left, delayed work included. */
    idle: (timeoutMs?: number) =>
      until(
        async () => {
          const events = standIn.webhooks.events.length;
          await standIn.webhooks.settled();
          const counts = await load();
          return (
            counts && Object.values(counts).every((n) => n === 0) && standIn.webhooks.events.length === events
          );
        },
        "the App to be idle",
        timeoutMs,
      ),
  };
}
