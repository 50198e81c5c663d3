import { diskStore } from "../git/disk.ts";
import { forkStore, type GitStore, memoryStore } from "../git/store.ts";
import type { RepoOptions } from "../options.ts";
import { announceInstallation } from "../webhooks/payloads.ts";
import { canRead } from "./access.ts";
import { fullName } from "./addresses.ts";
import { advanceMerges } from "./auto-merge.ts";
import { writeCommit, writeFiles } from "./commits.ts";
import { openPulls } from "./pull-state.ts";
import { noticeOutsidePushes } from "./refs.ts";
import { notFound } from "./refusal.ts";
import type { Account, Caller, Installation, Repo } from "./types.ts";
import type { World } from "./world.ts";

export function createRepo(world: World, nameWithOwner: string, options: RepoOptions): Repo {
  const [, owner, name] = /^([\w-]+)\/([\w.-]+)$/.exec(nameWithOwner) ?? [];
  if (!owner || !name) throw new Error(`"${nameWithOwner}" is not of the form OWNER/NAME.`);
  const git = options.git ? diskStore(options.git) : memoryStore();
  const repo = register(world, world.account(owner, "Organization"), name, git);
  repo.settings.private = options.private ?? false;
  if (options.installed ?? true) repo.installation = installationOf(world, repo.owner);

  const { files = { "README.md": `# ${name}\n` } } = options;
  if (!options.git && Object.keys(files).length > 0) {
    const tree = writeFiles(repo, undefined, files);
    git.setRef(
      "refs/heads/main",
      writeCommit({ world, account: repo.owner }, repo, tree, [], "Initial commit"),
    );
  }
  return repo;
}

export function forkOf({ world, account }: Caller, parent: Repo): Repo {
  const existing = world.repos.find((repo) => repo.parent === parent && repo.owner === account);
  if (existing) return existing;
  const fork = register(world, account, parent.name, forkStore(parent.git));
  Object.assign(fork.settings, { hasIssues: false, private: parent.settings.private });
  return Object.assign(fork, { parent, defaultBranch: parent.defaultBranch });
}

function register(world: World, owner: Account, name: string, git: GitStore): Repo {
  const key = `${owner.login}/${name}`.toLowerCase();
  if (world.repoNames.has(key)) throw new Error(`${key} exists already.`);
  const repo: Repo = world.add<Repo>({
    kind: "Repository",
    owner,
    name,
    git,
    settings: {
      private: false,
      archived: false,
      hasIssues: true,
      workflowsMayOpenPullRequests: false,
      allowAutoMerge: false,
      deleteBranchOnMerge: false,
    },
    defaultBranch: "main",
    roles: new Map(),
    protections: new Map(),
    queue: [],
    advanceMerges: () => advanceMerges(repo),
    workflowStates: new Map(),
    lastNumber: 0,
    issues: new Map(),
    pulls: [],
    departed: new Map(),
    labels: new Map(),
    checkRuns: [],
    texts: [],
  });
  world.repos.push(repo);
  world.repoNames.set(key, repo);
  return repo;
}

export function findRepo(caller: Caller, nameWithOwner: string): Repo {
  const repo = caller.world.repoNames.get(nameWithOwner.toLowerCase());
  if (repo && canRead(caller, repo)) return repo;
  throw notFound(`Could not resolve to a Repository with the name '${nameWithOwner}'.`);
}

/** The old name keeps leading here. */
export function renameRepo(world: World, repo: Repo, name: string): void {
  repo.name = name;
  world.repoNames.set(fullName(repo).toLowerCase(), repo);
}

export function renameDefaultBranch(world: World, repo: Repo, name: string): void {
  noticeOutsidePushes(world, repo);
  const old = repo.defaultBranch;
  repo.git.setRef(`refs/heads/${name}`, repo.git.refs.get(`refs/heads/${old}`));
  repo.git.setRef(`refs/heads/${old}`, undefined);
  repo.defaultBranch = name;
  const protection = repo.protections.get(old);
  if (protection) repo.protections.set(name, protection).delete(old);
  for (const { pull } of openPulls(repo)) if (pull.base === old) pull.base = name;
}

function installationOf(world: World, account: Account): Installation {
  const existing = world.installations.find((installation) => installation.account === account);
  if (existing) return existing;
  const installation = { id: world.nextId(), account, createdAt: world.clock.now() };
  world.installations.push(installation);
  return installation;
}

export function install(caller: Caller, repo: Repo): void {
  const isFirst = !caller.world.installations.some(({ account }) => account === repo.owner);
  repo.installation = installationOf(caller.world, repo.owner);
  announceInstallation(caller, repo.installation, repo, isFirst ? "created" : "added");
}

export function uninstall(caller: Caller, repo: Repo): void {
  const { installation } = repo;
  if (!installation) return;
  repo.installation = undefined;
  const { repos, installations } = caller.world;
  const isLast = !repos.some((other) => other.installation === installation);
  if (isLast) installations.splice(installations.indexOf(installation), 1);
  announceInstallation(caller, installation, repo, isLast ? "deleted" : "removed");
}
