import { Octokit } from "@octokit/rest";
import { createStandIn, type StandIn, type StandInOptions, virtualClock } from "./index.ts";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

/** Both APIs as one token sees them, for the stand-in's own tests. `graphql` gives the reply unjudged. */
export function client(github: StandIn, auth: string) {
  return {
    rest: new Octokit({ auth, baseUrl: github.url, log: quiet, request: { fetch: github.fetch } }),
    async graphql(query: string, variables?: object) {
      const headers = { authorization: `bearer ${auth}` };
      const body = JSON.stringify({ query, variables });
      const response = await github.fetch(`${github.url}/graphql`, { method: "POST", headers, body });
      return { ...((await response.json()) as object), status: response.status, headers: response.headers };
    },
  };
}

export function setUp(options: StandInOptions = {}) {
  const github = createStandIn({ clock: virtualClock(), ...options });
  const { repo } = github;
  const { rest, graphql } = client(github, "actions");
  /** Runs one mutation, and gives its payload or its error. */
  async function mutate(name: string, input: object, selection = "clientMutationId") {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input!`;
    const reply = await graphql(`mutation($input: ${type}) { ${name}(input: $input) { ${selection} } }`, {
      input,
    });
    const { data, errors } = reply as { data?: Record<string, object>; errors?: object[] };
    return errors?.[0] ?? data?.[name] ?? reply;
  }
  /** Reads fields of the repository. */
  async function read(selection: string) {
    const reply = await graphql(`{ repository(owner: "acme", name: "shop") { ${selection} } }`);
    const { data, errors } = reply as { data?: { repository: object }; errors?: object[] };
    return errors?.[0] ?? data?.repository ?? reply;
  }
  return { github, repo, rest, graphql, mutate, read, maintainer: repo.as("write-maintainer") };
}

export const shop = { owner: "acme", repo: "shop" };
