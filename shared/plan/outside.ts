import { gates, type OutsideRef, type Step } from "./model.ts";
import type { Link } from "./view.ts";

/** `#88` or `acme/infra#77` */
export function outsideRef(id: string): OutsideRef | undefined {
  const [, repo, number] = /^([\w-]+\/[\w.-]+)?#([1-9]\d{0,8})$/.exec(id) ?? [];
  return number ? { repo, number: Number(number) } : undefined;
}

/** GitHub ignores letter case in a repository's name. */
export const sameRef = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const isMet = ({ met }: Step, id: string): boolean => met.some((each) => sameRef(each, id));

/** Whether a step of its own still waits for this link. */
export const isAwaited = (step: Step, link: Link): boolean =>
  gates(link) && (link.outside ? !isMet(step, link.id) : link.step?.status !== "done");

/** It names a step that cannot be found. */
export const isBroken = (link: Link): boolean => !link.step && !link.outside;
