import { readFileSync } from "node:fs";
import { readBlob } from "../git/store.ts";
import { findEntry } from "../git/trees.ts";
import type { Reply } from "../http/messages.ts";
import { findCommit, treeOf } from "../model/commits.ts";
import { noticeOutsidePushes } from "../model/refs.ts";
import type { Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { type Html, html } from "./html.ts";
import { commitDiff, fileBox, issueList, issueThread, layout } from "./views.ts";

const assets = new Map([
  ["/_assets/page.css", "./page.css"],
  ["/_assets/diagrams.js", "./diagrams.js"],
  ["/_assets/markdown.css", "../../../node_modules/github-markdown-css/github-markdown-light.css"],
  ["/_assets/mermaid.js", "../../../node_modules/mermaid/dist/mermaid.min.js"],
]);

/** Nothing in an issue, not even an image, makes the browser leave this server. */
const POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:";

const send = (status: number, type: string, body: string | Buffer): Reply => ({
  status,
  headers: { "content-type": `${type}; charset=utf-8`, "content-security-policy": POLICY },
  body,
});

/** What a browser gets at this path, or undefined if the path is the API's. Pages ask for no token. */
export function pageAt(world: World, path: string): Reply | undefined {
  const asset = assets.get(path);
  if (asset) {
    const type = asset.endsWith(".css") ? "text/css" : "text/javascript";
    return send(200, type, readFileSync(new URL(asset, import.meta.url)));
  }
  const [, owner, name, section = "issues", ...rest] = path.split("/");
  const repo = path === "/" ? world.repos[0] : world.repoNames.get(`${owner}/${name}`.toLowerCase());
  if (!repo) return undefined;
  noticeOutsidePushes(world, repo);
  const page = content(repo, section, rest.map(decodeURIComponent));
  const [title, body] = page ?? ["Not found", html`<h1>The stand-in has no such page</h1>`];
  return send(page ? 200 : 404, "text/html", layout(repo, title, body).text);
}

function content(repo: Repo, section: string, [first, ...rest]: string[]): [title: string, Html] | undefined {
  if (!first) {
    const issues = [...repo.issues.values()].filter(({ pull }) => Boolean(pull) === (section === "pulls"));
    return /^(issues|pulls|)$/.test(section)
      ? [section === "pulls" ? "Pull requests" : "Issues", issueList(issues)]
      : undefined;
  }
  if (section === "issues" || section === "pull") {
    const issue = repo.issues.get(Number(first));
    return issue && [issue.title, issueThread(issue)];
  }
  const commit = findCommit(repo, first);
  if (commit && section === "commit") return [first, commitDiff(repo, commit)];
  const tree = section === "blob" && treeOf(repo, commit);
  const entry = tree ? findEntry(repo.git, tree, rest.join("/")) : undefined;
  return entry && [entry.path, fileBox(entry.path, readBlob(repo.git, entry.oid).toString())];
}
