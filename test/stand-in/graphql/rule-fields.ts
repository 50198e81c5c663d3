import { can } from "../model/access.ts";
import { bypasses } from "../model/protection.ts";
import type { RefNode, Resolvers } from "./resolvers.ts";

function classicRules({ repo, name }: RefNode) {
  const pattern = name.replace("refs/heads/", "");
  const rules = repo.protections.get(pattern);
  return rules?.by === "classic" ? { ...rules, pattern } : undefined;
}

/** A ref's classic protection. These know nothing of rule sets. */
export const ruleFields: Resolvers<RefNode> = {
  // The schema describes these as the rules that are enforced on the viewer.
  refUpdateRule(ref, _, caller) {
    const rules = classicRules(ref);
    if (!rules || bypasses(caller, ref.repo, rules)) return null;
    return {
      pattern: rules.pattern,
      allowsDeletions: false,
      allowsForcePushes: false,
      requiredApprovingReviewCount: rules.pullRequest ? rules.approvals : null,
      requiredStatusCheckContexts: rules.checks,
      viewerCanPush: can(caller, ref.repo, "write"),
    };
  },
  branchProtectionRule(ref, _, caller) {
    const rules = classicRules(ref);
    if (!rules || !can(caller, ref.repo, "admin")) return null;
    return {
      pattern: rules.pattern,
      isAdminEnforced: !rules.bypass.includes("admin"),
      requiresApprovingReviews: rules.pullRequest,
      requiredApprovingReviewCount: rules.pullRequest ? rules.approvals : null,
      requiresStatusChecks: rules.checks.length > 0,
      requiredStatusCheckContexts: rules.checks,
      restrictsPushes: false,
    };
  },
};
