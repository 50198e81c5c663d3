import type { Problem } from "../plan/problem.ts";
import { paragraphs } from "./markdown.ts";
import { type Blocks, problemBlock } from "./page.ts";

const NOTICE_END = "<!-- /stepsync notice -->";

/** The last good content of a tracking issue, under a notice of what is wrong now. */
export function withNotice(content: string, problems: Problem[]): Blocks {
  const notice = paragraphs(
    "> [!CAUTION]\n> **The plan is invalid.** Its issues stay as they are until it is mended, and then this notice goes.",
    problemBlock(problems),
    NOTICE_END,
  );
  return [notice, content.split(NOTICE_END).at(-1)?.trim()];
}

export const MOVED_NOTE =
  "<sub>This was typed in the part above, which follows the plan, so it has moved here:</sub>";

export const REOPENED_NOTE =
  "This issue closes by itself when the plan's last step is done. To put the plan away sooner, comment `/project archive --force`.";

/** `why` is what has gone, or the number of the issue that this one is a twin of. */
export function retiredNote(why: "step" | "plan" | "archived" | number): string {
  const reasons = {
    step: "This is no longer in the plan.",
    plan: "The plan has been removed.",
    archived: "The plan is archived. `/project restore` on its tracking issue brings it back.",
  };
  return `> [!NOTE]\n> ${typeof why === "number" ? `This is a duplicate of #${why}.` : reasons[why]}`;
}
