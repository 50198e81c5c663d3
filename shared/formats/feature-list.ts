import { parsePriority, type Status } from "../plan/model.ts";
import { Uneditable } from "../plan/plan-file.ts";
import { type Problem, unreadable, warning } from "../plan/problem.ts";
import { asList } from "../plan/schema.ts";
import {
  dependenciesOf,
  type Fields,
  fieldsOf,
  foreignStatus,
  labelsOf,
  notesOf,
  statusOf,
  textOf,
  unreadKeys,
} from "./fields.ts";
import type { Assignment, Json } from "./json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "./reading.ts";

const NAMES = ["title", "name", "description", "feature"];
const DEPENDENCIES = ["dependencies", "depends_on", "dependsOn"];
const NOTES = {
  description: "",
  steps: "Checks",
  acceptance: "Acceptance",
  acceptance_criteria: "Acceptance",
  acceptanceCriteria: "Acceptance",
  done_criteria: "Done when",
  verification: "Verification",
  evidence: "Evidence",
  notes: "Notes",
};
const READ = ["id", "passes", "status", "priority", "labels", ...DEPENDENCIES, ...Object.keys(NOTES)];

const listIn = (value: unknown): unknown =>
  Array.isArray(value) ? value : (fieldsOf(value).userStories ?? fieldsOf(value).features);

/** Ralph's `prd.json` is a feature list under another key. */
export const isRalph = (value: unknown): boolean => Array.isArray(fieldsOf(value).userStories);

/** Ralph takes the story with the lowest number first, and uses more numbers than there are priorities. */
const rankOf = ({ priority }: Fields): number =>
  Number(textOf(priority) || Number.NaN) + 1 || Number.MAX_VALUE;

const firstKey = (feature: Fields, keys: string[]): string => keys.find((key) => textOf(feature[key])) ?? "";
const phaseKey = (feature: Fields): string => firstKey(feature, ["phase", "category"]);

export function isFeatureList(path: string, value: unknown): boolean {
  const list = listIn(value);
  const isFeature = (item: Fields): boolean =>
    "passes" in item || ("status" in item && !!firstKey(item, NAMES));
  return Array.isArray(list) && (/feature.?list[^/]*$/i.test(path) || list.map(fieldsOf).some(isFeature));
}

export function readFeatureList(input: Input, json: Json): Reading {
  if (!Array.isArray(listIn(json.value))) throw notAPlan(input);
  const top = fieldsOf(json.value);
  const listed = json.records(listIn(json.value), top);
  const features = isRalph(top) ? listed.toSorted((a, b) => rankOf(a) - rankOf(b)) : listed;
  const problems: Problem[] = [];

  const entries = features.map((feature): Entry => {
    const line = json.lineOf(feature);
    const nameKey = firstKey(feature, NAMES);
    if (!nameKey && !textOf(feature.id))
      throw unreadable(
        input.path,
        line,
        "This feature has no name.",
        'Give it a "title" or a "description".',
      );
    const status = featureStatus(feature, input.path, line, problems);
    return {
      id: textOf(feature.id),
      name: textOf(feature[nameKey]),
      status,
      holdIfFree: status === "blocked" ? 'Its status is "blocked"' : "",
      priority: parsePriority(textOf(feature.priority)) ?? "",
      labels: labelsOf(feature.labels),
      line,
      deps: dependenciesOf(feature[firstKey(feature, DEPENDENCIES)]),
      phase: textOf(feature[phaseKey(feature)]).replace(/^\d+$/, "Phase $&"),
      notes: notesOf({ ...feature, [nameKey]: "" }, NOTES),
    };
  });

  const { assign } = json;
  return {
    format: isRalph(top) ? "ralph" : "feature-list",
    title: typeof top.project === "string" ? top.project : "",
    context: textOf(top.description),
    entries,
    problems,
    leftOut: () => [
      ...unreadKeys([top], ["features", "userStories", "project", "description"]),
      ...unreadKeys(
        features.map((feature) => ({ ...feature, [firstKey(feature, NAMES)]: "", [phaseKey(feature)]: "" })),
        READ,
      ),
    ],
    ...(assign && {
      write: (changes) =>
        assign(changes.flatMap(({ index, status }) => assignments(input.path, top, features, index, status))),
    }),
    otherwise: "Edit the file by hand.",
  };
}

/** Where a feature has both fields, `passes` decides whether it is done. */
function featureStatus(feature: Fields, file: string, line: number, problems: Problem[]): Status {
  const passes = textOf(feature.passes);
  if (!passes) return statusOf(feature.status, { file, line }, problems);
  if (/^(true|yes|1)$/i.test(passes)) return "done";
  if (!/^(false|no|0)$/i.test(passes))
    problems.push(
      warning({ file, line }, `"passes" is "${passes}", and is read as false.`, "Write true or false."),
    );
  const status = foreignStatus(feature.status) ?? "pending";
  return status === "done" ? "pending" : status;
}

function assignments(
  path: string,
  top: Fields,
  features: Fields[],
  index: number,
  status: Status,
): Assignment[] {
  const feature = features[index] as Fields;
  const model = [feature, ...features].find((each) => "passes" in each || "status" in each) ?? {
    passes: false,
  };
  const passes: Assignment[] = "passes" in model ? [[feature, "passes", status === "done"]] : [];
  if ("status" in model) return [...passes, [feature, "status", wordFor(status, top, features)]];
  if (status === "done" || status === "pending") return passes;
  throw new Uneditable(
    `${path} records only whether a feature passes, so it cannot hold the status ${status}. ` +
      "Complete the step when it is finished, or make this a plan of its own with `stepsync import`.",
  );
}

/** The file's own word: one that another feature has, or that the file lists as allowed. */
function wordFor(status: Status, top: Fields, features: Fields[]): string {
  const words = [
    ...features.map((feature) => feature.status),
    ...asList(fieldsOf(top.rules).valid_status),
    ...Object.keys(fieldsOf(top.status_legend)),
  ];
  // "review" and "failed" are read as in progress and pending, but say more than that.
  const isPlain = (word: string): boolean => word !== "" && !/review|failed/i.test(word);
  return words.map(textOf).find((word) => isPlain(word) && foreignStatus(word) === status) ?? status;
}
