import { posix } from "node:path";
import type { Session } from "../../plan/model.ts";
import { type Problem, UnreadableFile } from "../../plan/problem.ts";
import type { Input, Reading } from "../reading.ts";
import { numberedPhase, readChecklist } from "./checklist.ts";
import { afterLabel } from "./dialects.ts";
import { type Outline, parseOutline } from "./outline.ts";

/** `Task 7: `, `**Task 7.1**: ` */
const LABEL = /^(\*\*)?Task\s*(\d+(?:\.\d+)*[a-z]?)(\*\*)?\s*[:：](\*\*)?\s*/i;

export const isAutonomous = (path: string, { headings, items }: Outline): boolean =>
  /(^|\/)task_list\.md$/i.test(path) ||
  (/^task list\b/i.test(headings[0]?.text ?? "") && items.some(({ text }) => LABEL.test(text)));

export function readAutonomous(input: Input, outline: Outline): Reading {
  const checklist = readChecklist(input, outline, {
    format: "autonomous",
    started: undefined,
    refine(item) {
      const [label = "", opening, number, ...closing] = LABEL.exec(item.text) ?? [];
      return {
        id: number ? `task-${number}` : "",
        name: afterLabel(item.text, label, opening, closing.some(Boolean)),
        ...numberedPhase(item),
      };
    },
  });
  const problems = [...checklist.problems];
  return {
    ...checklist,
    title: checklist.title?.replace(/^task list\s*[:：]\s*/i, "") ?? "",
    created: outline.rows.map((row) => /^[-*] Created:(.*)/i.exec(row)?.[1]?.trim()).find(Boolean) ?? "",
    sessions: readSessions(input, problems),
    problems,
  };
}

/** The sections of `progress.md`. The tasks are worth having without them, so a fault there only warns. */
function readSessions({ path, files }: Input, problems: Problem[]): Session[] {
  let text = "";
  try {
    text = files.read(posix.join(posix.dirname(path), "progress.md")) ?? "";
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
    problems.push(...thrown.problems.map((problem): Problem => ({ ...problem, severity: "warning" })));
  }
  const { rows, headings } = parseOutline(text);
  const isSession = (heading: { text: string }): boolean => /^session\s*\d/i.test(heading.text);
  const sections = headings.filter((heading) => heading.level <= 2 || isSession(heading));
  return sections.flatMap((heading, index) => {
    if (!isSession(heading)) return [];
    const [dated = "", date = ""] =
      /[-–—]?\s?(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)/.exec(heading.text) ?? [];
    const body = rows.slice(heading.row + 1, sections[index + 1]?.row).join("\n");
    return { date, summary: `${heading.text.replace(dated, "").trim()}\n\n${body.trim()}`.trim() };
  });
}
