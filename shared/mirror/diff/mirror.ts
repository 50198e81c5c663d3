import type { GitHub } from "../../github/client.ts";
import type { Repository } from "../../github/repository.ts";
import type { StepView } from "../../plan/state.ts";
import type { Site } from "../../render/page.ts";
import type { OurIssue } from "../observe/find-issues.ts";
import type { Snapshot } from "../observe/snapshot.ts";
import { type Pairing, pair } from "./match-plans.ts";

/** The plans beside their issues: all that a diff needs, with no way to reach GitHub. */
export interface Mirror extends Pairing {
  site: Site;
  issues: Map<number, OurIssue>;
  features: GitHub["features"];
  /** The login that writes. */
  viewer: string;
  /** By plan: Markdown that leads to the commands which await merging. */
  awaiting: Map<string, string>;
}

export const filesUrl = ({ url }: Pick<Repository, "url">, ref = "HEAD"): string => `${url}/blob/${ref}`;

export function buildMirror(
  snapshot: Omit<Snapshot, "oid">,
  issues: Map<number, OurIssue>,
  surroundings: Pick<Mirror, "features" | "viewer" | "awaiting"> & { url: string },
): Mirror {
  const { url, features, viewer, awaiting } = surroundings;
  const { workspace } = snapshot;
  const pairing = pair(snapshot, issues);
  // By name, so that it also serves views of these plans from other branches.
  const issueOf = ({ plan, id }: StepView): number | undefined => {
    const step = workspace.plans.find(({ name }) => name === plan.name)?.byId.get(id);
    const number = step && pairing.byStep.get(step)?.issue?.number;
    return number && number > 0 ? number : undefined;
  };
  return {
    ...pairing,
    issues,
    features,
    viewer,
    awaiting,
    site: { workspace, filesUrl: filesUrl({ url }), issueOf },
  };
}
