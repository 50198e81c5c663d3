// Runs the real App and the real Action bundle against the stand-in, and tells what happens.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildPackage, PROJECT_ROOT } from "../../scripts/bundles.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";
import { rankReady } from "../../shared/plan/next.ts";
import { formatProblem } from "../../shared/plan/problem.ts";
import { PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import { inState } from "../../shared/plan/state.ts";
import { startStandIn } from "../stand-in/index.ts";
import { runAction } from "../support/action.ts";
import { startApp } from "../support/app.ts";
import { markerOf } from "../support/marker.ts";
import { filesFor } from "../support/outputs.ts";

const { values, positionals } = parseArgs({
  options: { serve: { type: "boolean" } },
  allowPositionals: true,
});
const source = positionals[0]
  ? resolve(process.env.INIT_CWD ?? ".", positionals[0])
  : join(PROJECT_ROOT, "test/demo/checkout.yaml");
const path = `${PLANS_FOLDER}/${parse(source).name}.yaml`;

async function readPlan(text) {
  const { plans, problems } = await openWorkspace(listedFiles([path], () => text));
  if (plans[0]) return plans[0];
  throw new Error(problems.map(formatProblem).join("\n"));
}

const heading = (text) => console.log(`\n${text}`);
const indented = (text) => console.log(text.replace(/^(?=.)/gm, "    "));
const visible = (body) => body.replace(/^<!--.*-->\n*/, "");

async function tell(github) {
  const { repo } = github;
  const maintainer = repo.as("write-maintainer");
  const bundle = join(PROJECT_ROOT, "action/dist/index.cjs");
  const text = readFileSync(source, "utf8");
  const plan = await readPlan(text);
  for (const login of ["ana", "ben"]) repo.setRole(login, "write");
  repo.settings.workflowsMayOpenPullRequests = true;
  const { number: older } = repo
    .as("read-visitor")
    .openIssue({ title: "Coupons are applied twice", body: "Add `SPRING10`, go back, and add it again." });
  await buildPackage(PROJECT_ROOT);
  const app = await startApp(github, { cli: join(PROJECT_ROOT, "dist/stepsync.cjs") });

  /** Both hosts see every event, as they would if a repository had both. */
  async function happen(event) {
    const run = await runAction(github, github.webhooks.last(event), { bundle });
    await app.idle();
    return run;
  }
  const issueWith = (matches) => repo.issues().find(({ body }) => matches(markerOf(body) ?? {})).number;
  function showIssues() {
    for (const { number, state, title, labels, assignees, blockedBy } of repo.issues()) {
      const links =
        blockedBy.length > 0 ? `, blocked by ${blockedBy.map((each) => `#${each}`).join(" ")}` : "";
      const tags = [
        ...labels.filter((name) => !name.startsWith("plan:")),
        ...assignees.map((login) => `@${login}`),
      ];
      indented(`#${number} ${title} (${state}${links}) ${tags.join(" ")}`);
    }
  }
  async function comment(token, number, body) {
    const { nodeId } = repo.as(token).comment(number, body);
    await happen("issue_comment");
    for (const reply of repo.issue(number).comments.filter((each) => each.body.includes(nodeId))) {
      indented(`${reply.author} replies:\n${visible(reply.body)}`);
    }
  }

  try {
    heading(`A maintainer pushes ${path}. The App and the Action both wake, and make one set of issues:`);
    maintainer.push({ [path]: text, ...filesFor(inState(plan, "done")) });
    await happen("push");
    showIssues();
    github.clearLogs();
    await happen("push");
    indented(
      `Run again, the Action makes ${github.requests.length} requests and ${github.writes.length} writes.`,
    );

    const startable = (steps) =>
      [...inState(steps, "in_progress"), ...rankReady(steps).map(({ step }) => step)].filter(
        ({ waitsOn }) => waitsOn.length === 0,
      );
    const step = startable(plan).find(({ number }) => number === 2) ?? startable(plan)[0];
    if (!step) return heading("No step of this plan can be completed, so the demo ends here.");
    const tracking = issueWith(({ kind }) => kind === "plan");
    const command = `/project complete ${step.number}`;
    const undelivered = Object.keys(filesFor([step])).some((file) => repo.file(file) === undefined);
    heading(
      undelivered
        ? `The maintainer comments "${command}" before the work is there:`
        : `A visitor comments "${command}":`,
    );
    await comment(undelivered ? "write-maintainer" : "read-visitor", tracking, command);

    if (undelivered) maintainer.push(filesFor([step]), { message: step.name });
    heading(`${undelivered ? "The work is pushed, and the" : "The"} maintainer comments "${command}":`);
    await comment("write-maintainer", tracking, command);

    heading(`A visitor had reported #${older}. The maintainer comments "/project adopt" on it:`);
    await comment("write-maintainer", older, "/project adopt");

    const [next] = startable(await readPlan(repo.file(path)));
    if (!next) return;
    repo.protect("ruleset");
    const closes = `Closes #${next.issue ?? issueWith(({ id }) => id === next.id)}`;
    heading(`Now main is protected. An agent opens a pull request that says "${closes}", and gets a report:`);
    const agent = repo.as("write-agent");
    agent.push(
      { "NOTES.md": `${next.name}\n`, ...filesFor([next]) },
      { branch: "agent-work", message: next.name },
    );
    const pull = agent.openPull({ head: "agent-work", title: next.name.slice(0, 200), body: closes });
    await happen("pull_request");
    const report = repo.issue(pull.number).comments.find(({ body }) => body.includes('"key":"report"'));
    indented(visible(report.body).replace(/```mermaid.*/s, "(the graph, and the brief)"));
    indented(`\nThe App's check run: ${repo.checkRuns().at(-1).conclusion}`);

    heading("That one merge finishes the step:");
    maintainer.merge(pull.number, { method: "squash" });
    await happen("push");
    showIssues();

    heading('A change to the work itself waits for a merge. The maintainer comments "/project add Refunds":');
    await comment("write-maintainer", tracking, "/project add Refunds");
  } finally {
    await app.stop();
  }
}

// The pace is lifted so that a long plan does not keep the demo waiting.
const files = { ".github/stepsync.yml": "writes_per_minute: 100000\nwrites_per_hour: 100000\n" };
const github = await startStandIn({ files, limits: false });
try {
  await tell(github);
  if (values.serve) {
    heading(`The issues are at ${github.url}/acme/shop/issues until you press Ctrl-C.`);
    await once(process, "SIGINT");
  } else heading('That was a local stand-in for GitHub. "npm run demo -- --serve" shows its pages.');
} catch (thrown) {
  console.error(thrown.message);
  process.exitCode = 1;
} finally {
  await github.close();
}
