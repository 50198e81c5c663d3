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

/** From a login as REST and git spell it. */
export const actorNamed = (login: string): Actor => ({
  login: login.replace(/\[bot\]$/, ""),
  isBot: login.endsWith("[bot]"),
  id: undefined,
});

export const isOutsider = ({ isBot }: Actor, association: string): boolean =>
  !isBot && !["OWNER", "MEMBER", "COLLABORATOR"].includes(association);

/** Asks the permission API. A comment's `author_association` misreports private members. */
export const hasWriteAccess = (github: GitHub, username: string): Promise<boolean> =>
  github.remember(`access ${username}`, async () => {
    if (!username) return false;
    try {
      const { data } = await github.octokit.rest.repos.getCollaboratorPermissionLevel({
        ...github.at,
        username,
      });
      return data.permission === "admin" || data.permission === "write";
    } catch (thrown) {
      if (failedAs(thrown, "not-found")) return false;
      throw thrown;
    }
  });
