import type { ApplicationFunctionOptions, Probot } from "probot";
import { EVENTS } from "../shared/github/events.ts";
import { type Hosting, openServices, type Services } from "./services.ts";
import { parseWorkSettings } from "./settings.ts";
import { serveRepository } from "./turn.ts";
import { INSTALLATION_EVENTS, receive } from "./webhooks.ts";

/** stepsync as a Probot app. Load it beside any others: it serves no page, and leaves their client as it is. */
export default async function stepsync(app: Probot, options?: ApplicationFunctionOptions): Promise<void> {
  const settings = parseWorkSettings(process.env);
  const isServed = hasServer(options);
  const { catchUp } = await mount(app, { settings, isServed });
  if (isServed) catchUp.start(settings.CATCH_UP_MINUTES * 60_000);
}

/** Queues a job for each event, and works through the queue. An event that comes while it starts waits for that. */
export async function mount(app: Probot, hosting: Hosting): Promise<Services> {
  const opening = openServices(app, hosting);
  app.on([...EVENTS, ...INSTALLATION_EVENTS], async (context) => receive(await opening, context));
  const services = await opening;
  services.queue.work((tasks) => serveRepository(services, tasks), hosting.settings.CONCURRENCY);
  return services;
}

/** With no server, as in a test or under `probot receive`, Probot refuses to add a handler of requests. */
function hasServer(options: ApplicationFunctionOptions | undefined): boolean {
  try {
    options?.addHandler(() => false);
    return options !== undefined;
  } catch {
    return false;
  }
}
