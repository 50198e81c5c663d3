import { taskmasterText } from "./peers.ts";
import { PLAN, planText, SHOPS, shop } from "./plans.ts";
import { code, number, printTable, worstTarget } from "./report.ts";
import { story } from "./story.ts";
import { NODE, race } from "./timing.ts";

const ROUNDS = { 10: 3, 100: 3, 1000: 3, 10000: 1 };
const MAY_TAKE_LONGER = ["recall", "import"];

const changed = (steps, index) => planText(steps.with(index, { ...steps.at(index), notes: "Changed." }));

const otherFiles = (steps) => ({
  "tasks.json": taskmasterText(steps),
  "ours.yaml": changed(steps, 1),
  "theirs.yaml": changed(steps, -2),
});

function contenders(bench, plan) {
  const { steps, root, reset } = shop(bench, plan, otherFiles);
  const command = (words, name = words[0]) => ({ name, argv: [NODE, bench.cli, ...words], cwd: root });
  const hook = (event) => ({
    ...command(["hook"], `hook (${event})`),
    input: JSON.stringify({ hook_event_name: event, session_id: "bench", cwd: root }),
  });
  return [
    { ...command(["check"]), prepare: reset },
    command(["export"]),
    command(["emit-update-plan"]),
    command(["merge-driver", PLAN, "ours.yaml", "theirs.yaml"]),
    ...["SessionStart", "PreToolUse", "Stop"].map(hook),
    command(["help"]),
    command(["sync", "--dry-run"], "sync --dry-run"),
    ...story(steps).map((words) => command(words)),
    command(["check", "--base", "HEAD"], "check --base"),
    { ...command(["import", "tasks.json"]), prepare: reset },
    { ...command(["init"]), prepare: reset },
    command(["doctor"]),
    command(["uninstall", "--local"], "uninstall --local"),
  ];
}

export function localCommands(bench) {
  const columns = SHOPS.map((plan, index) =>
    race(contenders(bench, plan), bench.rounds(ROUNDS[plan.size]), { warmUp: index === 0 }),
  );
  const [large, largest] = [1000, 10_000].map(
    (size) => columns[SHOPS.findIndex((plan) => plan.size === size)],
  );
  const names = ["ready", ...Object.keys(largest).filter((name) => name !== "ready")];
  const ratio = (times, name) => times[name].ms / times.ready.ms;
  printTable(
    "Each local command as a process, in ms (÷ `ready`)",
    ["Command", ...SHOPS.map(({ title }) => title), "Peak MB at 10,000"],
    names.map((name) => [
      code(name),
      ...columns.map((times) => `${number(times[name].ms)} (${number(ratio(times, name), 1)})`),
      largest[name].megabytes,
    ]),
  );

  const each = (chosen, figure) => chosen.map((name) => [code(name), figure(name)]);
  const others = names.filter((name) => !MAY_TAKE_LONGER.includes(name));
  for (const [index, times] of columns.entries()) {
    const at = `at ${SHOPS[index].title} ÷ \`ready\``;
    worstTarget(
      `A local command ${at}`,
      each(others, (name) => ratio(times, name)),
      1.5,
    );
    worstTarget(
      `\`recall\` or \`import\` ${at}`,
      each(MAY_TAKE_LONGER, (name) => ratio(times, name)),
      3,
    );
  }
  const growth = (key) => each(names, (name) => largest[name][key] / large[name][key]);
  worstTarget("Time at 10,000 steps ÷ at 1,000", growth("ms"), 12, 1);
  worstTarget("Peak memory at 10,000 steps ÷ at 1,000", growth("megabytes"), 12, 1);
  worstTarget(
    "Peak memory at 10,000 steps, in MB",
    each(names, (name) => largest[name].megabytes),
    400,
    0,
  );
}
