import { markerOf } from "../support/marker.ts";
import { countTokens } from "./plan.ts";

const HOSTS = ["stepsync[bot]", "github-actions[bot]", "developer"];

export const byHost = ({ author }) => HOSTS.includes(author);

/** The issues that a host made, and those that have a host's section in a comment, each with its marker. */
export const mirrored = (repo) =>
  repo.issues().flatMap((issue) => {
    const section = issue.comments.find((comment) => byHost(comment) && markerOf(comment.body)?.kind);
    const body = byHost(issue) ? issue.body : section?.body;
    return body ? { ...issue, body, marker: markerOf(body) } : [];
  });

/** Sees every write as it lands, so that it knows what the end state no longer shows. */
export class Witness {
  violations = [];
  /** By number: each issue, as last seen. */
  issues = new Map();
  /** By token: the hosts' commits that wrote it into the plan. */
  effects = new Map();
  /** A plan that is renamed is known by its steps' names, so once some are gone it may count as a new one. */
  namesLost = false;
  issueDeleted = false;
  /** What people will do between a run's look and its next edit of an issue. */
  beforeEdit = [];

  constructor(repo) {
    this.repo = repo;
  }

  report(violation) {
    this.violations.push(violation);
  }

  async watch(init, send) {
    if (!String(init.body).startsWith('{"query":"mutation')) return send();
    if (init.body.includes("updateIssue(")) for (const act of this.beforeEdit.splice(0)) act();
    const head = this.repo.head();
    try {
      return await send();
    } finally {
      if (this.repo.head() !== head) this.noteCommit(head, this.repo.head());
      for (const issue of this.repo.issues()) this.#noteIssue(issue);
    }
  }

  noteCommit(parent, commit) {
    const [before, after] = [countTokens(this.repo, parent), countTokens(this.repo, commit)];
    for (const token of before.keys())
      if (!after.has(token)) this.report(`Lost update: a command's commit dropped ${token}.`);
    for (const [token, count] of after) {
      if (count > (before.get(token) ?? 0))
        this.effects.set(token, [...(this.effects.get(token) ?? []), commit]);
    }
  }

  #noteIssue({ number, title, body, labels, author }) {
    const known = this.issues.get(number);
    const blocked = labels.includes("project:blocked");
    const issue = {
      number,
      title,
      marker: byHost({ author }) ? (markerOf(body) ?? known.marker) : undefined,
      blocked,
      wasRetired: known?.wasRetired || !!markerOf(body)?.retired,
      timesBlocked: (known?.timesBlocked ?? 0) + Number(blocked && !known?.blocked),
    };
    // The engine closes twins, so they have to be caught as they are made.
    const original = !known && [...this.issues.values()].find((other) => this.#areTwins(other, issue));
    if (original) this.report(`Twin: #${number} "${title}" was made although there was #${original.number}.`);
    this.issues.set(number, issue);
  }

  #areTwins(old, made) {
    const [a, b] = [old.marker, made.marker];
    // An issue that gave way to an adopted one stays its duplicate.
    if (!a || !b || a.kind !== b.kind || a.retired === "twin") return false;
    if (a.kind !== "step") return a.plan === b.plan && a.id === b.id;
    if (a.plan !== b.plan && this.namesLost) return false;
    const [sameId, sameName] = [a.id === b.id, old.title === made.title];
    return a.retired ? sameId && sameName : sameId || sameName;
  }
}
