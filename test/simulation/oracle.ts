import { markerOf } from "../support/marker.ts";
import { ofAdopted } from "./adoption.ts";
import { childrenOf, isBlocked, isClosed, readPlans, waitsOn, withInherited } from "./plan.ts";
import { byHost, mirrored } from "./witness.ts";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const OUR_LABEL = /^(project:|needs:(?!triage)|plan:(?!enterprise))/;

const MEMBER = /^@?(ana|ben|maintainer)$/;
const tokensIn = (text = "") => text.match(/T\d+x/g);
const isWithdrawal = (body) => body.includes("**Withdrawn.**");

/** What is wrong once all has settled. It goes by the plan's text and the stand-in's state, never by the engine's diff. */
export function* violations({ repo, features }, witness, expected) {
  const all = new Map(repo.issues().map((issue) => [issue.number, issue]));
  const ours = mirrored(repo);
  const plans = readPlans(repo).map((plan) => ({ ...plan, steps: withInherited(plan.steps) }));
  yield* ofMirror(plans, ours, features, expected);
  const active = plans.filter(({ archived }) => !archived);
  yield* ofAdopted(repo, active, expected, (name) => OUR_LABEL.test(name));
  yield* ofCommands(repo, all, witness, expected);
  yield* ofNotes(ours.filter(byHost), witness);
  yield* expected.edits.violations(all);
  for (const { number, what, isThere } of expected.work)
    if (all.has(number) && !isThere(all.get(number))) yield `#${number} lost ${what}.`;
  for (const { id, number } of [...expected.canceled, ...expected.merged]) {
    const step = plans.flatMap(({ steps }) => steps).find((each) => each.id === id);
    const refused = all.get(number).comments.some(({ body }) => body.includes("❌") || isWithdrawal(body));
    if (step && !isClosed(step) && !refused && !expected.everLocked.has(number))
      yield `The closing of #${number} was neither taken nor refused.`;
  }
  if (repo.labels().some(({ name }) => name === "stepsync:lease")) yield "The lease was left behind.";
}

function* ofMirror(plans, ours, features, expected) {
  const live = liveAmong(ours, plans, expected.guard);
  const active = plans.filter((plan) => isMirrored(plan, live));
  const mismatch = mismatchOf(active, live);
  if (mismatch) return yield mismatch;

  const reopened = (number) => expected.work.some((each) => each.reopened && each.number === number);
  for (const { number, state, marker } of ours)
    if (marker?.retired && state === "open" && !reopened(number)) yield `#${number} is retired but open.`;
  for (const plan of active) {
    const own = live.filter(({ marker }) => marker.plan === plan.name);
    yield* ofPlan(plan, own, ours, features, expected);
  }
}

/** The issues that are not retired, but for those of a finished plan that went together with its tracking issue or label. */
export function liveAmong(issues, plans, { trackingLost }) {
  const live = issues.filter(({ marker }) => marker && !marker.retired);
  const isLost = (plan) =>
    trackingLost &&
    !plans.some(({ name, archived }) => name === plan && !archived) &&
    live.every(({ marker, state }) => marker.plan !== plan || state === "closed");
  return live.filter(({ marker }) => !isLost(marker.plan));
}

/** A plan gets no issue until it has a step. */
export const isMirrored = ({ archived, name, steps }, live) =>
  !archived && (steps.length > 0 || live.some(({ marker }) => marker.plan === name));

/** Unless each plan and step has one live issue, what is wrong. */
export function mismatchOf(active, live) {
  const found = live
    .flatMap(({ marker: { kind, plan, id } }) => (kind === "group" ? [] : `${kind} ${plan} ${id}`))
    .sort();
  const wanted = active.flatMap(({ name, steps }) => [
    `plan ${name} `,
    ...steps.map(({ id }) => `step ${name} ${id}`),
  ]);
  return same(found, wanted.sort())
    ? undefined
    : `The live issues are [${found}], and should be [${wanted}].`;
}

function* ofPlan(plan, live, ours, features, expected) {
  const { steps } = plan;
  const groups = live.filter(({ marker }) => marker.kind === "group");
  const below = ({ subIssues }) =>
    subIssues.flatMap((number) => {
      const group = groups.find((each) => each.number === number);
      return group ? below(group) : number;
    });
  const numberOf = (id) => live.find(({ marker }) => marker.kind === "step" && marker.id === id).number;
  // A step stays in its group while that is near its place, which spares moving the others.
  const inOrder = (items) => (groups.length > 0 ? items.toSorted() : items);
  const isOurs = (number) => ours.some((issue) => issue.number === number);
  const numbersBelow = (parent) =>
    features.subIssues ? childrenOf(parent, steps).map(({ id }) => numberOf(id)) : [];
  // A long plan's table leaves the children to their parents' issues.
  const outline = (parent?) =>
    childrenOf(parent, steps).flatMap((step) => [step, ...(steps.length > 100 ? [] : outline(step))]);
  const tracking = live.find(({ marker }) => marker.kind === "plan");
  const counted = steps.filter(({ status }) => status !== "canceled");
  const complete = counted.length > 0 && counted.every(({ status }) => status === "done");
  yield* differences(tracking, {
    state: [tracking.state, complete ? "closed" : "open"],
    labels: [
      tracking.labels.filter((name) => OUR_LABEL.test(name)),
      [`plan:${plan.name}`, "project:tracking"],
    ],
    order: [inOrder(below(tracking).filter(isOurs)), inOrder(numbersBelow(undefined))],
    groups: [groups.length > 0, childrenOf(undefined, steps).length > 100],
    rows: [
      inOrder(tracking.body.match(/#\d+(?= \|$)/gm) ?? []),
      inOrder(
        (groups.length > 0
          ? groups.map(({ number }) => number)
          : outline().map(({ id }) => numberOf(id))
        ).map((number) => `#${number}`),
      ),
    ],
    notice: [tracking.body.includes("The plan is invalid"), false],
  });

  for (const step of steps) {
    const issue = live.find(({ number }) => number === numberOf(step.id));
    const closure = { done: "completed", canceled: "not_planned" }[step.status] ?? "open";
    const blockers = features.dependencies ? (step.deps ?? []).map(numberOf) : [];
    // A link that only an erased marker told from a person's has to stay.
    const mayStay = (number) => expected.unmarked.has(number) || expected.unmarked.has(issue.number);
    // So does a person's link to an issue that was retired before any run saw the link.
    const isTheirs = (number) =>
      expected.linkedByHand.has(`${issue.number} ${number}`) &&
      ours.some((each) => each.number === number && each.marker?.retired);
    const links = issue.blockedBy.filter(
      (number) => blockers.includes(number) || (isOurs(number) && !mayStay(number) && !isTheirs(number)),
    );
    const checkpoint = issue.comments.findLast(({ body }) => body.includes("📍"))?.body ?? "";
    yield* differences(issue, {
      title: [byHost(issue) ? issue.title : step.name, step.name],
      number: [issue.number, byHost(issue) ? issue.number : step.issue],
      notes: [
        tokensIn(
          /<!-- stepsync:v1[\s\S]*?<!-- stepsync:notes.*-->([\s\S]*)<!-- \/stepsync notes/.exec(
            issue.body,
          )?.[1],
        ),
        tokensIn(step.notes),
      ],
      owner: [
        isClosed(step) || !MEMBER.test(step.owner) || issue.assignees.includes(step.owner.replace("@", "")),
        true,
      ],
      state: [issue.state === "open" ? "open" : issue.stateReason, closure],
      labels: [
        issue.labels.filter((name) => OUR_LABEL.test(name)),
        [...labelsOf(step, plan), ...(byHost(issue) ? [] : ["project:adopted"])].sort(),
      ],
      order: [issue.subIssues.filter(isOurs), numbersBelow(step)],
      links: [links.sort(), blockers.sort()],
      checkpoint: [issue.locked || checkpoint.includes(step.checkpoint?.done ?? ""), true],
    });
  }
}

function* differences({ number }, aspects) {
  for (const [aspect, [is, should]] of Object.entries(aspects)) {
    if (!same(is, should))
      yield `#${number} has ${aspect} ${JSON.stringify(is)}, and should have ${JSON.stringify(should)}.`;
  }
}

function labelsOf(step, { name, steps }) {
  if (isClosed(step)) return [`plan:${name}`];
  const waiting = waitsOn(step, steps);
  const state =
    { in_progress: "in-progress", deferred: "deferred" }[step.status] ??
    (isBlocked(step, steps) ? "blocked" : "ready");
  return [
    `plan:${name}`,
    `project:${state}`,
    ...(steps.length > 100 ? [] : waiting).map((id) => `needs:${id}`),
  ].sort();
}

/** A force push can discard a command's commit, after which it may rightly be made again. */
function* ofCommands(repo, all, witness, expected) {
  const commits = repo.commits();
  for (const { comment, token, allowed, accepted } of expected.commands) {
    const name = comment ? `"${comment.body}"` : `The remote command ${token}`;
    const thread = comment && all.get(comment.issue);
    const replies = thread?.comments.filter(({ body }) => markerOf(body)?.key === comment.nodeId) ?? [];
    if (replies.length > 1 || (thread && !thread.locked && replies.length === 0))
      yield `${name} has ${replies.length} replies.`;

    const effects = witness.effects.get(token) ?? [];
    const standing = commits.filter(
      ({ oid, message }) => effects.includes(oid) || (comment && message.endsWith(comment.nodeId)),
    );
    const refused = replies[0]?.body.includes("❌");
    if (standing.length > 1) yield `${name} took effect ${standing.length} times.`;
    if (standing.length > 0 && (refused || !allowed)) yield `${name} took effect, though it was refused.`;
    // A command from a terminal, or one whose issue is gone, is withdrawn on another issue or nowhere.
    const places = thread ? [thread] : [...all.values(), ...repo.pulls()];
    const withdrawn =
      (expected.guard.isOn &&
        (expected.everLocked.size > 0 || witness.issueDeleted || expected.guard.branchVanished)) ||
      places.some(({ comments }) => comments.some(({ body }) => isWithdrawal(body)));
    const overtaken =
      comment?.body.includes("/project save") &&
      expected.guard.isOn &&
      expected.everFinished.has(expected.firstId(comment.body.split(/\s/)[2]));
    if (token && effects.length === 0 && (accepted || refused === false) && !withdrawn && !overtaken)
      yield `${name} was accepted, and took no effect.`;
  }
}

function* ofNotes(ours, witness) {
  for (const { number, comments } of ours) {
    const notes = (mark) =>
      comments
        .filter((comment) => byHost(comment) && comment.body.includes(mark))
        .map(({ body }) => body.slice(body.indexOf("\n")));
    const [freed, checkpoints] = [notes("is unblocked and ready"), notes("📍 **Checkpoint**")];
    if (freed.length > witness.issues.get(number).timesBlocked)
      yield `#${number} was told twice that it is free.`;
    if (checkpoints.some((text, index) => text === checkpoints[index - 1]))
      yield `#${number} has one checkpoint twice.`;
  }
}
