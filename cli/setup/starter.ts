import { basename } from "node:path";
import * as z from "zod/mini";
import { EMPTY_LISTS, newPlanPath } from "../../shared/commands/plans.ts";
import { idFromName } from "../../shared/plan/names.ts";
import { planSchema } from "../../shared/plan/plan-schema.ts";
import { PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import { mapFields } from "../../shared/plan/step-fields.ts";
import { sameName, type Workspace } from "../../shared/plan/workspace.ts";
import { emitValue } from "../../shared/plan/yaml/emit.ts";
import type { Scaffold } from "./scaffold.ts";
import { sourceOffer } from "./sources.ts";

export const SCHEMA_FILE = ".schema.json";

const PLAN_HELP: Record<keyof typeof planSchema.shape, string> = {
  name: "The title. The plan's identity is its file's name.",
  created: "The day when it was made",
  context: "The goal and its constraints. Every brief includes it.",
  locked: "If true, steps may be added and finished, but not removed or weakened",
  protect: "Paths that stepsync run lets no agent change, unless its step lists them",
  max_in_progress: "How many steps may be in progress at a time",
  order: '"phases" if each phase waits on the one before; "steps" if each step does too',
  setup: "A shell command, or a list of them, that prepares each worktree of `run --parallel`",
  steps: "The work, in order",
  sessions: "A log, to which each saved checkpoint adds an entry",
};

const STEP_HELP = mapFields(({ help }) => help);

function helpFor(properties: object): Record<string, string> {
  if ("steps" in properties) return PLAN_HELP;
  return "outputs" in properties ? STEP_HELP : {};
}

/** The JSON Schema that editors complete and check plans with. */
const editorSchema = (): object =>
  z.toJSONSchema(planSchema, {
    target: "draft-7",
    override({ jsonSchema: { properties = {} } }) {
      for (const [key, description] of Object.entries(helpFor(properties)))
        properties[key] = { description, ...(properties[key] as object) };
    },
  });

// The example is a comment, so that pushing the starter as it is opens no issue for made-up work.
const starterPlan = (name: string, today: string): string => `# yaml-language-server: $schema=./${SCHEMA_FILE}
name:${emitValue("name", name, 0, { inline: true })}
created: ${today}

# The goal and its constraints. Every brief includes this.
context: ""

# Add steps with \`stepsync add NAME\`, or by hand in place of the [] below:
#
#   - id: cart                  # its identity, which survives renaming
#     name: Build the cart
#     outputs: [src/cart.ts]    # to complete it, each must exist, and one must have changed
#   - id: pay
#     name: Take payment
#     deps: [cart]              # blocked until cart is done
${EMPTY_LISTS}`;

/** Writes the schema, offers other tools' plans, and starts a plan if one is `named` or there is none at all. */
export async function addPlan(
  scaffold: Scaffold,
  { files, planFiles, archive, settings }: Workspace,
  { root, named, today }: { root: string; named: string | undefined; today: string },
): Promise<void> {
  scaffold.put(`${PLANS_FOLDER}/${SCHEMA_FILE}`, `${JSON.stringify(editorSchema(), null, 2)}\n`);
  const offered = await sourceOffer(files, settings);
  scaffold.notes.push(...offered);
  const names = [...planFiles.map(({ name }) => name), ...archive.keys()];
  if (named ? names.some((name) => sameName(name, named)) : names.length + offered.length > 0) return;
  const name = named ?? idFromName(basename(root).replace(/[^\p{L}\p{N}]+/gu, " "), new Set());
  scaffold.put(newPlanPath(name), starterPlan(name, today));
}
