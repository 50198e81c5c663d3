import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Probot, ProbotOctokit, Server } from "probot";
import { Refusal } from "../shared/commands/refusal.ts";
import { failedAs } from "../shared/github/errors.ts";
import { Account } from "./account.ts";
import { CatchUp } from "./catch-up.ts";
import { openLog } from "./log.ts";
import { createMetrics } from "./metrics.ts";
import { monitoring } from "./monitoring.ts";
import { MemoryQueue } from "./queue/memory.ts";
import { register } from "./register.ts";
import {
  apiUrlOf,
  type Credentials,
  parseSettings,
  readCredentials,
  readEnvironment,
  type Settings,
} from "./settings.ts";
import { takeTurn } from "./turn.ts";
import { receiveWebhooks } from "./webhooks.ts";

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
  if (credentials) await host(credentials, settings, log);
  else await register(cwd, env, settings, log, signalled());
  // A job that outlasted the wait, or a list being read, would keep the process alive.
  process.exit(0);
}

const signalled = (): Promise<unknown> => Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);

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
  const signer = await probot.auth();
  const account = new Account(
    { appId: credentials.appId, apiUrl: apiUrlOf(settings) },
    async () => ((await signer.auth({ type: "app" })) as { token: string }).token,
  );
  const login = await account.login().catch((thrown) => {
    if (!failedAs(thrown, "unauthorized", "not-found")) throw thrown;
    throw new Refusal(thrown.message, "Check that APP_ID and the private key are those of one App.");
  });

  const queue = settings.REDIS_URL
    ? await (await import("./queue/redis.ts")).RedisQueue.open(settings.REDIS_URL, credentials.appId, log)
    : new MemoryQueue();
  const services = { account, queue, log, metrics: createMetrics(queue) };
  const catchUp = new CatchUp(services);
  receiveWebhooks(probot, services, catchUp, login);
  server.addHandler(monitoring(services, catchUp));
  const stopping = signalled();
  try {
    await server.start();
    queue.work((tasks) => takeTurn(services, tasks), settings.CONCURRENCY);
    catchUp.start(settings.CATCH_UP_MINUTES * 60_000);
    await stopping;
    log.info("Stopping once the jobs in hand are done");
  } finally {
    const closed = server.stop().then(() => queue.close());
    await Promise.race([closed, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
  }
}
