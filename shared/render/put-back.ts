import type { StepView } from "../plan/state.ts";
import { codeBlock, escapeInline, paragraphs } from "./markdown.ts";
import { MAX_BODY } from "./marker.ts";
import { shortName } from "./page.ts";
import { fitted } from "./prose/excerpt.ts";

const MAX_QUOTED = MAX_BODY - 4000;

type Refused =
  | { kind: "title" | "heading" | "notes" | "assign" | "unassign"; subject: string }
  | { kind: "attach"; number: number }
  | { kind: "link" | "unlink"; blocker: StepView };

/** Code keeps every character, so the text can be copied back in. */
const quoted = (text: string, language: string): string =>
  fitted(text, MAX_QUOTED, (start, cut) =>
    paragraphs(codeBlock(start, language), cut && "… The rest is in this issue's edit history."),
  );

/** What a reply says of an edit that the plan did not take. */
export function putBackNote(edit: Refused): string {
  switch (edit.kind) {
    case "title":
    case "heading":
      return paragraphs(
        "So the title follows the plan again. It had been changed to:",
        quoted(edit.subject, "text"),
      );
    case "notes":
      return paragraphs(
        "So the notes follow the plan again. They had been changed to:",
        quoted(edit.subject, "markdown"),
      );
    case "assign":
      return `So ${escapeInline(edit.subject)} is unassigned again.`;
    case "unassign":
      return `So the step still belongs to ${escapeInline(edit.subject)}.`;
    case "attach":
      return `So #${edit.number} is detached again.`;
    case "link":
      return `So the link that had this issue blocked by ${shortName(edit.blocker)} is removed.`;
    case "unlink":
      return `So this issue is blocked by ${shortName(edit.blocker)} again.`;
  }
}
