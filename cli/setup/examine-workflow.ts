import { posix } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import type { Files } from "../../shared/plan/files.ts";
import { parseDocument } from "../../shared/plan/yaml/document.ts";
import { type Fields, isFields, type Value } from "../../shared/plan/yaml/value.ts";
import { doubt, type Finding, fault, fine } from "./finding.ts";
import { isSetUp } from "./merging.ts";
import { PERMISSIONS, SCHEDULE_PATH, WORKFLOW_PATH, workflowPaths, workflowText } from "./workflow.ts";

export const NO_WORKFLOW =
  "There is no workflow, so only the App or `stepsync sync` updates the issues. `stepsync init --workflow` adds one.";

const fieldsOf = (value: Value | undefined): Fields => (isFields(value) ? value : {});
const eventsOf = ({ on }: Fields): string[] => (isFields(on) ? Object.keys(on) : [on].flat().map(String));

/** The one that `init` writes, or else any that uses an Action named stepsync. */
function findWorkflow(files: Files): string | undefined {
  if (files.kind(WORKFLOW_PATH)) return WORKFLOW_PATH;
  return workflowPaths(files)
    .filter((path) => path !== SCHEDULE_PATH)
    .find((path) => /^[ -]*uses:.*stepsync/m.test(files.read(path) ?? ""));
}

/** The workflow, and its schedule's. */
export function findWorkflows(files: Files): string[] {
  const path = findWorkflow(files);
  return path ? [path, ...(files.read(SCHEDULE_PATH) === undefined ? [] : [SCHEDULE_PATH])] : [];
}

/** Throws `UnreadableFile`. */
export function examineWorkflow(files: Files): Finding[] {
  const path = findWorkflow(files);
  if (!path)
    return [
      isSetUp(files)
        ? fine(NO_WORKFLOW)
        : doubt("No workflow runs stepsync. Unless the App serves this repository, run `stepsync init`."),
    ];
  const { value, place } = parseDocument(path, files.read(path) ?? "");
  const workflow = fieldsOf(value);
  const at = (...keys: string[]): string => `${path}:${place(keys).line}`;
  const findings: Finding[] = [];

  const events = eventsOf(workflow);
  const lacking = eventsOf(fieldsOf(parseDocument(path, workflowText()).value)).filter(
    (event) => !events.includes(event) && event !== "workflow_call",
  );
  if (lacking.length > 0)
    findings.push(doubt(`${at("on")}: It does not run on ${lacking.join(", ")}. Add that to "on".`));
  findings.push(...examineSchedule(files, path, events, at("on")));
  if (events.includes("pull_request_target"))
    findings.push(
      fault(`${at("on")}: pull_request_target gives forks' runs a write token. Use pull_request.`),
    );

  const jobs = Object.entries(fieldsOf(workflow.jobs));
  const [name = "", found] =
    jobs.find(([, each]) => /stepsync/.test(actionsOf(each).join())) ?? jobs[0] ?? [];
  const job = fieldsOf(found);
  const granted = job.permissions ?? workflow.permissions;
  // Our reader spells every key with `_`.
  const denied = PERMISSIONS.filter((scope) => fieldsOf(granted)[scope.replace("-", "_")] !== "write");
  if (granted !== "write-all" && denied.length > 0) {
    const needed = denied.map((scope) => `"${scope}: write"`).join(", ");
    findings.push(
      fault(`${at("jobs", name, "permissions")}: The job lacks ${needed}. Add that to its permissions.`),
    );
  }
  if ([job.concurrency, workflow.concurrency].some((group) => group && fieldsOf(group).queue !== "max"))
    findings.push(
      doubt(
        `${path}: A concurrency group cancels waiting runs, which delays commands. Remove it, or give it "queue: max".`,
      ),
    );
  for (const action of actionsOf(job).filter((each) => each.startsWith("./") && each.includes("stepsync"))) {
    if (!files.kind(posix.join(action, "action.yml")))
      findings.push(fault(`${at("jobs", name, "steps")}: ${action} is not there. Run \`stepsync init\`.`));
  }
  for (const action of actionsOf(job)) {
    const version = /stepsync[^@]*@v?(\d+\.\d+\.\d+)$/.exec(action)?.[1];
    if (version && version !== manifest.version)
      findings.push(
        doubt(
          `${at("jobs", name, "steps")}: It runs ${action}, but this is stepsync ${manifest.version}. Use one version for both: \`stepsync init --action OWNER/REPO@REF\` changes the workflow's.`,
        ),
      );
  }
  return findings.length > 0 ? findings : [fine(`${path} has the events and permissions that it needs.`)];
}

function examineSchedule(files: Files, path: string, events: string[], place: string): Finding[] {
  const upgrade = "`stepsync init` does that for a workflow that you have not changed.";
  if (events.includes("schedule")) {
    const risk = "After 60 idle days in a public repository, its schedule gets the whole workflow disabled.";
    return [doubt(`${place}: ${risk} Move the schedule to a file of its own. ${upgrade}`)];
  }
  if (!events.includes("workflow_call"))
    return [
      doubt(`${place}: No schedule can run it, so lost work is not made up. Add workflow_call to "on".`),
    ];
  if (files.read(SCHEDULE_PATH) !== undefined) return [];
  const fix =
    path === WORKFLOW_PATH ? "Run `stepsync init`." : `Write it, with a schedule that calls ${path}.`;
  return [doubt(`${SCHEDULE_PATH} is not there, so lost work is not made up. ${fix}`)];
}

const actionsOf = (job: Value): string[] =>
  [fieldsOf(job).steps].flat().map((step) => String(fieldsOf(step).uses ?? ""));
