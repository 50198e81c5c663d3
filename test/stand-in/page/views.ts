import { timestamp } from "../clock.ts";
import { readCommit } from "../git/store.ts";
import { fullName } from "../model/addresses.ts";
import { changesBetween } from "../model/commits.ts";
import { subIssuesSummary } from "../model/summaries.ts";
import type { Account, Comment, Issue, Label, Repo } from "../model/types.ts";
import { slugOf } from "../shapes/accounts.ts";
import { describeChange } from "../shapes/git.ts";
import { type Html, html } from "./html.ts";
import { prose } from "./prose.ts";

const emoji: Record<string, string> = {
  "+1": "👍",
  "-1": "👎",
  laugh: "😄",
  hooray: "🎉",
  confused: "😕",
  heart: "❤️",
  rocket: "🚀",
  eyes: "👀",
};

export function layout(repo: Repo, title: string, content: Html): Html {
  const home = `/${fullName(repo)}`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${title} · ${fullName(repo)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/_assets/markdown.css">
<link rel="stylesheet" href="/_assets/page.css">
<script defer src="/_assets/mermaid.js"></script>
<script defer src="/_assets/diagrams.js"></script>
<nav>
  <b>${fullName(repo)}</b> <a href="${home}/issues">Issues</a> <a href="${home}/pulls">Pull requests</a>
  <small>local stand-in for GitHub</small>
</nav>
<main>${content}</main>`;
}

function stateOf({ pull, state, stateReason }: Issue): { name: string; mark: string } {
  if (state === "open") return { name: "open", mark: "⊙" };
  if (pull) return pull.merge ? { name: "merged", mark: "✓" } : { name: "rejected", mark: "✕" };
  return stateReason === "completed" ? { name: "completed", mark: "✓" } : { name: "dropped", mark: "⊘" };
}

function labelChip({ name, color, description }: Label): Html {
  const [red = 0, green = 0, blue = 0] = Buffer.from(color, "hex");
  const ink = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 140 ? "#000" : "#fff";
  return html`<span class="label" style="background: #${color}; color: ${ink}" title="${description}">${name}</span> `;
}

const byline = (account: Account) =>
  html`<b>${slugOf(account.login)}</b>${account.kind === "Bot" && html` <span class="tag">bot</span>`}`;

function issueRow(issue: Issue, withLabels = true): Html {
  const { name, mark } = stateOf(issue);
  const address = `/${fullName(issue.repo)}/${issue.pull ? "pull" : "issues"}/${issue.number}`;
  return html`<li><span class="mark ${name}" title="${name}">${mark}</span>
    <a href="${address}">${issue.title}</a> <small>#${issue.number}</small> ${withLabels && issue.labels.map(labelChip)}</li>`;
}

export function issueList(issues: Issue[]): Html {
  const open = issues.filter(({ state }) => state === "open").length;
  return html`<section class="box"><header>${open} open, ${issues.length - open} closed</header>
    <ul class="rows">${issues.toReversed().map((issue) => issueRow(issue))}</ul></section>`;
}

function post(repo: Repo, shown: Issue | Comment): Html {
  const count = (content: string) =>
    shown.reactions.filter((reaction) => reaction.content === content).length;
  const reactions = Object.keys(emoji).filter(count);
  const when = timestamp(shown.createdAt).replace("T", " ").slice(0, 16);
  return html`<section class="box" id="${shown.kind.toLowerCase()}-${shown.id}">
    <header>${byline(shown.author)} <small>${when}${shown.editor && " · edited"}</small></header>
    ${prose(repo, shown.body || "*No description provided.*")}
    ${reactions.length > 0 && html`<footer>${reactions.map((name) => html`<span class="tag">${emoji[name]} ${count(name)}</span> `)}</footer>`}
  </section>`;
}

function subIssues(issue: Issue): Html | false {
  const { completed, total } = subIssuesSummary(issue);
  return (
    total > 0 &&
    html`<section class="box"><header><b>Sub-issues</b> <small>${completed} of ${total}</small></header>
      <ul class="rows">${issue.subIssues.map((child) => issueRow(child))}</ul></section>`
  );
}

function sidebar({ assignees, labels, parent, blockedBy, blocking }: Issue): Html {
  const part = (heading: string, items: Html[]) =>
    items.length > 0 && html`<h2>${heading}</h2><ul>${items}</ul>`;
  const related = (heading: string, issues: Issue[]) =>
    part(
      heading,
      issues.map((issue) => issueRow(issue, false)),
    );
  return html`<aside>
    ${part(
      "Assignees",
      assignees.map((account) => html`<li>${byline(account)}</li>`),
    )}
    ${part(
      "Labels",
      labels.map((label) => html`<li>${labelChip(label)}</li>`),
    )}
    ${related("Parent", parent ? [parent] : [])} ${related("Blocked by", blockedBy)} ${related("Blocking", blocking)}
  </aside>`;
}

export function issueThread(issue: Issue): Html {
  const { repo, pull } = issue;
  const { name, mark } = stateOf(issue);
  const wording =
    name === "open"
      ? "Open"
      : name === "merged"
        ? "Merged"
        : name === "dropped"
          ? `Closed as ${issue.stateReason?.replace("_", " ")}`
          : "Closed";
  return html`<h1>${issue.title} <small>#${issue.number}</small></h1>
    <p><span class="state ${name}">${mark} ${wording}</span> ${pull && html`<code>${pull.head}</code> into <code>${pull.base}</code>`}</p>
    <div class="thread">
      <div>${post(repo, issue)} ${subIssues(issue)} ${issue.comments.map((comment) => post(repo, comment))}</div>
      ${sidebar(issue)}
    </div>`;
}

export const fileBox = (heading: string, text: string | undefined): Html =>
  html`<section class="box"><header>${heading}</header><pre>${text}</pre></section>`;

export function commitDiff(repo: Repo, oid: string): Html {
  const { message, author, parents } = readCommit(repo.git, oid);
  const files = changesBetween(repo, parents[0], oid).map((change) =>
    fileBox(change.path, describeChange(repo, change).patch),
  );
  return html`${fileBox(`${author.name} committed ${oid.slice(0, 7)}`, message)}${files}`;
}
