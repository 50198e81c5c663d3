import { can } from "../model/access.ts";
import { fullName } from "../model/addresses.ts";
import { bypasses } from "../model/protection.ts";
import { found } from "../model/refusal.ts";
import type { Rules } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { appJson } from "../shapes/accounts.ts";
import { ok, route } from "./route.ts";

const ADMIN_ROLE_ID = 5;

function rulesJson({ pullRequest, approvals, checks, mergeQueue }: Rules): object[] {
  const review = {
    required_approving_review_count: approvals,
    dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_review_thread_resolution: false,
  };
  const status = {
    required_status_checks: checks.map((context) => ({ context })),
    strict_required_status_checks_policy: false,
  };
  const queue = {
    merge_method: mergeQueue?.toUpperCase(),
    grouping_strategy: "ALLGREEN",
    check_response_timeout_minutes: 60,
    max_entries_to_build: 100,
    max_entries_to_merge: 1,
    min_entries_to_merge: 1,
    min_entries_to_merge_wait_minutes: 0,
  };
  return [
    { type: "deletion" },
    { type: "non_fast_forward" },
    ...(pullRequest ? [{ type: "pull_request", parameters: review }] : []),
    ...(checks.length > 0 ? [{ type: "required_status_checks", parameters: status }] : []),
    ...(mergeQueue ? [{ type: "merge_queue", parameters: queue }] : []),
  ];
}

const bypassActorJson = (world: World, name: string) => ({
  actor_type: name === "admin" ? "RepositoryRole" : "Integration",
  actor_id: name === "admin" ? ADMIN_ROLE_ID : appJson(world, world.account(name)).id,
  bypass_mode: "always",
});

/** These know nothing of classic protection. */
export const ruleRoutes = [
  route("repos/get-branch-rules", "GET ~/rules/branches/{branch}", (request) => {
    const { repo } = request;
    const rules = repo.protections.get(request.param("branch"));
    const source = {
      ruleset_source_type: "Repository",
      ruleset_source: fullName(repo),
      ruleset_id: rules?.id,
    };
    return request.page(rules?.by === "ruleset" ? rulesJson(rules) : [], (_, rule) => ({
      ...rule,
      ...source,
    }));
  }),
  route("repos/get-repo-ruleset", "GET ~/rulesets/{ruleset_id}", (request) => {
    const { caller, world, repo } = request;
    const wanted = Number(request.param("ruleset_id"));
    const [branch, rules] = found(
      [...repo.protections].find(([, { id, by }]) => id === wanted && by === "ruleset"),
    );
    return ok({
      id: rules.id,
      name: `Protect ${branch}`,
      target: "branch",
      source_type: "Repository",
      source: fullName(repo),
      enforcement: "active",
      conditions: { ref_name: { include: [`refs/heads/${branch}`], exclude: [] } },
      rules: rulesJson(rules),
      current_user_can_bypass: bypasses(caller, repo, rules) ? "always" : "never",
      ...(can(caller, repo, "admin") && {
        bypass_actors: rules.bypass.map((name) => bypassActorJson(world, name)),
      }),
    });
  }),
];
