import { markerOf } from "../support/marker.ts";
import { adoption } from "./adoption.ts";
import { editing } from "./edits.ts";
import { FLAW, isAcyclic, isClosed, lineage, pathOf, readPlans, SECOND_PLAN, textOf } from "./plan.ts";
import { METHODS, protection } from "./protection.ts";
import { byHost, mirrored } from "./witness.ts";

const STATUSES = ["done", "in_progress", "pending", "done", "canceled", "deferred", "blocked"];
const OUR_LABELS = ["project:tracking", "plan:shop", "project:ready", "project:blocked", "project:adopted"];
const pick = (items, index) => items[index % items.length];

/** What people do in a history. It keeps a record of what they may expect for it. */
export function people({ repo }, hosts, witness, story) {
  const maintainer = repo.as("admin-maintainer");
  const firstIds = new Map();
  const expected = {
    commands: [],
    /** People's work on issues, each with a test of whether it is still there. */
    work: [],
    /** Issues closed as not planned, whose steps nothing else has touched. */
    canceled: new Set(),
    /** Issues that a merge closed, whose steps nothing else has touched. */
    merged: new Set(),
    everLocked: new Set(),
    unmarked: new Set(),
    trackingDeleted: false,
    linkedByHand: new Set(),
    /** Steps that someone has marked done, which leaves a pending checkpoint nothing to do. */
    everFinished: new Set(),
    /** A step is the same one under a new id. */
    firstId: (id) => firstIds.get(id) ?? id,
  };
  const contested = new Set();
  let tokens = 0;
  let mishap = false;
  let event = { b: 0, plan: 0 };
  const guard = protection(repo, witness, story.guard);
  /** The plan that the present event is about. */
  const readPlan = () => readPlans(repo).at(event.plan === 2 ? -1 : 0);
  const naming = () => (story.secondPlan ? ` --plan ${readPlan().name}` : "");
  const token = () => `T${++tokens}x`;
  const newStep = (deps) => {
    const signed = token();
    return { id: `s${tokens}`, name: `Step ${signed}`, status: "pending", deps };
  };
  const ours = () => repo.issues().filter((issue) => byHost(issue) && markerOf(issue.body));
  const leased = () => repo.labels().some(({ name }) => name === "stepsync:lease");
  const contest = (id) => {
    contested.add(id);
    for (const closings of [expected.canceled, expected.merged])
      for (const entry of closings) if (id === "all" || entry.id === id) closings.delete(entry);
  };

  /** A push mends its plan, if that was invalid. */
  function push(edit, flaw = "", plan = readPlan()) {
    const path = pathOf(plan);
    edit(plan);
    guard.land({ [path]: null, [pathOf(plan)]: textOf(plan) + flaw }, pick(METHODS, event.b));
  }
  const pushFirst = (edit, flaw = "") => push(edit, flaw, readPlans(repo)[0]);
  const pushStep = (edit) => (a, b) =>
    push(({ steps }) => steps.length > 0 && edit(pick(steps, a), steps, b));
  const onIssue =
    (act, fits = () => true, among = ours) =>
    (a, b) => {
      const issue = pick(among().filter(fits), a);
      if (issue) act(issue, b);
    };
  /** Adopted issues too. */
  const onAny = (act, fits?) => onIssue(act, fits, () => mirrored(repo).filter(({ marker }) => marker));
  const isStep = ({ body }) => markerOf(body).kind === "step";
  /** Any one of these can be mended from what is left. Several can leave nothing to go by. */
  const once =
    (act) =>
    (...args) => {
      if (mishap) return;
      mishap = true;
      witness.namesLost = true;
      contest("all");
      act(...args);
    };
  const keep = ({ number }, what, isThere) => expected.work.push({ number, what, isThere });
  const ownIssue = () => maintainer.openIssue({ title: `A person's issue ${token()}` }).number;

  const say = (words, person = maintainer) =>
    onAny(
      ({ number }, b) => {
        const [signed, id = "none"] = [token(), pick(readPlan().steps, b)?.id];
        const text = words(id, signed);
        const comment = person.comment(
          number,
          `/project ${text.replaceAll("\n/", `${naming()}\n/project `)}${naming()}`,
        );
        if (/^(start|reopen|complete)/.test(text)) contest(id);
        if (text.startsWith("complete")) expected.everFinished.add(expected.firstId(id));
        expected.commands.push({
          comment,
          token: text.includes(signed) && signed,
          allowed: person === maintainer,
        });
      },
      ({ locked }) => !locked,
    );
  const remote = (words) => (a) => {
    const command = { token: token(), allowed: true };
    expected.commands.push(command);
    hosts.remote(words(pick(readPlan().steps, a)?.id ?? "none", command.token) + naming(), () => {
      command.accepted = true;
    });
  };
  const close = (reason) =>
    onAny(
      ({ number, body }) => {
        const { kind, id, closed, retired } = markerOf(body);
        maintainer.close(number, reason);
        if (reason === "completed") expected.everFinished.add(expected.firstId(id));
        for (const entry of expected.merged) if (entry.number === number) expected.merged.delete(entry);
        const uncontested = !contested.has(id) && !contested.has("all") && !closed && !retired;
        if (kind === "step" && reason === "not_planned" && uncontested) expected.canceled.add({ id, number });
      },
      ({ state }) => state === "open",
    );

  const edits = editing(repo, witness, { onIssue, token, leased, expected });
  const reports = adoption(repo, { token, newStep, push, pushStep, contest, naming, expected });

  const acts = {
    ...edits.acts,
    ...reports.acts,
    "push add": (a, b) =>
      push(({ steps }) =>
        steps.splice(a % (steps.length + 1), 0, newStep(steps[b % 4] ? [steps[b % 4].id] : [])),
      ),
    "push remove": pushStep((step, steps) => {
      witness.namesLost = true;
      steps.splice(steps.indexOf(step), 1);
      for (const other of steps) {
        other.deps = other.deps?.filter((id) => id !== step.id);
        if (other.parent === step.id) other.parent = step.parent;
      }
    }),
    "push rename": pushStep((step) => {
      witness.namesLost = true;
      step.name = `Step ${token()}`;
    }),
    "push notes": pushStep((step) => {
      step.notes = [step.notes, token()].filter(Boolean).join("\n\n");
    }),
    "push owner": pushStep((step, _, b) => {
      step.owner = pick(["ana", "@ben", "agent", undefined], b);
    }),
    "push new id": pushStep((step, steps) => {
      const [old, { id }] = [step.id, newStep([])];
      contest(old);
      contest(id);
      firstIds.set(id, expected.firstId(old));
      step.id = id;
      for (const other of steps) {
        other.deps = other.deps?.map((dep) => (dep === old ? id : dep));
        if (other.parent === old) other.parent = id;
      }
    }),
    "push reorder": pushStep((step, steps, b) => {
      steps.splice(b % steps.length, 0, ...steps.splice(steps.indexOf(step), 1));
    }),
    "push deps": pushStep((step, steps, b) => {
      const [other, deps] = [pick(steps, b), step.deps ?? []];
      step.deps = deps.includes(other.id) ? deps.filter((id) => id !== other.id) : [...deps, other.id];
      if (!isAcyclic(steps)) step.deps = [];
    }),
    "push parent": pushStep((step, steps, b) => {
      const parent = pick(steps, b);
      contest("all");
      step.parent = lineage(parent, steps).includes(step) ? undefined : parent.id;
      if (!isAcyclic(steps)) for (const each of steps) each.deps = [];
    }),
    "push child": pushStep((step, steps, b) => {
      steps.splice(b % (steps.length + 1), 0, { ...newStep([]), parent: step.id });
    }),
    "push status": pushStep((step, _, b) => {
      contest(step.id);
      step.status = pick(STATUSES, b);
      if (step.status === "done") expected.everFinished.add(expected.firstId(step.id));
      if (isClosed(step)) step.checkpoint = undefined;
    }),
    "push invalid": () => pushFirst(() => {}, FLAW),
    "push plan renamed": (a) =>
      pushFirst((plan) => {
        contest("all");
        plan.name = pick(
          ["shop", "store", "market"].filter((name) => name !== plan.name),
          a,
        );
      }),
    "push plan archived": () =>
      pushFirst((plan) => {
        contest("all");
        witness.namesLost = true;
        plan.archived = !plan.archived;
      }),
    "force push": (a) => {
      if (guard.isOn) return;
      contest("all");
      witness.namesLost = true;
      const { oid } = pick(repo.commits().slice(0, -1), a);
      maintainer.push({ "README.md": `Rewritten ${token()}\n` }, { from: oid, force: true });
    },
    "say add": say((_, signed) => `add Step ${signed}`),
    "say save": say((id, signed) => `start ${id} --force\n/save ${id} --done ${signed}`),
    "say add-comment": say((id, signed) => `add-comment ${id} ${signed}`),
    "say complete": say((id) => `complete ${id}`),
    "say start": say((id, signed) => `start ${id}\n/save ${id} --done ${signed}`),
    "say reopen": say((id) => `reopen ${id}`),
    "stranger says add": say((_, signed) => `add Step ${signed}`, repo.as("none-stranger")),
    "remote add": remote((_, signed) => `add Step ${signed}`),
    "remote add-comment": remote((id, signed) => `add-comment ${id} ${signed}`),
    sync: () => hosts.sync(),
    "close completed": close("completed"),
    "close not planned": close("not_planned"),
    reopen: onAny(
      ({ number, body }) => {
        contest(markerOf(body).id);
        // Nothing asks for a retired issue to stay closed.
        expected.work.push({ number, reopened: true, isThere: () => true });
        maintainer.reopen(number);
      },
      ({ state }) => state === "closed",
    ),
    "write in body": onIssue((issue, b) => {
      const signed = token();
      maintainer.edit(issue.number, {
        body: b % 2 ? `${signed}\n\n${issue.body}` : `${issue.body}\n\n${signed}`,
      });
      // Text that a run writes over comes back from the edit history, unless that write retired the issue.
      const mayBeLost = leased();
      keep(
        issue,
        `the text ${signed}`,
        ({ body }) => body.includes(signed) || (mayBeLost && witness.issues.get(issue.number).wasRetired),
      );
    }),
    label: onAny((issue, b) => {
      const name = pick(["bug", "needs:triage", "plan:enterprise"], b);
      maintainer.label(issue.number, name);
      keep(issue, `the label ${name}`, ({ labels }) => labels.includes(name));
    }),
    link: onAny((issue) => {
      const blocker = ownIssue();
      maintainer.block(issue.number, blocker);
      keep(issue, `the link to #${blocker}`, ({ blockedBy }) => blockedBy.includes(blocker));
    }),
    "attach own issue": onIssue((issue) => {
      const child = ownIssue();
      maintainer.attach(issue.number, child);
      // Under a tracking issue it is adopted, or else a reply names it.
      const name = new RegExp(`issue ${child} |#${child}\\b`, "i");
      const signed = /T\d+x/.exec(repo.issue(child).title)[0];
      const wasAnswered = ({ comments, locked }) =>
        locked || witness.effects.has(signed) || comments.some(({ body }) => name.test(body));
      keep(
        issue,
        `the sub-issue #${child}`,
        (now) => now.subIssues.includes(child) || (markerOf(issue.body).kind === "plan" && wasAnswered(now)),
      );
    }),
    "open pull request": () => {
      const branch = token();
      maintainer.push({ "README.md": branch }, { branch });
      maintainer.openPull({ head: branch });
    },
    "merge a closing": onAny(
      ({ number, body }, b) => {
        const { id, closed, retired } = markerOf(body);
        const uncontested = !contested.has(id) && !contested.has("all") && !closed && !retired;
        guard.merge({ "README.md": token() }, pick(METHODS, b), `Closes #${number}`);
        expected.everFinished.add(expected.firstId(id));
        contest(id);
        if (uncontested) expected.merged.add({ id, number });
      },
      (issue) => issue.state === "open" && isStep(issue),
    ),
    "merge ours": (a, b) => guard.mergeOurs(a, pick(METHODS, b)),
    "close ours": (a, b) => guard.closeOurs(a, b % 2 === 0),
    "push to ours": (a) => guard.pushToOurs(a),
    protect: () => guard.turnOn(),
    "copy marker": onIssue(({ title, body }) => {
      const copy = repo.as("none-stranger").openIssue({ title, body });
      keep(copy, "a stranger's copy", (now) => JSON.stringify(now) === JSON.stringify(copy));
    }),
    detach: onAny(
      ({ number }) => maintainer.detach(number),
      ({ parent }) => parent !== undefined,
    ),
    lock: onIssue(({ number }) => {
      expected.everLocked.add(number);
      maintainer.lock(number);
    }),
    "delete issue": onAny(
      once(({ number, body }) => {
        expected.trackingDeleted = markerOf(body)?.kind === "plan";
        guard.trackingLost = expected.trackingDeleted;
        maintainer.deleteIssue(number);
        witness.issues.delete(number);
        witness.issueDeleted = true;
      }),
    ),
    "delete label": once((a) => {
      const name = pick(OUR_LABELS, a);
      guard.trackingLost = name === "project:tracking";
      if (repo.labels().some((label) => label.name === name)) maintainer.deleteLabel(name);
    }),
    "erase marker": onIssue(
      once(({ number, body }) => {
        expected.unmarked.add(number);
        maintainer.edit(number, { body: body.replace(/^<!-- stepsync:v1 .*$/m, "") });
      }),
      (issue) =>
        !leased() &&
        isStep(issue) &&
        ours().some(({ body }) => Object.values(markerOf(body).children ?? {}).includes(issue.number)),
    ),
  };

  return {
    expected: Object.assign(expected, { guard, edits, written: reports.written }),
    guard,
    begin() {
      const chain = (size) => {
        const steps = [];
        while (steps.length < size) steps.push(newStep(steps.slice(-1).map(({ id }) => id)));
        // A first mirror then has three levels to make.
        if (story.nested)
          for (const step of steps.slice(1, 3)) Object.assign(step, { parent: step.deps[0], deps: [] });
        if (story.adopting) steps[story.seed % size].issue = reports.report();
        return steps;
      };
      const padding = story.long
        ? Array.from({ length: 100 - story.steps + (story.seed % 3) }, () => newStep([]))
        : [];
      const plan = (name, steps) => ({ [pathOf({ name })]: textOf({ content: { steps } }) });
      const pace = story.long ? "writes_per_minute: 5000\nwrites_per_hour: 5000\n" : "";
      const settings = pace + (story.guard === "auto-merge" ? "auto_merge: true\n" : "");
      maintainer.push({
        ...plan("shop", [...chain(story.steps), ...padding]),
        ...(story.secondPlan && plan(SECOND_PLAN, chain(2))),
        ...(settings && { ".github/stepsync.yml": settings }),
      });
      if (story.guard !== "none") guard.turnOn();
    },
    act(next) {
      event = next;
      edits.before(next.does);
      acts[next.does](next.a, next.b);
    },
    mend: () => readPlans(repo)[0].invalid && pushFirst(() => {}),
  };
}
