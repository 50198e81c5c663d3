import { gates } from "../plan/model.ts";
import { isMet } from "../plan/outside.ts";
import type { Link, StepView } from "../plan/state.ts";
import { inlineCode } from "./markdown.ts";

/** What was last seen of an outside dependency. `unvouched`: completed, but not provably by a writer. */
export const STANDINGS = ["open", "completed", "dropped", "unvouched", "unreadable"] as const;

export type Standing = (typeof STANDINGS)[number];

const CAUSES: Partial<Record<Standing, string>> = {
  completed: "is complete, but that is not in the plan yet",
  dropped: "was closed without being completed",
  unvouched: "was closed by someone who has no write permission there",
  unreadable: "cannot be read: it does not exist, or is in another repository that is not public",
};

/** An item of a step's dependencies. The id is a reference and nothing else, so it can stand bare and link. */
export function outsideItem(step: StepView, link: Link, standing: Standing | undefined): string {
  const { id } = link;
  if (!gates(link)) return `${id} (related)`;
  if (isMet(step, id)) return `✅ ${id}`;
  const cause = standing && CAUSES[standing];
  if (!cause) return id;
  return `⚠️ ${id} ${cause}. This step goes on waiting, unless you comment ${inlineCode(`/project met ${id}`)}.`;
}
