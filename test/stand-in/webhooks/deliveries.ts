import { createHmac } from "node:crypto";
import type { Faults } from "../faults.ts";

export interface WebhookEvent {
  /** The `X-GitHub-Delivery` header. It stays the same on redelivery. */
  id: string;
  name: string;
  action?: string;
  repo: string;
  sender: string;
  /** Whether the App is installed there, and so is sent this event. */
  reachesApp: boolean;
  /** False for installation events and, but for dispatches, for what a workflow's own token did. */
  startsWorkflow: boolean;
  /** True where a workflow's token opened or updated a pull request: its runs start once a person approves. */
  awaitsApproval: boolean;
  /** The body that the App gets. */
  readonly payload: Record<string, unknown>;
  /** What a workflow finds at GITHUB_EVENT_PATH. */
  readonly workflowPayload: Record<string, unknown>;
}

export interface Delivery {
  event: WebhookEvent;
  /** 0 if no answer came. */
  status: number;
}

const TIMEOUT_MS = 10_000;

export class Webhooks {
  /** While this is set, events are delivered as they happen. */
  url: string | undefined;
  secret: string;
  readonly events: WebhookEvent[] = [];
  readonly deliveries: Delivery[] = [];
  private waiting: WebhookEvent[] = [];
  private sending: Promise<unknown> = Promise.resolve();
  private readonly faults: Faults;

  constructor(faults: Faults, { url, secret = "stand-in-secret" }: { url?: string; secret?: string }) {
    this.faults = faults;
    this.url = url;
    this.secret = secret;
  }

  record(event: WebhookEvent): void {
    this.events.push(event);
    this.waiting.push(event);
    if (this.url) this.sending = this.sending.then(() => (this.url ? this.flush() : undefined));
  }

  /** The newest event of this name, such as `push` or `issues.closed`. */
  last(name: string): WebhookEvent {
    const event = this.events.findLast((e) => e.name === name || `${e.name}.${e.action}` === name);
    if (!event) throw new Error(`There has been no ${name} event.`);
    return event;
  }

  /** Hands over the events that wait, after faults have dropped, doubled and reordered them. */
  take(): WebhookEvent[] {
    const taken: WebhookEvent[] = [];
    for (const event of this.waiting.splice(0)) {
      if (this.faults.strike("webhook-dropped")) continue;
      const jumps = taken.length > 0 && this.faults.strike("webhook-reordered");
      taken.splice(jumps ? this.faults.below(taken.length) : taken.length, 0, event);
      if (this.faults.strike("webhook-doubled")) taken.push(event);
    }
    return taken;
  }

  drop(event: WebhookEvent): void {
    this.waiting = this.waiting.filter((other) => other !== event);
  }

  /** Delivers the App's waiting events, one after another. */
  async flush(url = this.url): Promise<void> {
    for (const event of this.take()) if (event.reachesApp) await this.deliver(event, url);
  }

  /** Resolves once every event that is delivered as it happens has been answered. */
  async settled(): Promise<void> {
    for (let awaited: unknown; awaited !== this.sending; ) {
      awaited = this.sending;
      await awaited;
    }
  }

  /** The headers and body of a delivery. */
  sign(event: WebhookEvent): { headers: Record<string, string>; body: string } {
    const body = JSON.stringify(event.payload);
    const headers = {
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/stand-in",
      "x-github-event": event.name,
      "x-github-delivery": event.id,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
    return { headers, body };
  }

  /** Delivers or redelivers one event, and gives the status of the answer. Nothing is resent unasked. */
  async deliver(event: WebhookEvent, url = this.url): Promise<number> {
    if (!url) throw new Error("There is no webhook URL to deliver to.");
    this.drop(event);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const status = await fetch(url, { method: "POST", ...this.sign(event), signal, redirect: "manual" })
      .then(async (response) => (await response.arrayBuffer()) && response.status)
      .catch(() => 0);
    this.deliveries.push({ event, status });
    return status;
  }
}
