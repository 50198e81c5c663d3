import { AGENTS } from "./agents.ts";
import { JsonSettings } from "./json-settings.ts";
import type { Scaffold } from "./scaffold.ts";
import { isUntouchedSkill } from "./skill.ts";

/** A command that does more than run the hook is the user's. */
const ONLY_HOOK = /^(npx (-y |--yes )?|node )?\S*stepsync\S* hook$/;

/** Takes out the skills, hooks, rules and servers. What the user has written stays. */
export function removeAgents(scaffold: Scaffold): void {
  const mentionsUs = (path: string): boolean => scaffold.read(path)?.includes("stepsync") ?? false;
  for (const agent of AGENTS.values()) {
    if (isUntouchedSkill(scaffold.read(agent.skill) ?? "")) scaffold.edit(agent.skill, undefined);

    if (mentionsUs(agent.settings)) {
      const settings = new JsonSettings(agent.settings, scaffold.read(agent.settings));
      removeHooks(settings);
      for (const [keys, rules] of agent.rules) {
        const present = Object.values(settings.get(keys, "array") ?? []);
        for (const index of placesOf(present, (rule) => rules.includes(rule)))
          settings.remove([...keys, index]);
      }
      scaffold.leave(agent.settings, settings.text);
    }
    if (mentionsUs(agent.servers.path)) agent.servers.remove(scaffold);
  }
  const paths = [...AGENTS.values()].flatMap(({ skill, settings, servers }) => [
    skill,
    settings,
    servers.path,
  ]);
  for (const path of new Set(paths.filter(mentionsUs)))
    scaffold.notes.push([`${path} has text of your own, so it stays. It still mentions stepsync.`]);
}

/** Last first, so that removing one does not move the rest. */
const placesOf = <Item>(items: Item[], test: (item: Item) => boolean): number[] =>
  items.flatMap((item, index) => (test(item) ? index : [])).reverse();

function removeHooks(settings: JsonSettings): void {
  for (const [event, groups] of Object.entries(settings.get(["hooks"], "object") ?? {})) {
    if (!Array.isArray(groups)) continue;
    for (const index of placesOf(groups, (group) => Array.isArray(group?.hooks))) {
      const hooks: ({ command?: unknown } | null)[] = groups[index].hooks;
      const ours = placesOf(hooks, (hook) => ONLY_HOOK.test(String(hook?.command).trim()));
      if (ours.length > 0 && ours.length === hooks.length) settings.remove(["hooks", event, index]);
      else for (const place of ours) settings.remove(["hooks", event, index, "hooks", place]);
    }
  }
}
