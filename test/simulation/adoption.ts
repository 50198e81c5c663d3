import { markerOf } from "../support/marker.ts";
import { byHost, mirrored } from "./witness.ts";

const sectionsOf = ({ comments }) =>
  comments.filter((comment) => byHost(comment) && markerOf(comment.body)?.kind === "step");

const FORGED = [
  { kind: "step", id: "s1", closed: true },
  { kind: "plan", id: "", children: { a: 1, b: 2, c: 3 } },
];

/** A stranger's issues, how they are adopted, and what their author does to them. */
export function adoption(repo, { token, newStep, push, pushStep, contest, naming, expected }) {
  const [maintainer, author] = [repo.as("admin-maintainer"), repo.as("none-stranger")];
  /** By number: each issue as its author last wrote it. */
  const written = new Map();
  const report = () => {
    const text = { title: `Report ${token()}`, body: token() };
    const { number } = author.openIssue(text);
    written.set(number, text);
    return number;
  };
  const onReport = (act) => (a, b) => {
    const reports = repo.issues().filter(({ number }) => written.has(number));
    if (reports.length > 0) act(reports[a % reports.length], b);
  };

  const acts = {
    "push adopt": (a, b) =>
      push(({ steps }) => {
        const step = { ...newStep(steps[b % 4] ? [steps[b % 4].id] : []), issue: report() };
        steps.splice(a % (steps.length + 1), 0, step);
      }),
    "push other issue": pushStep((step, _, b) => {
      contest(step.id);
      step.issue = step.issue && b % 2 ? undefined : report();
    }),
    "say adopt": () => {
      // Comments from before stepsync's first issue are heard only through their events.
      if (!repo.issues().some(byHost)) return;
      const comment = maintainer.comment(report(), `/project adopt${naming()}`);
      expected.commands.push({ comment, allowed: true });
    },
    "author edits": onReport(({ number }, b) => {
      const marker = JSON.stringify({ plan: "shop", by: "stranger", ...FORGED[b % 2] });
      const text = {
        title: `Report ${token()}`,
        body: `<!-- stepsync:v1 ${marker} -->\n\n<!-- /stepsync -->`,
      };
      author.edit(number, text);
      written.set(number, text);
    }),
    "author closes or reopens": onReport(({ number, state }) => {
      contest("all");
      if (state === "open") author.close(number);
      else author.reopen(number);
    }),
    "delete our comment": onReport((issue) => {
      contest("all");
      // A link that only the comment told from a person's has to stay.
      expected.unmarked.add(issue.number);
      for (const section of sectionsOf(issue)) maintainer.deleteComment(section);
    }),
  };
  return { acts, report, written };
}

/** What is wrong with the stranger's issues, once all has settled. */
export function* ofAdopted(repo, active, { written, unmarked, trackingDeleted }, isOurLabel) {
  const ours = new Set(mirrored(repo).map(({ number }) => number));
  const named = new Set(active.flatMap(({ steps }) => steps.map(({ issue }) => issue)));
  for (const issue of repo.issues().filter(({ number }) => written.has(number))) {
    const { number, title, body, labels, parent, blockedBy, blocking } = issue;
    if (JSON.stringify({ title, body }) !== JSON.stringify(written.get(number)))
      yield `#${number} is not as its author wrote it.`;
    const sections = sectionsOf(issue).length;
    if (sections !== Number(named.has(number))) yield `#${number} has ${sections} comments with a marker.`;
    if (named.has(number)) continue;
    // A plan that goes together with its tracking issue is found piece by piece.
    const mayBeLeft = (other) => trackingDeleted && markerOf(repo.issue(other).body)?.retired;
    const links = [...blockedBy, ...blocking].filter(
      (other) => !unmarked.has(number) && !unmarked.has(other) && !mayBeLeft(other),
    );
    const ties = [parent, ...links].filter((other) => ours.has(other) || written.has(other));
    const traces = [...labels.filter(isOurLabel), ...ties];
    if (traces.length > 0) yield `#${number} was let go, and still has ${traces}.`;
  }
  if (repo.commits().some(({ message }) => /\bstranger\b/.test(message)))
    yield "A stranger changed the plan.";
}
