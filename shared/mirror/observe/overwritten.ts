import type { GitHub } from "../../github/client.ts";
import { readVersions, type Version } from "../../github/edits.ts";
import { VERSIONS_LISTED } from "../../github/issues.ts";
import { fingerprint } from "../../plan/names.ts";
import { type Body, parseBody } from "../../render/marker.ts";
import type { OurIssue } from "../diff/state.ts";
import { withEditRestored } from "../diff/typed-text.ts";

// GitHub has no conditional edit, so our write can land on top of one that a person saved after our look.
// The marker names the version that we saw, and any that lies between the two is taken from the history.

/** The issues with such edits back in their `parts`. It takes no request unless there is one. */
export async function withOverwrittenEdits(
  github: GitHub,
  issues: ReadonlyMap<number, OurIssue>,
): Promise<Map<number, OurIssue>> {
  const restored = await Promise.all(
    [...issues.values()].filter(mayHaveLost).map((issue) => restore(github, issue)),
  );
  return new Map([...issues, ...restored.map((issue) => [issue.number, issue] as const)]);
}

/** From our last write back to the version that it was made from, with both. */
function sinceLook<Item extends Pick<Version, "id" | "actor">>(versions: Item[], { by, saw }: Look): Item[] {
  const seen = versions.findIndex(({ id }) => fingerprint(id) === saw);
  const unseen = seen < 0 ? versions : versions.slice(0, seen + 1);
  const write = unseen.findIndex(({ actor }) => actor.login === by);
  return write < 0 ? [] : unseen.slice(write);
}

type Look = NonNullable<OurIssue["marker"]["look"]>;

function mayHaveLost({ marker: { look, retired }, versions }: OurIssue): boolean {
  if (!look || retired) return false;
  // Later edits can push the version that we saw off the list, and our write with it.
  const isCut =
    versions.length >= VERSIONS_LISTED && !versions.some(({ id }) => fingerprint(id) === look.saw);
  return (isCut ? versions : sinceLook(versions, look).slice(0, -1)).some(
    ({ actor }) => actor.login !== look.by,
  );
}

async function restore(github: GitHub, issue: OurIssue): Promise<OurIssue> {
  const look = issue.marker.look as Look;
  const all = await github.remember(`versions ${issue.versions[0]?.id}`, () => readVersions(github, issue));
  const versions = sinceLook(all, look)
    .map(({ actor, body }) => ({ isOurs: actor.login === look.by, parts: parseBody(body ?? "") }))
    .reverse();
  let [{ parts }, base] = [issue, versions[0]?.parts as Body];
  for (const [index, version] of versions.entries()) {
    const next = versions[index + 1];
    if (version.isOurs) base = version.parts;
    // A page that was open for long brings an old marker back, and later writes have seen what came before them.
    else if (index > 0 && next?.isOurs && next.parts.marker?.look?.saw === look.saw)
      parts = withEditRestored(parts, base, version.parts);
  }
  // The body now differs from what the marker should be, so it is written again with a new look.
  return { ...issue, parts, marker: { ...issue.marker, look: undefined } };
}
