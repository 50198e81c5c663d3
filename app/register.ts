import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Logger } from "pino";
import { run } from "probot";
import { parse, stringify } from "yaml";
import type { Settings } from "./settings.ts";

const KEPT = ["APP_ID", "WEBHOOK_SECRET", "PRIVATE_KEY"];

/**
 * Runs Probot's pages for registering an App until `stopping`. Probot reads the manifest from the
 * working folder, and would give GitHub an address at which it takes no webhooks, so it is run in a
 * folder of its own with our manifest completed.
 */
export async function register(
  cwd: string,
  env: NodeJS.ProcessEnv,
  { HOST, PORT, WEBHOOK_PATH, WEBHOOK_URL, WEBHOOK_PROXY_URL }: Settings,
  log: Logger,
  stopping: Promise<unknown>,
): Promise<void> {
  const page = `http://${HOST}:${PORT}`;
  const hook = WEBHOOK_PROXY_URL ?? WEBHOOK_URL ?? `${page}${WEBHOOK_PATH}`;
  const folder = mkdtempSync(join(tmpdir(), "stepsync-register-"));
  const manifest = parse(readFileSync(join(__dirname, "../app.yml"), "utf8"));
  const addresses = { url: new URL(hook).origin, hook_attributes: { url: hook } };
  writeFileSync(join(folder, "app.yml"), stringify({ ...manifest, ...addresses }));
  copyFileSync(join(__dirname, "../package.json"), join(folder, "package.json"));
  process.chdir(folder);
  Object.assign(process.env, env, { NO_SMEE_SETUP: "true" });

  try {
    const server = await run(() => {}, {
      env: { HOST, PORT: String(PORT), WEBHOOK_SECRET: randomUUID() },
      log: log.child({}, { level: "warn" }),
      updateEnv(values) {
        save(join(cwd, ".env"), values);
        log.info("The App's id, key and secret are in .env. Stop this server and start it again.");
        return values;
      },
    });
    log.info(`No App is configured. Open ${page} to register one.`);
    if (!WEBHOOK_URL && !WEBHOOK_PROXY_URL)
      log.warn("GitHub must be able to reach this server: first set WEBHOOK_URL or WEBHOOK_PROXY_URL.");
    await stopping;
    await server.stop();
  } finally {
    process.chdir(cwd);
    rmSync(folder, { recursive: true });
  }
}

/** Adds to the file, so its comments stay, and lets only its owner read it. */
function save(file: string, values: Record<string, string | undefined>): void {
  const lines = KEPT.map((name) => {
    // Probot has put the key in quotes already.
    const value = name === "PRIVATE_KEY" ? values[name]?.slice(1, -1) : String(values[name]);
    const quote = ["'", "`"].find((mark) => !value?.includes(mark)) ?? '"';
    return `${name}=${quote}${value}${quote}\n`;
  });
  appendFileSync(file, "");
  chmodSync(file, 0o600);
  appendFileSync(file, `\n${lines.join("")}`);
}
