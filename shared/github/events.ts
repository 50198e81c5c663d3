import type { Context } from "probot";

/** The webhooks that can call for a job. A workflow gets the same payloads. */
export const EVENTS = [
  "push",
  "pull_request",
  "issues",
  "issue_comment",
  "merge_group",
  "check_run",
  "check_suite",
] as const;

type EventName = (typeof EVENTS)[number];

export type Payload<Name extends EventName> = Context<Name>["payload"];

/** An event, whose name tells the type of its payload. */
export type Delivery = { [Name in EventName]: { name: Name; payload: Payload<Name> } }[EventName];
