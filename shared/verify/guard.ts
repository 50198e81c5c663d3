import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";

/** How long a process has, once it is asked to end, before it is killed. */
export const GRACE_MS = 2000;

// Agents give their own commands new process groups, so every group below the first is ended too.
// A daemon has left that tree, but on Linux it can still be found by a mark in its environment.
const SCRIPT = `
read -r _
marked=$(grep -lsF "$2" /proc/[0-9]*/environ | cut -d / -f 3 | tr '\\n' ' ')
[ -n "$marked" ] || kill -s 0 -- "-$1" || exit
groups=$(ps -A -o pid= -o ppid= -o pgid= | awk -v first="$1" -v marked=" $marked" '
  { parent[$1] = $2; group[$1] = $3 }
  index(marked, " " $1 " ") { print $3 }
  END { for (pid in group) for (up = pid; up > 1; up = parent[up]) if (group[up] == first) print group[pid] }')
groups=$(printf '%s\\n' "$1" $groups | sort -u)
send() { for group in $groups; do kill -s "$1" -- "-$group"; done; }
living() { ps -A -o pgid= -o stat= | awk '$2 !~ /^Z/ { print $1 }' | grep -qxF "$groups"; }
send TERM
waits=0
while living && [ $((waits += 1)) -le ${GRACE_MS / 100} ]; do sleep 0.1; done
send KILL
`;

// The command waits for a first line of input, so that it never runs without its guard.
const GATE = 'read -r _ && exec /bin/sh -c "$0"';

export interface Guarded {
  child: ChildProcessWithoutNullStreams;
  /** Ends the command and all that descends from it, and resolves when they have ended. Safe to repeat. */
  end(): Promise<unknown>;
}

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Is told which process will end the command if this one dies. */
  onGuard?: ((pid: number) => void) | undefined;
}

/**
 * Starts a shell command beside a guard: a process that ends the command's whole tree when its own
 * input closes, and so also when this process is killed outright.
 */
export async function startGuarded(command: string, { cwd, env, onGuard }: Surroundings): Promise<Guarded> {
  if (process.platform === "win32") {
    const child = spawn(command, { cwd, env, shell: true });
    const end = async (): Promise<unknown> =>
      child.exitCode === null && spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
    return { child, end };
  }
  const mark = `STEPSYNC_GUARD_${randomBytes(8).toString("hex")}`;
  const child = spawn("/bin/sh", ["-c", GATE, command], {
    cwd,
    env: { ...env, [mark]: "1" },
    detached: true,
  });
  await once(child, "spawn");
  const guard = spawn("/bin/sh", ["-c", SCRIPT, "stepsync-guard", String(child.pid), mark], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(guard, "spawn");
  const ended = once(guard, "exit");
  onGuard?.(guard.pid as number);
  child.stdin.write("\n");
  const end = (): Promise<unknown> => {
    guard.stdin.destroy();
    return ended;
  };
  return { child, end };
}
