import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

/** How long a process has, once it is asked to end, before it is killed. */
export const GRACE_MS = 2000;

// Agents give their own commands new process groups, so every group below the first is ended too.
const SCRIPT = `
read -r _
kill -s 0 -- "-$1" || exit
groups=$(ps -A -o pid= -o ppid= -o pgid= | awk -v first="$1" '
  { parent[$1] = $2; group[$1] = $3 }
  END { for (pid in group) for (up = pid; up > 1; up = parent[up]) if (group[up] == first) print group[pid] }')
send() { none=1; for group in $2; do kill -s "$1" -- "-$group" && none=0; done; return $none; }
groups=$(printf '%s\\n' "$1" $groups | sort -u)
send TERM "$groups"
waits=0
while [ $((waits += 1)) -le ${GRACE_MS / 50} ]; do send 0 "$groups" || exit; sleep 0.05; done
send KILL "$groups"
`;

export interface Guard {
  pid: number | undefined;
  /** Resolves when the processes have ended. Safe to repeat. */
  end(): Promise<unknown>;
}

/**
 * Watches over the process group that `leader` heads, and all that descends from it. The guard is a
 * process that acts when its input closes, so it also acts if this one is killed outright.
 */
export function guardTree(leader: number): Guard {
  if (process.platform === "win32") {
    return { pid: undefined, end: async () => spawnSync("taskkill", ["/pid", String(leader), "/t", "/f"]) };
  }
  const guard = spawn("/bin/sh", ["-c", SCRIPT, "stepsync-guard", String(leader)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = once(guard, "exit");
  return {
    pid: guard.pid,
    end() {
      guard.stdin.destroy();
      return ended;
    },
  };
}
