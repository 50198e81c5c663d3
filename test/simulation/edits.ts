import { markerOf } from "../support/marker.ts";
import { readPlans, SECOND_PLAN } from "./plan.ts";
import { byHost } from "./witness.ts";

const NOTES_END = "<!-- /stepsync notes -->";
const MEMBERS = ["ana", "ben"];
const FIELDS = ["name", "notes", "owner", "dependencies"];
/** After these, an assignee or a link may rightly be gone, or never be looked at. */
const OVERRULING =
  /^(push (remove|new id|deps|owner|status|plan|other)|force|say (start|save|complete)|close|merge a|delete|erase|lock|assign|link steps)/;

const inSecondPlan = ({ body }) => markerOf(body).plan === SECOND_PLAN;

/** What people change on steps' issues, and what must then be true of it. */
export function editing(repo, witness, { onIssue, token, leased, expected }) {
  for (const login of MEMBERS) repo.as(`write-${login}`);
  const texts = [];
  const made = Object.fromEntries(FIELDS.map((field) => [field, 0]));
  let ties = [];
  const editor = (b) => repo.as(b % 4 === 3 ? "triage-tom" : "admin-maintainer");
  const isLive = ({ body }) => markerOf(body).kind === "step" && !markerOf(body).retired;
  const liveSteps = () =>
    repo.issues().filter((issue) => byHost(issue) && markerOf(issue.body) && isLive(issue));
  const edit = (field, act, fits = () => true) =>
    onIssue(
      (issue, b) => {
        made[field]++;
        act(issue, editor(b), b);
      },
      (issue) => isLive(issue) && fits(issue),
    );
  const expectTie = ({ number, comments, locked }, what, holds) =>
    !locked && ties.push({ number, what, holds, earlier: comments.length });

  const acts = {
    retitle: edit("name", ({ number, title }, person) => {
      const signed = token();
      witness.namesLost = true;
      person.edit(number, { title: `${title} ${signed}` });
      // GitHub has no conditional edit, and a title that is written over is not brought back.
      if (!leased()) texts.push({ number, signed, isTitle: true });
    }),
    "edit notes": edit(
      "notes",
      ({ number, body }, person, b) => {
        const signed = token();
        person.edit(number, { body: body.replace(NOTES_END, `- [ ] ${signed} @ana\n${NOTES_END}`) });
        texts.push({ number, signed, barred: b % 4 === 3, raced: leased() });
      },
      ({ body }) => body.includes(NOTES_END),
    ),
    "edit notes twice": (a, b) => {
      acts["edit notes"](a, b);
      witness.beforeEdit.push(() => acts["edit notes"](a, a));
    },
    assign: edit("owner", (issue, person, b) => {
      const login = MEMBERS[b % 2];
      if (issue.assignees.includes(login)) return person.unassign(issue.number, login);
      person.assign(issue.number, login);
      expectTie(issue, `the assignee ${login}`, ({ assignees }) => assignees.includes(login));
    }),
    "link steps": edit("dependencies", (issue, person, b) => {
      const steps = liveSteps().filter((each) => inSecondPlan(each) === inSecondPlan(issue));
      const other = steps[b % steps.length].number;
      const wasLinked = issue.blockedBy.includes(other);
      try {
        person[wasLinked ? "unblock" : "block"](issue.number, other);
      } catch (thrown) {
        if (/cycle/.test(thrown.message)) return;
        throw thrown;
      }
      if (!wasLinked) expected.linkedByHand.add(`${issue.number} ${other}`);
      expectTie(
        issue,
        `the change to its link to #${other}`,
        ({ blockedBy }) => blockedBy.includes(other) !== wasLinked,
      );
    }),
  };

  /** No edit is lost, none counts without permission, and none comes back as a second change. */
  function* violations(all) {
    const planned = JSON.stringify(readPlans(repo).map(({ steps }) => steps));
    const isExcused = (number) =>
      !all.has(number) || expected.unmarked.has(number) || expected.guard.branchVanished;
    for (const { number, signed, isTitle, barred, raced } of texts) {
      if (barred && planned.includes(signed)) yield `A triager's ${signed} reached the plan.`;
      if (isExcused(number) || witness.effects.has(signed)) continue;
      const { title, body, comments, locked } = all.get(number);
      if ([title, body, ...comments.map((comment) => comment.body)].some((text) => text.includes(signed)))
        continue;
      const wasRetired = witness.issues.get(number)?.wasRetired;
      // A locked issue can hold no reply, and the timeline keeps a title.
      if (!(isTitle ? locked || wasRetired : (raced && wasRetired) || (locked && expected.guard.isOn)))
        yield `The edit ${signed} to #${number} is neither in the plan nor on the issue.`;
    }
    for (const { number, what, holds, earlier } of ties) {
      if (isExcused(number) || witness.issues.get(number)?.wasRetired) continue;
      const told = all
        .get(number)
        .comments.slice(earlier)
        .some(({ body }) => /❌|\*\*Withdrawn|Set the owner/.test(body));
      if (!holds(all.get(number)) && !told) yield `#${number} lost ${what} without a word.`;
    }
    for (const field of FIELDS) {
      const headline = new RegExp(`^[^\\n]*(Set|Cleared) the ${field} of`, "i");
      // A branch that people rebase and then merge too brings the same pending commit twice.
      const identity = ({ oid, message }) => (message.includes("Stepsync-Command: ") ? message : oid);
      const commits = new Set(
        repo
          .commits()
          .filter(({ message }) => headline.test(message))
          .map(identity),
      ).size;
      if (commits > made[field]) yield `${made[field]} edits of the ${field} made ${commits} commits.`;
    }
  }

  return {
    acts,
    violations,
    before(does) {
      if (OVERRULING.test(does)) ties = [];
    },
  };
}
