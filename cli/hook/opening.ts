import type { Draft } from "../../shared/commands/draft.ts";
import { renderBrief } from "../../shared/render/brief.ts";
import { quoted } from "../../shared/render/command-words.ts";
import { count, spanText } from "../../shared/render/text.ts";
import { estimateTokens } from "../../shared/render/tokens.ts";
import { findFocus } from "./focus.ts";

const POINTER_TOKENS = 60;

/** What a session is told as it begins: a pointer, or the brief if it has just lost its context. */
export function openingContext(root: string, draft: Draft, compacted: boolean): string | undefined {
  const { workspace } = draft;
  const { open, plan, step } = findFocus(root, draft);
  if (open.length === 0)
    return workspace.invalid.length > 0 ? "A plan here is invalid. `stepsync check` says why." : undefined;
  if (plan && compacted) return renderBrief(workspace, plan, { prefix: "stepsync", ...(step && { step }) });

  // The pointer has no fence, so the only stored text in it is a plan's name, and only a plain one.
  const recall = "For earlier work: `stepsync recall TEXT`.";
  if (plan && quoted(plan.name) === plan.name) {
    const progress = `${plan.done}/${plan.total} done${step ? `, step ${step.number} in progress` : ""}`;
    const pointer = `Open plan: ${progress}. To resume it: ${spanText(draft.hint("brief", plan))}. ${recall}`;
    if (estimateTokens(pointer) <= POINTER_TOKENS) return pointer;
  }
  const brief = workspace.planFiles.length > 1 ? "brief --plan NAME" : "brief";
  return `${count(open.length, "open plan")}: \`stepsync list\`. To resume: \`stepsync ${brief}\`. ${recall}`;
}
