import fc from "fast-check";

/** What people do, and how often. */
const WEIGHTS = {
  "push add": 5,
  "push remove": 2,
  "push rename": 2,
  "push new id": 2,
  "push reorder": 2,
  "push deps": 4,
  "push parent": 4,
  "push child": 3,
  "push status": 4,
  "push invalid": 1,
  "push plan renamed": 2,
  "push plan archived": 1,
  "force push": 1,
  "say add": 4,
  "say save": 4,
  "say add-comment": 4,
  "say complete": 3,
  "say reopen": 1,
  "say start": 2,
  "stranger says add": 1,
  "remote add": 2,
  "remote add-comment": 2,
  sync: 2,
  "close completed": 2,
  "close not planned": 2,
  reopen: 2,
  "write in body": 2,
  retitle: 4,
  "edit notes": 5,
  "edit notes twice": 3,
  assign: 4,
  "link steps": 4,
  "push notes": 3,
  "push owner": 3,
  label: 1,
  link: 1,
  "attach own issue": 1,
  "open pull request": 1,
  "copy marker": 1,
  detach: 1,
  lock: 1,
  "delete issue": 1,
  "delete label": 1,
  "erase marker": 1,
  "merge a closing": 4,
  "merge ours": 6,
  "close ours": 2,
  "push to ours": 1,
  protect: 1,
  "push adopt": 2,
  "push other issue": 2,
  "say adopt": 2,
  "author edits": 2,
  "author closes or reopens": 2,
  "delete our comment": 1,
};

/** Each fault's chance of striking where it can, in a history that has it. */
const RATES = {
  "lost-reply": 0.15,
  "server-error": 0.05,
  "partial-batch": 0.15,
  "failed-read": 0.05,
  "expired-token": 0.03,
  "primary-limit": 0.02,
  "secondary-limit": 0.02,
  "content-limit": 0.04,
  "list-lag": 0.5,
  "label-lag": 0.5,
  "new-unreadable": 0.3,
  "refused-parent-keeps-issue": 0.5,
  "webhook-dropped": 0.3,
  "webhook-doubled": 0.2,
  "webhook-reordered": 0.4,
  "late-closing": 0.5,
  "mergeable-unknown": 0.5,
};

export const ratesOf = (faults) =>
  Object.fromEntries(Object.entries(RATES).filter(([kind]) => faults.includes(kind)));

const event = fc.record(
  {
    does: fc.oneof(
      ...Object.entries(WEIGHTS).map(([name, weight]) => ({ weight, arbitrary: fc.constant(name) })),
    ),
    // They choose among whatever steps or issues there are by then, so that every history is a valid one.
    a: fc.nat(11),
    b: fc.nat(11),
    plan: fc.nat(2),
    afterMs: fc.constantFrom(200_000, 5000, 1500, 700, 300, 0),
  },
  { noNullPrototype: true },
);

/** A history is plain data, and alone decides all that happens. */
export const history = fc.record(
  {
    seed: fc.noShrink(fc.nat()),
    steps: fc.integer({ min: 1, max: 4 }),
    nested: fc.constantFrom(false, false, true),
    adopting: fc.constantFrom(false, false, true),
    secondPlan: fc.constantFrom(false, false, true),
    // A plan long enough for groups takes fifty times as long, so few histories have one.
    long: fc.nat(199).map((draw) => draw === 199),
    guard: fc.constantFrom(
      ...["none", "none", "none", "pulls", "pulls", "no pulls", "auto-merge", "app bypasses"],
    ),
    hosts: fc.constantFrom(["app"], ["action"], ["app", "action"], ["action", "app"]),
    olderServer: fc.constantFrom(false, false, false, true),
    // As if the plans were long. In turn, each event waits for the runs of the last.
    cursors: fc.constantFrom(false, false, false, "racing", "in turn"),
    faults: fc.subarray(["killed", "timeouts", ...Object.keys(RATES)]),
    events: fc.array(event, { minLength: 1, maxLength: 8, size: "max" }),
  },
  { noNullPrototype: true },
);
