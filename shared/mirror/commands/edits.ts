import type { GitHub } from "../../github/client.ts";
import { type Deed, readEvent, readVersions } from "../../github/edits.ts";
import { filterTogether } from "../../github/filter-together.ts";
import { readThread } from "../../github/threads.ts";
import { fingerprint } from "../../plan/names.ts";
import type { Settings } from "../../plan/settings.ts";
import { parseBody } from "../../render/marker.ts";
import { issueTitle } from "../../render/step-issue.ts";
import { editsOf } from "../diff/edits.ts";
import type { Mirror } from "../diff/mirror.ts";
import type { IssueEdit, StepEdit } from "../diff/state.ts";
import { notesOf, notesPrint } from "../diff/typed-text.ts";
import { isNamedBot, mayChangePlans } from "../observe/trust.ts";
import type { Request } from "./request.ts";

/** The deeds that made an edit, newest first, and whether the plan has changed the same text since they began. */
interface Origin {
  deeds: Deed[];
  isStale: boolean;
}

/** The requests that edits to steps' issues stand for. It takes no request unless there is an edit. */
export async function editRequests(github: GitHub, mirror: Mirror): Promise<Request[]> {
  const { settings } = mirror.workspace;
  return (await Promise.all(editsOf(mirror).map((edit) => requestFor(github, settings, edit)))).flat();
}

/** None if nobody provably made it since the upgrade, or if a bot did that the settings do not name. */
async function requestFor(github: GitHub, settings: Settings, edit: IssueEdit): Promise<Request[]> {
  const { number, marker } = edit.issue;
  const { deeds, isStale } = await originOf(github, edit);
  const isHeard = ({ at, actor }: Deed): boolean =>
    at >= (marker.since ?? 0) && (!actor.isBot || isNamedBot(settings, actor));
  const [latest] = deeds;
  if (!latest || !deeds.every(isHeard)) return [];
  // A writer who ticks a box saves the whole text, but does not vouch for what someone else typed in it.
  const [thread, [barred]] = await Promise.all([
    readThread(github, number, latest.at),
    filterTogether(deeds, async ({ actor }) => !(await mayChangePlans(github, settings, actor))),
  ]);
  if (!thread) return [];
  const author = (barred ?? latest).actor;
  return [{ key: latest.id, at: latest.at, author, thread, commands: [], edit: { ...edit, isStale } }];
}

async function originOf(github: GitHub, edit: IssueEdit): Promise<Origin> {
  if (edit.kind === "notes") return originOfNotes(github, edit);
  const event = await readEvent(
    github,
    edit.issue,
    edit.kind === "heading" ? "title" : edit.kind,
    edit.subject,
  );
  const planned = edit.kind === "title" && issueTitle(edit.step.name);
  const isStale =
    !!planned && fingerprint(planned) !== edit.issue.marker.title && planned !== event?.previousTitle;
  return { deeds: event ? [event] : [], isStale };
}

/** Goes back through the body's versions to the last one that has the notes as its marker records them. */
async function originOfNotes(github: GitHub, { issue, step, subject }: StepEdit): Promise<Origin> {
  const all = (await readVersions(github, issue)).map((version) => {
    const { marker, content } = parseBody(version.body ?? "");
    return { ...version, recorded: marker?.text, print: notesOf(content)?.print };
  });
  // Any newer ones were saved after the issue was read, and have their turn next.
  const versions = all.slice(
    Math.max(
      0,
      all.findIndex(({ print }) => print === notesPrint(subject)),
    ),
  );
  const untouched = versions.findIndex(({ print, recorded }) => print && print === recorded);
  const edited = versions[0]?.print === notesPrint(subject) ? versions.slice(0, Math.max(0, untouched)) : [];
  const deeds = edited.filter(({ print, recorded }, index) => {
    const earlier = versions[index + 1];
    return !print || print !== earlier?.print || recorded !== earlier.recorded;
  });
  // The plan may have taken an earlier one of these edits, in a run that stopped before it recorded that.
  const begunFrom = [
    issue.marker.text,
    ...edited.flatMap(({ print, recorded }) => (recorded === issue.marker.text ? print : [])),
  ];
  return { deeds, isStale: !begunFrom.includes(notesPrint(step.notes)) };
}
