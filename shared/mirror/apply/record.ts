import type { Made, Write } from "../../github/writes.ts";
import { type Marker, parseBody } from "../../render/marker.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { OurIssue } from "../observe/find-issues.ts";

/** Adds an issue that was just made to what is known, so that later diffs need no second look. */
export function recordCreation(
  mirror: Mirror,
  write: Write & { kind: "create" },
  marker: Marker,
  { id, number }: Made,
): OurIssue {
  const { title, body, labels, parent } = write;
  const issue: OurIssue = {
    ...{ id, number, title, body, labels, parent, marker, parts: parseBody(body) },
    ...{
      repositoryId: "",
      closure: undefined,
      locked: false,
      createdAt: 0,
      blockedBy: [],
      pulls: [],
      children: [],
    },
    author: { login: mirror.viewer, isBot: false, id: undefined },
  };
  mirror.issues.set(number, issue);
  mirror.issues.get(parent?.number ?? 0)?.children.push({ id, number });
  return issue;
}

/** Brings what is known of an issue up to date with a write that has landed. */
export function recordWrite({ issues }: Mirror, write: Write): void {
  if (write.kind === "delete-label") {
    for (const issue of issues.values())
      issue.labels = issue.labels.filter(({ id }) => id !== write.label.id);
  }
  const issue = "issue" in write && issues.get(write.issue.number);
  if (!issue) return;
  switch (write.kind) {
    case "update":
      issue.title = write.title ?? issue.title;
      issue.body = write.body ?? issue.body;
      issue.parts = parseBody(issue.body);
      issue.marker = issue.parts.marker ?? issue.marker;
      if (write.state) issue.closure = write.state === "open" ? undefined : write.state;
      break;
    case "close":
      issue.closure = write.closure;
      break;
    case "label":
      issue.labels = [...issue.labels, ...write.labels];
      break;
    case "unlabel":
      issue.labels = issue.labels.filter((label) => !write.labels.some(({ id }) => id === label.id));
      break;
    case "link":
      issue.blockedBy = [...issue.blockedBy, write.blocker];
      break;
    case "unlink":
      issue.blockedBy = issue.blockedBy.filter(({ id }) => id !== write.blocker.id);
      break;
    case "attach":
    case "detach": {
      const former = issues.get(issue.parent?.number ?? 0);
      if (former) former.children = former.children.filter(({ id }) => id !== issue.id);
      issue.parent = write.kind === "attach" ? write.parent : undefined;
      issues.get(issue.parent?.number ?? 0)?.children.push({ id: issue.id, number: issue.number });
    }
  }
}
