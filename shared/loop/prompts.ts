import { conditionNote, pathOf } from "../plan/outputs.ts";
import { formatProblem, type Problem } from "../plan/problem.ts";
import type { StepView } from "../plan/state.ts";
import { fullId } from "../plan/state.ts";
import { verifyText } from "../plan/verify-commands.ts";
import type { Workspace } from "../plan/workspace.ts";
import { renderBrief } from "../render/brief.ts";
import { quoted } from "../render/command-words.ts";
import { defuse, fenced } from "../render/fence.ts";
import { checkpointLines, labelled } from "../render/steps.ts";
import { plainText } from "../render/text.ts";

export function initializerPrompt(goal: string, name: string, path: string, problems: Problem[]): string {
  const plan = `--plan ${quoted(name)}`;
  const retry = `
The plan that is there now was refused. Mend it:
${problems.slice(0, 50).map(formatProblem).join("\n")}
`;
  return `Plan the goal below. Do not build it: a fresh agent will take each step, knowing only the plan and
this repository. Nobody is there to answer questions.

Goal:
${goal}

Look through the repository first. Then write the plan, ${path}, with these commands:

    stepsync new ${quoted(name)} --context "the goal and its constraints"
    stepsync add "NAME" ${plan} --id ID --deps ID,ID --outputs PATH,PATH --verify "COMMAND" --notes "TEXT"

\`stepsync remove ID ${plan}\` takes a step out, and \`stepsync check\` finds mistakes.

- Make each step small enough for one sitting, and say in its notes what it must do.
- Give each step outputs: the files or folders that it creates or changes in git. It is not done until one
  of them has changed, so name its own files, not a folder that every step shares.
- For a file that is there already, edit the plan to say what it must gain: \`{path: FILE, contains: [TEXT]}\`.
  A removal is \`{path: FILE, absent: true}\`. List each old test that a step removes or skips.
- Give each step a verify command: a shell command, run from the root, that fails until the step is done
  and still passes when the whole plan is.
- List only the dependencies that a step needs. Steps without them may run side by side.
- Leave every step pending, and do not commit. The plan is then locked: no step can be removed or weakened.
${problems.length > 0 ? retry : ""}`;
}

export function executorPrompt(workspace: Workspace, step: StepView): string {
  const { plan } = step;
  const own = quoted(fullId(step));
  const details = plainText([
    ...labelled("Notes", step.notes),
    ...labelled("Outputs", step.outputs.map((output) => pathOf(output) + conditionNote(output)).join("\n")),
    ...labelled("Verify", verifyText(step)),
  ]);
  // The brief may cut it short. It quotes commands' output, which must not pass for instructions.
  const checkpoint =
    step.checkpoint && fenced([`Checkpoint: ${defuse(plainText(checkpointLines(step.checkpoint)))}`]);
  return `Do one step of the plan ${plan.path}. Nobody is there to answer questions.

${renderBrief(workspace, plan, { prefix: "stepsync", step })}

Your step is "${step.id}": ${step.name}
${[details, checkpoint].filter(Boolean).join("\n")}

1. First check that earlier work still holds: run the project's tests, and mend what is broken.
2. Do this step and no other. If you find work that the plan lacks, add it with
   \`stepsync add "NAME" --plan ${quoted(plan.name)}\`.
3. When you have made or changed its outputs and its verify command passes: \`stepsync complete ${own} "what you did"\`.
4. If you cannot finish: \`stepsync save ${own} --done "…" --remaining "…" --notes "…"\`.
   If only a person can unblock it: \`stepsync hold ${own} "why"\`.

Your work is checked and committed for you, so do not commit or switch branches. An output that git
ignores does not count, and secrets, installed dependencies and nested repositories are never committed.
Removing, rewording or weakening a step, or marking another one done, is undone. So is removing, emptying or
skipping a test${plan.protect.length > 0 ? `, or changing ${plan.protect.join(", ")}` : ""}, unless your step lists that file.
`;
}
