import type { Octokit } from "@octokit/rest";
import type { ProbotOctokit } from "probot";
import { failedAs } from "../shared/github/errors.ts";
import { type Connection, Transport } from "../shared/github/transport.ts";
import { Installation } from "./installation.ts";
import type { Repository } from "./task.ts";

/** A Probot that was given a `githubToken` answers every request for credentials with that, and has no App's id. */
interface Credential {
  token: string;
  appId?: number;
}

/** The App has been removed from an account, or suspended there. */
export class Uninstalled extends Error {}

/**
 * The App as GitHub knows it. Probot supplies the address and the tokens, but our requests do not go
 * through its client, which resends writes and paces all installations as one.
 */
export class Account {
  readonly appId: number | undefined;
  readonly #server: Pick<Connection, "apiUrl" | "fetch">;
  readonly #asApp: Octokit;
  readonly #tokens: ProbotOctokit;
  readonly #installations = new Map<number, Installation>();
  #login: string | undefined;

  static async of(probot: ProbotOctokit): Promise<Account> {
    return new Account(probot, ((await probot.auth({ type: "app" })) as Credential).appId);
  }

  private constructor(probot: ProbotOctokit, appId: number | undefined) {
    const { baseUrl, request } = probot.request.endpoint.DEFAULTS;
    this.appId = appId;
    this.#server = { apiUrl: baseUrl, fetch: request?.fetch };
    // Probot's hook signs a request as the App, and signs it anew if GitHub's answer shows that our clock is wrong.
    const { hook } = probot.auth as { hook?: unknown };
    this.#asApp = new Transport({ ...this.#server, token: { hook } }).octokit;
    // This shares Probot's cache of tokens. Asked directly, Probot's own would ignore `baseUrl` and go to github.com.
    this.#tokens = new (probot.constructor as typeof ProbotOctokit)({
      auth: { request: this.#asApp.request },
    });
  }

  /** The sender of the events that the App itself causes. */
  async login(): Promise<string> {
    this.#login ??= `${(await this.#asApp.rest.apps.getAuthenticated()).data?.slug}[bot]`;
    return this.#login;
  }

  installation(id: number): Installation {
    const token = (refresh: boolean): Promise<string> => this.#token(id, refresh);
    const installation =
      this.#installations.get(id) ?? new Installation(this.appId, { ...this.#server, token });
    this.#installations.set(id, installation);
    return installation;
  }

  async *installationIds(): AsyncGenerator<number> {
    const { paginate, rest } = this.#asApp;
    for await (const { data } of paginate.iterator(rest.apps.listInstallations, { per_page: 100 }))
      for (const { id, suspended_at } of data) if (!suspended_at) yield id;
  }

  /** Those in which something can be mirrored. */
  async *repositories(installation: number): AsyncGenerator<Repository> {
    const { paginate, rest } = new Transport(this.installation(installation).connection).octokit;
    const pages = paginate.iterator(rest.apps.listReposAccessibleToInstallation, { per_page: 100 });
    for await (const { data } of pages)
      for (const { id, full_name: name, archived, has_issues } of data)
        if (has_issues && !archived) yield { id, name, installation };
  }

  async #token(installationId: number, refresh: boolean): Promise<string> {
    try {
      return ((await this.#tokens.auth({ type: "installation", installationId, refresh })) as Credential)
        .token;
    } catch (thrown) {
      if (!failedAs(thrown, "not-found", "forbidden")) throw thrown;
      this.#installations.delete(installationId);
      throw new Uninstalled();
    }
  }
}
