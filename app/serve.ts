import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Probot, ProbotOctokit, Server } from "probot";
import { Refusal } from "../shared/commands/refusal.ts";
import { failedAs } from "../shared/github/errors.ts";
import { mount } from "./index.ts";
import { openLog } from "./log.ts";
import { monitoring } from "./monitoring.ts";
import { register } from "./register.ts";
import {
  apiUrlOf,
  type Credentials,
  parseSettings,
  readCredentials,
  readEnvironment,
  type Settings,
} from "./settings.ts";

interface Caller {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Kubernetes waits 30 seconds before it kills. */
const SHUTDOWN_MS = 25_000;

/** Probot builds a client for each delivery. We send nothing through it, so it can do without its costly parts. */
const UnusedOctokit = ProbotOctokit.defaults((options: object) => ({
  ...options,
  throttle: { enabled: false },
  retry: { enabled: false },
}));

/** Runs the App until the process is told to stop. With no App configured, it offers to register one. */
export async function serve({ cwd, env: given }: Caller): Promise<undefined> {
  const env = readEnvironment(cwd, given);
  const settings = parseSettings(env);
  const credentials = readCredentials(cwd, env, settings);
  const log = await openLog(settings);
  await checkAddress(settings);
  if (credentials) await host(credentials, settings, log);
  else await register(cwd, env, settings, log, signalled());
  // A job that outlasted the wait, or a list being read, would keep the process alive.
  process.exit(0);
}

const signalled = (): Promise<unknown> => Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);

/** Probot would log a stack trace, and only after the queue had begun to work. */
async function checkAddress({ HOST, PORT }: Settings): Promise<void> {
  const trial = createServer().listen(PORT, HOST);
  await once(trial, "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new Refusal(
      code === "EADDRINUSE"
        ? `Port ${PORT} is already in use. Stop the program that has it, or set PORT to another.`
        : `Could not listen on ${HOST}:${PORT} (${code}). Check HOST and PORT.`,
    );
  });
  await once(trial.close(), "close");
}

async function host(credentials: Credentials, settings: Settings, log: Logger): Promise<void> {
  const server = new Server({
    log,
    host: settings.HOST,
    port: settings.PORT,
    webhookPath: settings.WEBHOOK_PATH,
    webhookProxy: settings.WEBHOOK_PROXY_URL,
    enableStaticFiles: false,
    Probot: Probot.defaults({ ...credentials, baseUrl: apiUrlOf(settings), Octokit: UnusedOctokit }),
  });
  const probot = await new Promise<Probot>((resolve, reject) => server.load(resolve).catch(reject));
  const services = await mount(probot, { settings, isServed: true, log });
  const { account, queue, catchUp } = services;
  server.addHandler(monitoring(services));
  const stopping = signalled();
  try {
    await account.login().catch((thrown) => {
      if (!failedAs(thrown, "unauthorized", "not-found")) throw thrown;
      throw new Refusal(thrown.message, "Check that APP_ID and the private key are those of one App.");
    });
    await server.start();
    catchUp.start(settings.CATCH_UP_MINUTES * 60_000);
    await stopping;
    log.info("Stopping once the jobs in hand are done");
  } finally {
    const closed = server.stop().then(() => queue.close());
    await Promise.race([closed, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
  }
}
