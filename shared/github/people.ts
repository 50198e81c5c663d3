import { type GitHub, literal, type Nodes, nodesOf } from "./client.ts";
import { ignoring } from "./errors.ts";

export interface Actor {
  /** A bot's login has no `[bot]` here. */
  login: string;
  isBot: boolean;
  id: string | undefined;
}

export interface User {
  id: string;
  login: string;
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
    const reply = await github.octokit.rest.repos
      .getCollaboratorPermissionLevel({ ...github.at, username })
      .catch(ignoring("not-found"));
    return reply?.data.permission === "admin" || reply?.data.permission === "write";
  });

/** The account of that login, given in lower case, if the repository's issues can be assigned to it. */
export async function readAssignable(github: GitHub, login: string): Promise<User | undefined> {
  // The query also finds names and parts of logins.
  const users = await github.read<Nodes<User>>(
    `assignableUsers(query: ${literal(login)}, first: 100) { nodes { id login } }`,
  );
  return nodesOf(users).find((user) => user.login.toLowerCase() === login);
}
