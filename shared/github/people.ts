import type { GitHub } from "./client.ts";
import { failedAs } from "./errors.ts";

export interface Actor {
  /** A bot's login has no `[bot]` here. */
  login: string;
  isBot: boolean;
  id: string | undefined;
}

export const ACTOR = "{ __typename login ... on User { id } }";

export type RawActor = { __typename: string; login: string; id?: string } | null;

/** A deleted account has no name, and so no rights. */
export const toActor = (raw: RawActor): Actor => ({
  login: raw?.login ?? "",
  isBot: raw?.__typename === "Bot",
  id: raw?.id,
});

/** Asks the permission API. A comment's `author_association` misreports private members. */
export const hasWriteAccess = (github: GitHub, username: string): Promise<boolean> =>
  github.remember(`access ${username}`, async () => {
    if (!username) return false;
    try {
      const { permission } = await github.call<{ permission: string }>(
        "GET",
        "/collaborators/{username}/permission",
        { username },
      );
      return permission === "admin" || permission === "write";
    } catch (thrown) {
      if (failedAs(thrown, "not-found")) return false;
      throw thrown;
    }
  });
