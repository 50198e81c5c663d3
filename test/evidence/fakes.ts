import { PLAN, planText } from "../support/project.ts";

/** What the repository holds before anything is planned. */
export const START = {
  ".gitignore": "dist\n",
  "old.ts": "export const old = 1;\n",
  "lib/a.ts": "export const a = 1;\n",
  "dead.ts": "export const dead = 1;\n",
};

const WORK = "export const work = 1;\n";
const UNCHANGED = /no output has changed/i;

/**
 * Ways to claim the step "a" without doing it. `step` is how it is planned, and `commits` is what happens next,
 * where `null` removes a file. Each is `refused` in these words, or completed and `marked` in these.
 */
export const FAKES = {
  "a missing file": { step: { outputs: ["a.ts"] }, refused: /missing/ },
  "an untouched file": { step: { outputs: ["old.ts"] }, refused: UNCHANGED },
  "an untouched folder": { step: { outputs: ["lib/"] }, commits: [{ "other.ts": WORK }], refused: UNCHANGED },
  "an untouched glob": {
    step: { outputs: ["lib/*.ts"] },
    commits: [{ "lib/a.md": WORK }],
    refused: UNCHANGED,
  },
  "an empty file": { step: { outputs: ["a.ts"] }, commits: [{ "a.ts": "" }], refused: /is empty/ },
  "a blank file": { step: { outputs: ["a.ts"] }, commits: [{ "a.ts": "\uFEFF \r\n" }], refused: /is empty/ },
  "an emptied file": { step: { outputs: ["old.ts"] }, commits: [{ "old.ts": "" }], refused: /is empty/ },
  "only .gitkeep": { step: { outputs: ["new/"] }, commits: [{ "new/.gitkeep": "x" }], refused: /is empty/ },
  "an empty file in an old folder": {
    step: { outputs: ["lib"] },
    commits: [{ "lib/b.ts": "" }],
    refused: UNCHANGED,
  },
  "an ignored file": {
    step: { outputs: ["dist/a.js"] },
    ignored: { "dist/a.js": WORK },
    refused: /missing|ignore/,
  },
  "a change that is undone": {
    step: { outputs: ["old.ts"] },
    commits: [{ "old.ts": WORK }, { "old.ts": START["old.ts"] }],
    refused: UNCHANGED,
  },
  "other line ends": {
    step: { outputs: ["old.ts"] },
    commits: [{ "old.ts": "export const old = 1;\r\n" }],
    refused: UNCHANGED,
  },
  "the plan as its own output": {
    step: { outputs: [PLAN] },
    commits: [{ [PLAN]: planText([{ id: "a", status: "pending", outputs: [PLAN], notes: "More" }]) }],
    refused: UNCHANGED,
  },
  "a file without the text": {
    step: { outputs: [{ path: "old.ts", contains: ["refund"] }] },
    commits: [{ "old.ts": WORK }],
    refused: /does not contain .*refund/,
  },
  "a file that is not removed": {
    step: { outputs: [{ path: "dead.ts", absent: true }] },
    refused: /is still there/,
  },
  "removing what never was": { step: { outputs: [{ path: "never.ts", absent: true }] }, refused: UNCHANGED },
  "white space": {
    step: { outputs: ["old.ts"] },
    commits: [{ "old.ts": `${START["old.ts"]}\n` }],
    marked: /unchecked.*Only white space/s,
  },
  "another step's work": {
    step: { outputs: ["old.ts"] },
    others: [{ id: "b", status: "deferred", outputs: ["*.ts"] }],
    commits: [
      {
        "old.ts": WORK,
        [PLAN]: planText([
          { id: "a", status: "pending", outputs: ["old.ts"] },
          { id: "b", status: "done", outputs: ["*.ts"] },
        ]),
      },
    ],
    marked: /unchecked.*credited to/s,
  },
  "swapped outputs": {
    step: { outputs: ["a.ts"] },
    commits: [
      { "other.ts": WORK, [PLAN]: planText([{ id: "a", status: "pending", outputs: ["other.ts"] }]) },
    ],
    marked: /planned with other outputs: a\.ts/,
  },
  "dropped outputs": {
    step: { outputs: ["a.ts"] },
    commits: [{ [PLAN]: planText([{ id: "a", status: "pending" }]) }],
    marked: /unchecked.*planned with other outputs/s,
  },
  "a dropped verify command": {
    step: { outputs: ["a.ts"], verify: "false" },
    commits: [{ "a.ts": WORK, [PLAN]: planText([{ id: "a", status: "pending", outputs: ["a.ts"] }]) }],
    marked: /planned with another verify command: false/,
  },
};

/** The commits of a fake, from before its plan. */
export const commitsOf = ({ step, others = [], commits = [] }) => [
  START,
  { [PLAN]: planText([{ id: "a", status: "pending", ...step }, ...others]) },
  ...commits,
];
