import { failedAs } from "../shared/github/errors.ts";
import { Transport } from "../shared/github/transport.ts";
import { Installation, type Registration, type Token } from "./installation.ts";
import type { Repository } from "./task.ts";

const PAGE_SIZE = 100;

/** The App has been removed from an account, or suspended there. */
export class Uninstalled extends Error {}

async function* pages<Item>(read: (page: object) => Promise<Item[]>): AsyncGenerator<Item> {
  for (let page = 1; ; page++) {
    const items = await read({ page, per_page: PAGE_SIZE });
    yield* items;
    if (items.length < PAGE_SIZE) return;
  }
}

/** The App as GitHub knows it. Probot only signs for it: its own client resends writes and paces all installations as one. */
export class Account {
  readonly #registration: Registration;
  readonly #transport: Transport;
  readonly #installations = new Map<number, Installation>();

  constructor(registration: Registration, jwt: () => Promise<string>) {
    this.#registration = registration;
    this.#transport = new Transport({ apiUrl: registration.apiUrl, token: jwt });
  }

  /** The sender of the events that the App itself causes. */
  async login(): Promise<string> {
    const { slug } = await this.#transport.rest<{ slug: string }>("GET /app", {});
    return `${slug}[bot]`;
  }

  installation(id: number): Installation {
    const installation =
      this.#installations.get(id) ?? new Installation(this.#registration, () => this.#mint(id));
    this.#installations.set(id, installation);
    return installation;
  }

  async *installationIds(): AsyncGenerator<number> {
    type Listed = { id: number; suspended_at: string | null };
    const listed = pages((page) => this.#transport.rest<Listed[]>("GET /app/installations", { ...page }));
    for await (const { id, suspended_at } of listed) if (!suspended_at) yield id;
  }

  /** Those in which something can be mirrored. */
  async *repositories(installation: number): AsyncGenerator<Repository> {
    type Listed = {
      repositories: { id: number; full_name: string; archived: boolean; has_issues: boolean }[];
    };
    const transport = new Transport(this.installation(installation).connection);
    const listed = pages(
      async (page) =>
        (await transport.rest<Listed>("GET /installation/repositories", { ...page })).repositories,
    );
    for await (const { id, full_name: name, archived, has_issues } of listed)
      if (has_issues && !archived) yield { id, name, installation };
  }

  async #mint(id: number): Promise<Token> {
    try {
      const { token, expires_at } = await this.#transport.rest<{ token: string; expires_at: string }>(
        "POST /app/installations/{id}/access_tokens",
        { id },
      );
      return { token, expiresAt: Date.parse(expires_at) };
    } catch (thrown) {
      if (!failedAs(thrown, "not-found", "forbidden")) throw thrown;
      this.#installations.delete(id);
      throw new Uninstalled();
    }
  }
}
