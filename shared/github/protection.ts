import type { GitHub } from "./client.ts";
import { failedAs, ignoring } from "./errors.ts";

/** What keeps a commit from going straight to the default branch. */
export interface Protection {
  /** Whether this token's commits go through all the same. */
  viewerBypasses: boolean;
  /** Whether every rule set lets some App through. Unknown unless the token is an administrator's. */
  appBypasses: boolean | undefined;
  requiresChecks: boolean;
}

interface ClassicRules {
  refUpdateRule: {
    requiredApprovingReviewCount: number | null;
    requiredStatusCheckContexts: string[] | null;
    viewerCanPush: boolean;
  } | null;
  branchProtectionRule?: {
    requiresApprovingReviews: boolean;
    requiresStatusChecks: boolean;
    restrictsPushes: boolean;
  } | null;
}

/** The kinds of rule that refuse a new, signed commit. */
const BLOCKING = [
  "pull_request",
  "required_status_checks",
  "merge_queue",
  "update",
  "required_deployments",
  "workflows",
  "code_scanning",
];

const isOutright = (mode = "always"): boolean => mode === "always" || mode === "exempt";

/** Settings that the token may not see, or that the repository's plan or server lacks, are undefined. */
const ifVisible = <T>(request: Promise<{ data: T }>): Promise<T | undefined> =>
  request.then(({ data }) => data, ignoring("forbidden", "not-found"));

/** Both rule sets and classic protection count. Undefined if the branch takes direct commits. */
export async function readProtection(
  github: GitHub,
  branch: string,
  isAdmin: boolean,
): Promise<Protection | undefined> {
  const [all, classic] = await Promise.all([readRulesets(github, branch), readClassic(github, isAdmin)]);
  const protections = [...all, ...classic];
  if (protections.length === 0) return undefined;
  const apps = protections.map(({ appBypasses }) => appBypasses);
  return {
    viewerBypasses: protections.every(({ viewerBypasses }) => viewerBypasses),
    appBypasses: apps.includes(undefined) ? undefined : apps.every(Boolean),
    requiresChecks: protections.some(({ requiresChecks }) => requiresChecks),
  };
}

async function readRulesets({ octokit, at }: GitHub, branch: string): Promise<Protection[]> {
  const { repos } = octokit.rest;
  const rules = (await ifVisible(repos.getBranchRules({ ...at, branch, per_page: 100 }))) ?? [];
  const ids = new Set(
    rules.filter(({ type }) => BLOCKING.includes(type)).flatMap(({ ruleset_id }) => ruleset_id ?? []),
  );
  return Promise.all(
    [...ids].map(async (id) => {
      const ruleset = await ifVisible(repos.getRepoRuleset({ ...at, ruleset_id: id }));
      return {
        viewerBypasses: isOutright(ruleset?.current_user_can_bypass ?? "never"),
        appBypasses: ruleset?.bypass_actors?.some(
          ({ actor_type, bypass_mode }) => actor_type === "Integration" && isOutright(bypass_mode),
        ),
        requiresChecks: rules.some(
          ({ type, ruleset_id }) => ruleset_id === id && type === "required_status_checks",
        ),
      };
    }),
  );
}

/** `refUpdateRule` has only what binds the viewer, so an administrator is asked for the whole rule too. */
async function readClassic(github: GitHub, isAdmin: boolean): Promise<Protection[]> {
  const own = "refUpdateRule { requiredApprovingReviewCount requiredStatusCheckContexts viewerCanPush }";
  const whole = "branchProtectionRule { requiresApprovingReviews requiresStatusChecks restrictsPushes }";
  const ask = (fields: string) => github.read<ClassicRules | null>(`defaultBranchRef { ${fields} }`, 0);
  const rules = await ask(isAdmin ? `${own} ${whole}` : own).catch((thrown) => {
    // An administrator's fine-grained token may still lack the permission.
    if (isAdmin && failedAs(thrown, "forbidden")) return ask(own);
    throw thrown;
  });
  const [binding, full] = [rules?.refUpdateRule, rules?.branchProtectionRule];
  const needsChecks = Boolean(binding?.requiredStatusCheckContexts?.length);
  const binds =
    !!binding && (binding.requiredApprovingReviewCount !== null || needsChecks || !binding.viewerCanPush);
  if (!binds && !Object.values(full ?? {}).includes(true)) return [];
  return [
    {
      viewerBypasses: !binds,
      appBypasses: undefined,
      requiresChecks: full?.requiresStatusChecks ?? needsChecks,
    },
  ];
}

/** Only an administrator can see this. */
export async function workflowsMayOpenPulls({ octokit, at }: GitHub): Promise<boolean | undefined> {
  const settings = await ifVisible(
    octokit.rest.actions.getGithubActionsDefaultWorkflowPermissionsRepository(at),
  );
  return settings?.can_approve_pull_request_reviews;
}

/** Such as `active` or `disabled_inactivity`. Undefined for a workflow that GitHub does not know. */
export const workflowState = async ({ octokit, at }: GitHub, file: string): Promise<string | undefined> =>
  (await ifVisible(octokit.rest.actions.getWorkflow({ ...at, workflow_id: file })))?.state;
