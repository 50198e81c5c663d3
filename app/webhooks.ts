import type { Probot } from "probot";
import { jobFor, type Payload } from "../shared/mirror/job.ts";
import type { CatchUp } from "./catch-up.ts";
import type { Services } from "./services.ts";
import { eventTask, type Repository } from "./task.ts";

interface Named {
  id: number;
  full_name: string;
}

interface AppPayload extends Payload {
  repository?: Payload["repository"] & Named;
  installation?: { id: number };
  sender?: { login: string };
  repositories?: Named[];
  repositories_added?: Named[];
}

const OPENINGS = ["created", "added", "unsuspend", "new_permissions_accepted"];

/** Turns deliveries into tasks, with no request. Probot answers when the task is stored, and with 500 if it is not. */
export function receiveWebhooks(
  probot: Probot,
  { queue, metrics }: Services,
  catchUp: CatchUp,
  login: string,
): void {
  async function receive(event: string, payload: AppPayload): Promise<"queued" | "ignored" | "own"> {
    const { action = "", repository, sender, installation } = payload;
    if (sender?.login === login) return "own";
    if (!installation) return "ignored";
    const locate = ({ id, full_name: name }: Named): Repository => ({
      id,
      name,
      installation: installation.id,
    });

    if (event.startsWith("installation") && OPENINGS.includes(action)) {
      const named = payload.repositories_added ?? payload.repositories ?? [];
      if (named.length > 0) await catchUp.repositories(named.map(locate));
      else void catchUp.installation(installation.id);
      return "queued";
    }
    const job = jobFor(event, payload);
    if (!job || !repository) return "ignored";
    await queue.add(eventTask(locate(repository), job, Date.now()));
    return "queued";
  }

  probot.onAny(async ({ name, payload }) => {
    const outcome = await receive(name, payload as AppPayload).catch((thrown) => {
      metrics.webhooks.inc({ outcome: "failed" });
      throw thrown;
    });
    metrics.webhooks.inc({ outcome });
  });
}
