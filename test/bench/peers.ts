import { spawnSync } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "stepsync-bench");
const TK_COMMIT = "194b71a8bbc3771da1ce9f579395937c976bbddc";
const DATE = "2026-01-01T00:00:00.000Z";

const position = (id) => Number(id.slice("step-".length));
const dexId = (id) => `s${String(position(id)).padStart(7, "0")}`;

export const taskmasterText = (steps) =>
  JSON.stringify(
    {
      master: {
        tasks: steps.map(({ id, name, status, deps, notes }) => ({
          id: position(id),
          title: name,
          description: notes,
          details: "",
          testStrategy: "",
          status,
          priority: "medium",
          dependencies: deps.map(position),
          subtasks: [],
        })),
        metadata: { created: DATE, updated: DATE },
      },
    },
    null,
    2,
  );

const backlogTask = ({ id, name, status, deps, notes }) => [
  `backlog/tasks/task-${position(id)} - ${name.replace(/\W+/g, "-")}.md`,
  `---\n${stringify({
    id: `TASK-${position(id)}`,
    title: name,
    status: status === "done" ? "Done" : "To Do",
    assignee: [],
    created_date: "2026-01-01 00:00",
    labels: [],
    dependencies: deps.map((dep) => `TASK-${position(dep)}`),
  })}---\n\n## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n${notes}\n<!-- SECTION:DESCRIPTION:END -->\n`,
];

const dexTask = ({ id, name, status, deps, notes }, _, steps) => ({
  id: dexId(id),
  parent_id: null,
  name,
  description: notes,
  priority: 1,
  completed: status === "done",
  result: status === "done" ? "ok" : null,
  metadata: null,
  created_at: DATE,
  updated_at: DATE,
  started_at: null,
  completed_at: status === "done" ? DATE : null,
  blockedBy: deps.map(dexId),
  blocks: steps.filter((step) => step.deps.includes(id)).map((step) => dexId(step.id)),
  children: [],
});

/** Each with the same plan in its own files, and with its look-ups of remotes and updates switched off. */
const NPM_PEERS = [
  {
    name: "Backlog.md",
    package: "backlog.md",
    version: "1.52.0",
    // The native program, without the Node script that npm puts in front of it.
    program: `backlog.md-${process.platform}-${process.arch}/backlog`,
    files: (steps) => ({
      "backlog/config.yml": [
        'project_name: "shop"',
        'default_status: "To Do"',
        'statuses: ["To Do", "In Progress", "Done"]',
        "remote_operations: false",
        "check_active_branches: false",
        "auto_commit: false\n",
      ].join("\n"),
      ...Object.fromEntries(steps.map(backlogTask)),
    }),
    ready: ["task", "list", "--ready", "--plain"],
    complete: (id) => ["task", "edit", String(position(id)), "-s", "Done"],
  },
  {
    name: "dex",
    package: "@zeeg/dex",
    version: "0.16.0",
    program: ".bin/dex",
    files: (steps) => ({
      ".dex/tasks.jsonl": `${steps
        .map(dexTask)
        .map((task) => JSON.stringify(task))
        .join("\n")}\n`,
    }),
    ready: ["list", "--ready"],
    complete: (id) => ["complete", dexId(id), "--result", "ok", "--no-commit"],
  },
  {
    name: "Taskmaster",
    package: "task-master-ai",
    version: "0.43.1",
    program: ".bin/task-master",
    isSlow: true,
    env: { TASKMASTER_SKIP_AUTO_UPDATE: "1" },
    files: (steps) => ({
      ".taskmaster/config.json": JSON.stringify({ global: { anonymousTelemetry: false } }),
      ".taskmaster/tasks/tasks.json": taskmasterText(steps),
    }),
    ready: ["next"],
    complete: (id) => ["set-status", `--id=${position(id)}`, "--status=done"],
  },
];

const ticket = ({ id, name, status, deps, notes }) => [
  `.tickets/${id}.md`,
  `---\nid: ${id}\nstatus: ${status === "done" ? "closed" : "open"}\ndeps: [${deps.join(", ")}]\nlinks: []\n` +
    `created: ${DATE}\ntype: task\npriority: 2\n---\n# ${name}\n\n${notes}\n`,
];

/** A bash script. Its `close` checks nothing and takes no lock. */
const TK = {
  name: "tk",
  version: TK_COMMIT.slice(0, 7),
  files: (steps) => Object.fromEntries(steps.map(ticket)),
  ready: ["ready"],
  complete: (id) => ["close", id],
};

/** Installs a peer once, into a folder outside the project. The list is empty if it cannot be had. */
function installed(peer, path, commandsFor) {
  const folder = join(CACHE, `${peer.name.toLowerCase()}-${peer.version}`);
  const program = join(folder, path);
  if (!existsSync(program)) {
    console.error(`Installing ${peer.name} in ${folder}`);
    // Under another name until it is whole, so that an interrupted install is not taken for a peer.
    const partial = `${folder}.partial`;
    for (const each of [folder, partial]) rmSync(each, { recursive: true, force: true });
    const succeeds = ([command, ...args]) => spawnSync(command, args, { timeout: 600_000 }).status === 0;
    if (commandsFor(partial).every(succeeds)) renameSync(partial, folder);
  }
  if (existsSync(program)) return [{ ...peer, name: `${peer.name} ${peer.version}`, program }];
  console.log(`${peer.name} ${peer.version} is skipped: it could not be installed.\n`);
  return [];
}

export const installNpmPeers = () =>
  NPM_PEERS.flatMap((peer) =>
    installed(peer, join("node_modules", peer.program), (folder) => [
      ["npm", "install", "--prefix", folder, "--ignore-scripts", `${peer.package}@${peer.version}`],
    ]),
  );

export const installTk = () =>
  installed(TK, "ticket", (folder) => [
    ["git", "clone", "--no-checkout", "https://github.com/wedow/ticket", folder],
    ["git", "-C", folder, "checkout", TK_COMMIT],
  ]);
