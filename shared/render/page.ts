import { lostOutputs } from "../plan/outputs.ts";
import { formatProblem, type Problem } from "../plan/problem.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { renderBrief } from "./brief.ts";
import {
  codeBlock,
  details,
  escapeInline,
  type IssueOf,
  inlineCode,
  paragraphs,
  quotation,
  spansToMarkdown,
} from "./markdown.ts";
import { renderGraph } from "./mermaid.ts";
import type { Standing } from "./outside.ts";
import { type Defused, defuse } from "./prose/defuse.ts";
import { fitted } from "./prose/excerpt.ts";
import { progressText } from "./steps.ts";
import { type Span, shorten } from "./text.ts";

/** What the pages that we write on GitHub need to know about their surroundings. */
export interface Site {
  /** How outside dependencies stand, by id, where that is known. */
  standings?: ReadonlyMap<string, Standing>;
  workspace: Workspace;
  /** Where the repository's files are shown, without a closing slash. */
  filesUrl: string;
  issueOf: IssueOf;
}

/** A page, as blocks of Markdown from the most to the least needed. */
export type Blocks = (string | false | undefined)[];

const encodePart = (part: string): string =>
  encodeURIComponent(part).replace(/[()]/g, (bracket) => (bracket === "(" ? "%28" : "%29"));

const fileUrl = (filesUrl: string, path: string): string =>
  `${filesUrl}/${path.split("/").map(encodePart).join("/")}`;

export const fileLink = ({ filesUrl }: Pick<Site, "filesUrl">, path: string): string =>
  `[${inlineCode(path)}](${fileUrl(filesUrl, path)})`;

export const spans = ({ issueOf }: Site, parts: Span[]): string => spansToMarkdown(parts, issueOf);

/** The level of the headings that `section` writes. */
const SECTION_LEVEL = 3;

interface Placing {
  /** It stands under a heading or a label of ours, so its own headings must be lower. */
  under?: boolean;
  frame?(defused: Defused, cut: boolean): string;
}

/** A person's Markdown from the file at `path`, in at most `most` characters. */
export function excerpt(
  site: Pick<Site, "filesUrl">,
  path: string,
  text: string,
  most: number,
  { under = true, frame = ({ markdown }) => markdown }: Placing = {},
): string {
  const setting = { filesUrl: site.filesUrl, path, topHeading: SECTION_LEVEL + (under ? 1 : 0) };
  return fitted(text, most, (start, cut) =>
    paragraphs(frame(defuse(start, setting), cut), cut && `… The rest is in ${fileLink(site, path)}.`),
  );
}

/** Remarks, each under a line that says whose it is or from when. */
export const remarks = (site: Site, plan: PlanView, items: [label: string, text: string][]): string =>
  paragraphs(
    ...items.map(([label, text]) => {
      const heading = label.trim() && `**${escapeInline(shorten(label.trim(), 100))}**`;
      return quotation(paragraphs(heading, excerpt(site, plan.path, text, 1000)));
    }),
  );

/** Joins the blocks, leaving out whole ones that do not fit, so that no fence or table is left open. */
export function fitBlocks(blocks: Blocks, room: number, rest: string): string {
  const whole = paragraphs(...blocks);
  if (whole.length <= room) return whole;
  const note = `… The rest is in ${rest}.`;
  let left = room - note.length;
  const kept = blocks.filter((block) => {
    const fits = block && block.length + 2 <= left;
    if (fits) left -= block.length + 2;
    return fits;
  });
  return left < 0 ? "" : paragraphs(...kept, note);
}

function capped(items: string[], most: number): string[] {
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...more];
}

export const bullets = (items: string[], most = 50): string =>
  capped(items, most)
    .map((item) => `- ${item}`)
    .join("\n");

/** For items that name an issue: in a list, GitHub would repeat its title after each number. */
export const rows = (items: string[], most: number): string => capped(items, most).join("\n");

export const table = (head: string[], body: string[][]): string =>
  [head, head.map(() => "---"), ...body]
    .map((cells) => `| ${cells.map((cell) => cell.replace(/(?<!\\)((?:\\\\)*)\|/g, "$1\\|")).join(" | ")} |`)
    .join("\n");

export const shortName = (step: StepView): string => escapeInline(shorten(step.name, 120));

export function progressBar(plan: PlanView): string {
  const filled = plan.total === 0 ? 0 : Math.floor((plan.done / plan.total) * 10);
  return `${"🟩".repeat(filled)}${"⬜".repeat(10 - filled)} **${progressText(plan)}**${plan.complete ? " 🎉" : ""}`;
}

export function graphBlock(site: Site, plan: PlanView): string {
  if (!plan.steps.some(({ links }) => links.length > 0)) return "";
  const { source, whole } = renderGraph(plan, (step) => lostOutputs(site.workspace.files, step).length > 0);
  return paragraphs(
    codeBlock(source, "mermaid"),
    !whole && `Only part of the graph is drawn. All of it is in ${fileLink(site, plan.path)}.`,
  );
}

export const briefBlock = ({ workspace }: Site, plan: PlanView): string =>
  details("Brief for the next agent", codeBlock(renderBrief(workspace, plan, { prefix: "stepsync" })));

export function problemBlock(problems: Problem[]): string {
  const shown = problems.slice(0, 20).map((problem) => shorten(formatProblem(problem), 1000));
  return codeBlock(
    [...shown, ...(problems.length > 20 ? [`… and ${problems.length - 20} more`] : [])].join("\n"),
  );
}
