import { timestamp } from "../clock.ts";
import type { Account, Installation } from "../model/types.ts";
import type { World } from "../model/world.ts";

export const appPermissions = {
  checks: "write",
  contents: "write",
  issues: "write",
  metadata: "read",
  pull_requests: "write",
};

const appEvents = ["issue_comment", "issues", "pull_request", "push"];

export const accountPage = (world: World, { kind, login }: Account): string =>
  kind === "Bot" ? `${world.url}/apps/${slugOf(login)}` : `${world.url}/${login}`;

export const slugOf = (login: string): string => login.replace(/\[bot\]$/, "");

export function userJson(world: World, account: Account) {
  const url = `${world.url}/users/${encodeURIComponent(account.login)}`;
  return {
    login: account.login,
    id: account.id,
    node_id: account.nodeId,
    type: account.kind,
    site_admin: false,
    gravatar_id: "",
    url,
    html_url: accountPage(world, account),
    avatar_url: `${world.url}/avatars/${account.id}`,
    events_url: `${url}/events{/privacy}`,
    followers_url: `${url}/followers`,
    following_url: `${url}/following{/other_user}`,
    gists_url: `${url}/gists{/gist_id}`,
    organizations_url: `${url}/orgs`,
    received_events_url: `${url}/received_events`,
    repos_url: `${url}/repos`,
    starred_url: `${url}/starred{/owner}{/repo}`,
    subscriptions_url: `${url}/subscriptions`,
  };
}

export const profileJson = (world: World, account: Account) => ({
  ...userJson(world, account),
  ...{ name: null, bio: null, blog: "", company: null, email: null, hireable: null, location: null },
  ...{ followers: 0, following: 0, public_gists: 0, public_repos: 0 },
  created_at: timestamp(account.createdAt),
  updated_at: timestamp(account.createdAt),
});

export function appJson(world: World, bot: Account) {
  const slug = slugOf(bot.login);
  return {
    id: slug === world.app.slug ? world.app.id : bot.id,
    node_id: `A_${slug}`,
    slug,
    name: slug,
    description: null,
    owner: userJson(world, world.repos[0]?.owner ?? bot),
    external_url: accountPage(world, bot),
    html_url: accountPage(world, bot),
    created_at: timestamp(bot.createdAt),
    updated_at: timestamp(bot.createdAt),
    permissions: appPermissions,
    events: appEvents,
  };
}

export const installationJson = (world: World, { id, account, createdAt }: Installation) => ({
  id,
  app_id: world.app.id,
  app_slug: world.app.slug,
  account: userJson(world, account),
  target_id: account.id,
  target_type: account.kind,
  repository_selection: "selected",
  access_tokens_url: `${world.url}/app/installations/${id}/access_tokens`,
  repositories_url: `${world.url}/installation/repositories`,
  html_url: `${world.url}/settings/installations/${id}`,
  permissions: appPermissions,
  events: appEvents,
  single_file_name: null,
  created_at: timestamp(createdAt),
  updated_at: timestamp(createdAt),
  suspended_by: null,
  suspended_at: null,
});
