import type { Delivery, Payload } from "../shared/github/events.ts";
import { isOurBranch } from "../shared/pending/branch-name.ts";
import { entriesIn } from "../shared/pending/entry.ts";
import { requestOfCommit } from "../shared/render/commit-message.ts";
import { ADOPTED, OPEN_LABELS } from "../shared/render/labels.ts";
import { parseBody } from "../shared/render/marker.ts";

/**
 * Whether an event that the App's account caused only echoes a write that a run has seen to. The other apps
 * of a Probot, and the agents' workflow, act under that account too. A wrong "no" costs one needless look.
 */
export function isEcho({ name, payload }: Delivery): boolean {
  if (name === "issues") return isMirroredState(payload);
  if (name === "push") {
    const { ref, commits } = payload;
    const areCommands = commits.length > 0 && commits.every(({ message }) => isCommand(message));
    return areCommands || isOurBranch(ref.replace("refs/heads/", ""));
  }
  if (name !== "pull_request") return false;
  const { action, pull_request: pull } = payload;
  // New commits are told by their push too.
  return action === "synchronize" || (isOurBranch(pull.head.ref) && !pull.merged);
}

/** A merge can bring a command's trailers along, but then with its entry or the pull request's number. */
const isCommand = (message: string): boolean =>
  requestOfCommit(message) !== undefined && entriesIn(message).length === 0 && !/^.*\(#\d+\)\n/.test(message);

/** A run writes an issue's marker with its state. An adopted one's is in a comment, but its labels change first. */
function isMirroredState({ action, issue: { body, labels } }: Payload<"issues">): boolean {
  if (action !== "closed" && action !== "reopened") return false;
  const has = ({ name }: { name: string }): boolean => labels?.some((label) => label?.name === name) ?? false;
  if (has(ADOPTED)) return OPEN_LABELS.some(has) === (action === "reopened");
  const { marker } = parseBody(body ?? "");
  return marker !== undefined && Boolean(marker.closed) === (action === "closed");
}
