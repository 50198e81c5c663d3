import fc from "fast-check";
import { createStandIn, virtualClock } from "../stand-in/index.ts";
import { history, ratesOf } from "./history.ts";
import { Hosts } from "./hosts.ts";
import { violations } from "./oracle.ts";
import { people } from "./people.ts";
import { Witness } from "./witness.ts";

/** Long enough for a dead run's lease, an injected limit and a list's lag to end. */
const CALM_MS = 180_000;
const LINKING = ["link", "link steps", "attach own issue"];
/** What changes no issue's time of last update, or comes during a run, so that a cursor need not show it. */
const UNDATED = [
  ...LINKING,
  "detach",
  "delete issue",
  "delete label",
  "delete our comment",
  "edit notes twice",
];

/** Plays one history through. Returns what went wrong, and the stand-in as it ended. */
export async function simulate(story) {
  const clock = virtualClock();
  const modern = !story.olderServer;
  const github = createStandIn({
    clock,
    openapi: false,
    ...(story.long && { limits: false }),
    seed: story.seed,
    faults: ratesOf(story.faults),
    features: { subIssues: modern, dependencies: modern },
  });
  const witness = new Witness(github.repo);
  const hosts = new Hosts(github, witness, story);
  const team = people(github, hosts, witness, story);

  if (story.faults.includes("timeouts")) github.faults.timeouts = { aliases: 40, nodes: 15_000 };
  team.begin();
  hosts.deliver();
  for (const event of story.events) {
    if (story.cursors === "in turn") await hosts.idle();
    await clock.sleep(story.cursors === "in turn" ? CALM_MS : event.afterMs);
    if (modern || !LINKING.includes(event.does)) team.act(event);
    hosts.deliver();
  }
  await hosts.idle();

  witness.beforeEdit = [];
  github.faults.stop();
  github.faults.timeouts = undefined;
  team.mend();
  await clock.sleep(CALM_MS);
  const catchUp = async () => {
    const { reconciled } = await hosts.catchUp("actions");
    // Timeouts, or a crowd of runs under heavy faults, can use up the hour's points.
    if (!(reconciled.unfinished?.resumeAt > clock.now() + hosts.options.patienceMs)) return reconciled;
    await clock.sleep(reconciled.unfinished.resumeAt - clock.now() + 1000);
    return (await hosts.catchUp("actions")).reconciled;
  };
  const settle = async () => {
    let last = await catchUp();
    // A merge with a workflow's token starts no run, so its branch waits for the scheduled one.
    for (let left = 3; left > 0 && last.writes.some(({ kind }) => kind === "merge-pull"); left--)
      last = await catchUp();
    const { unfinished, unavailable, warnings } = last;
    if (unfinished || unavailable || warnings.length > 0)
      witness.report(`The last run did not finish: ${JSON.stringify({ unfinished, unavailable, warnings })}`);
  };
  const writesOf = async (run) => {
    const written = github.writes.length;
    await run();
    return github.writes.slice(written).map(({ name, issue }) => `${name} ${issue ?? ""}`);
  };
  if (story.cursors === "in turn" && !story.events.some(({ does }) => UNDATED.includes(does))) {
    // The second answers any stranger whom the first put off.
    await hosts.lookAgain(false);
    await hosts.lookAgain(false);
    const missed = await writesOf(() => hosts.lookAgain(true));
    if (missed.length > 0) witness.report(`The cursors hid work: ${missed.join(", ")}.`);
  }
  await settle();
  // In a minute that is nearly spent, any pass records its count of writes in the tracking issue.
  await team.guard.mergeEverything(() => clock.sleep(CALM_MS).then(settle));
  const found = [...witness.violations, ...violations(github, witness, team.expected), ...github.complaints];

  const more = await writesOf(() => hosts.catchUp(github.repo.installationToken()));
  if (more.length > 0) found.push(`One more run wrote: ${more.join(", ")}.`);
  return { violations: found, github };
}

/** Throws with the smallest failing history that it can find. `played` sees each one that passes. */
export function checkHistories({ seed, histories, shrink = true }, played = () => {}) {
  const property = fc.asyncProperty(history, async (story) => {
    const outcome = await simulate(story);
    if (outcome.violations.length > 0)
      throw new Error(
        `${outcome.violations.join("\n")}\nnpm run soak -- --replay '${JSON.stringify(story)}'`,
      );
    played(outcome.github);
  });
  return fc.assert(property, { seed, numRuns: histories, endOnFailure: !shrink, unbiased: true });
}
