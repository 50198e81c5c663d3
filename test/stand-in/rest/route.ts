import type { ApiCaller } from "../http/call.ts";
import type { Body } from "../http/messages.ts";
import { canRead } from "../model/access.ts";
import { checkIssuesEnabled } from "../model/issue-rules.ts";
import { found, notFound, Refusal } from "../model/refusal.ts";
import { ifReadable } from "../model/replicas.ts";
import { findRepo } from "../model/repositories.ts";
import type { Comment, Issue, Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import type { Features } from "../options.ts";
import { issueApi } from "../shapes/issues.ts";

export interface Answer {
  status: number;
  /** A Buffer is sent as it is. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Route {
  /** The OpenAPI operation id, and its method and path. */
  id: string;
  route: string;
  handle(request: RestRequest): Answer;
  feature?: keyof Features;
}

export const route = (id: string, methodAndPath: string, handle: Route["handle"]): Route => ({
  id,
  route: methodAndPath.replace(" ~", " /repos/{owner}/{repo}"),
  handle,
});

export const ok = (body: unknown): Answer => ({ status: 200, body });
export const created = (body: unknown): Answer => ({ status: 201, body });
export const noContent: Answer = { status: 204 };

/** A request, with the things that its path names. */
export class RestRequest {
  readonly caller: ApiCaller;
  readonly world: World;
  readonly url: URL;
  readonly body: Body;
  readonly wantsRaw: boolean;
  private readonly params: Record<string, string>;

  constructor(caller: ApiCaller, url: URL, params: Record<string, string>, body: Body, accept = "") {
    this.caller = caller;
    this.world = caller.world;
    this.url = url;
    this.params = params;
    this.body = body;
    this.wantsRaw = /vnd\.github(\.v3)?\.raw/.test(accept);
  }

  param(name: string): string {
    return decodeURIComponent(this.params[name] ?? "");
  }

  query(name: string): string | undefined {
    return this.url.searchParams.get(name) ?? undefined;
  }

  get repo(): Repo {
    return findRepo(this.caller, `${this.param("owner")}/${this.param("repo")}`);
  }

  get issue(): Issue {
    const { repo } = this;
    const number = Number(this.param("issue_number") || this.param("pull_number"));
    const successor = repo.departed.get(number);
    if (successor === null) throw new Refusal(410, "NOT_FOUND", "This issue was deleted");
    if (successor) {
      if (!canRead(this.caller, successor.repo)) throw notFound();
      const rest = this.url.pathname.split(`/issues/${number}`).at(-1);
      const headers = { location: `${issueApi(this.world, successor)}${rest}${this.url.search}` };
      throw new Refusal(this.caller.request.isWrite ? 307 : 301, "NOT_FOUND", "Moved Permanently", {
        headers,
      });
    }
    const issue = found(ifReadable(this.caller, repo.issues.get(number)));
    if (!issue.pull) checkIssuesEnabled(repo);
    return issue;
  }

  get comment(): Comment {
    const comment = found(this.world.byId<Comment>("IssueComment", Number(this.param("comment_id"))));
    return found(comment.issue.repo === this.repo ? ifReadable(this.caller, comment) : null);
  }

  issueById(id: number | string): Issue {
    const issue = found(this.world.byId<Issue>("Issue", Number(id)));
    return found(canRead(this.caller, issue.repo) ? ifReadable(this.caller, issue) : null);
  }

  /** One page of a list, with its `Link` header. `wrap` puts the page inside an object. */
  page<Item>(items: readonly Item[], shape: (world: World, item: Item) => unknown, wrap?: string): Answer {
    const size = Math.min(100, Number(this.query("per_page")) || 30);
    const current = Math.max(1, Number(this.query("page")) || 1);
    const last = Math.ceil(items.length / size);
    const neighbours = {
      ...(current > 1 && { prev: current - 1, first: 1 }),
      ...(current < last && { next: current + 1, last }),
    };
    const links = Object.entries(neighbours).map(([relation, page]) => {
      const url = new URL(this.url);
      url.searchParams.set("page", String(page));
      return `<${url}>; rel="${relation}"`;
    });
    const page = items.slice((current - 1) * size, current * size).map((item) => shape(this.world, item));
    const body = wrap ? { total_count: items.length, [wrap]: page } : page;
    return { status: 200, body, headers: links.length > 0 ? { link: links.join(", ") } : {} };
  }
}
