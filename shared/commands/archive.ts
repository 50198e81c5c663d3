import { posix } from "node:path";
import { findNamed } from "../plan/names.ts";
import { ARCHIVE_FOLDER, PLANS_FOLDER, parseProjectFile } from "../plan/project-file.ts";
import { isClosed } from "../plan/state.ts";
import { quoted } from "../render/command-words.ts";
import { code, count, line, series } from "../render/text.ts";
import { invalidLines } from "./choose-plan.ts";
import { defineCommand, forceFlag } from "./command.ts";
import { refuseWeakening } from "./draft.ts";
import { planReport, refuseActive } from "./plans.ts";
import { Refusal, UsageError } from "./refusal.ts";

export const archive = defineCommand({
  name: "archive",
  aliases: ["归档"],
  summary: "Move a plan to archive/",
  namesPlan: true,
  writes: true,
  params: {
    name: { kind: "word", help: "The plan" },
    force: forceFlag("Archive it although steps are unfinished"),
  },
  run({ name, force }, draft) {
    draft.planOption = name ?? draft.planOption;
    const plan = draft.plan();
    if (plan.file.format !== "project")
      throw new Refusal(`"${plan.name}" is read from ${plan.path}. Take it out of "sources" instead.`);
    const taken = draft.workspace.archive.get(plan.name);
    if (taken) throw new Refusal(`${taken.path} exists already. Rename one of the two.`);
    refuseWeakening(plan, undefined);
    const unfinished = plan.steps.filter((step) => !isClosed(step));
    if (unfinished.length > 0 && !force) {
      throw new Refusal(
        line`"${plan.name}" has ${count(unfinished.length, "unfinished step")}: ${series(unfinished, 10)}.`,
        ...draft.offerForce("archive it all the same", `archive ${quoted(plan.name)}`),
      );
    }
    const path = `${ARCHIVE_FOLDER}/${posix.basename(plan.path)}`;
    draft.write(path, plan.file.text);
    draft.replace(
      plan.file,
      undefined,
      new Map(draft.workspace.archive).set(plan.name, { path, load: () => plan.file }),
    );
    return planReport({ name: plan.name, path }, [
      [`Archived the plan "${plan.name}".`],
      line`${draft.hint(`restore ${quoted(plan.name)}`)} brings it back.`,
    ]);
  },
});

export const restore = defineCommand({
  name: "restore",
  summary: "Bring a plan back from archive/",
  namesPlan: true,
  writes: true,
  params: { name: { kind: "word", help: "The plan" } },
  run({ name: given }, draft) {
    const archive = new Map(draft.workspace.archive);
    const names = [...archive.keys()];
    const wanted =
      given ??
      draft.planOption ??
      names.find((each) => names.length === 1 || each === draft.context.here?.plan);
    const name = findNamed(names, String, wanted ?? "");
    const archived = archive.get(name ?? "")?.load();
    if (name === undefined || !archived) {
      throw new UsageError(
        names.length > 0 ? line`Name an archived plan: ${series(names.map(code))}.` : "No plan is archived.",
      );
    }
    if (archived.format !== "project")
      throw new Refusal(`"${name}" was archived by its own tool, as ${archived.path}. Move its folder back.`);
    refuseActive(draft, name);
    if (!archived.plan) throw new UsageError(...invalidLines(archived));
    const path = `${PLANS_FOLDER}/${posix.basename(archived.path)}`;
    draft.write(archive.get(name)?.path ?? archived.path, undefined);
    archive.delete(name);
    draft.replace(undefined, parseProjectFile(path, archived.text), archive);
    return planReport({ name, path }, [[`Restored the plan "${name}".`]]);
  },
});
