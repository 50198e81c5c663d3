import type { Context } from "probot";
import type { Delivery, EVENTS } from "../shared/github/events.ts";
import { jobFor } from "../shared/mirror/job.ts";
import { isEcho } from "./own-events.ts";
import type { Services } from "./services.ts";
import { eventTask, type Repository } from "./task.ts";

/** These give the App repositories that may have plans already. */
export const INSTALLATION_EVENTS = [
  "installation.created",
  "installation.unsuspend",
  "installation.new_permissions_accepted",
  "installation_repositories.added",
] as const;

type Opening = Context<(typeof INSTALLATION_EVENTS)[number]>;
type Event = Pick<Context<(typeof EVENTS)[number]> | Opening, "name" | "payload">;

/** Turns a delivery into tasks. Probot answers when they are stored, and with 500 if they are not. */
export async function receive(services: Services, event: Event): Promise<void> {
  const outcome = await enqueue(services, event).catch((thrown) => {
    services.metrics.webhooks.inc({ outcome: "failed" });
    throw thrown;
  });
  services.metrics.webhooks.inc({ outcome });
}

async function enqueue(
  { account, queue, catchUp }: Services,
  event: Event,
): Promise<"queued" | "ignored" | "own"> {
  const { name, payload } = event;
  const { sender, repository } = payload;
  // If the App's name cannot be learned, its own event costs one needless look.
  const isOwn = sender?.type === "Bot" && sender.login === (await account.login().catch(() => ""));
  if (isOwn && isEcho(event as Delivery)) return "own";
  // A Probot with a fixed token needs no installation.
  const installation = payload.installation?.id ?? (account.appId ? undefined : 0);
  if (installation === undefined) return "ignored";
  const locate = ({ id, full_name }: { id: number; full_name: string }): Repository => ({
    id,
    name: full_name,
    installation,
  });

  if (name.startsWith("installation")) {
    const opening = payload as Opening["payload"];
    const named = "repositories_added" in opening ? opening.repositories_added : opening.repositories;
    if (named?.length) await catchUp.repositories(named.map(locate));
    else void catchUp.installation(installation);
    return "queued";
  }
  const job = repository && jobFor(name, payload);
  if (!job) return isOwn ? "own" : "ignored";
  await queue.add(eventTask(locate(repository), job, Date.now()));
  return "queued";
}
