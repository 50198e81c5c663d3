import type { Step } from "./model.ts";

/** A command that does nothing but prepare its shell, such as `cd web` or `export CI=1`. */
const SETS_UP = /^(?:(?:cd|export|unset|set|source|\.) [^;&|#\n]*|\w+=[^\s;&|#]*)$/;

/**
 * A list of commands as scripts, each for a shell of its own. Set-up is repeated before what follows it.
 * One of several lines stops at the first that fails, or the last would speak for them all.
 */
export const asScripts = (commands: string[]): string[] =>
  commands.map((command, index) => {
    const parts = [...commands.slice(0, index).filter((earlier) => SETS_UP.test(earlier)), command];
    return command.includes("\n") ? ["set -e", ...parts].join("\n") : parts.join(" && ");
  });

export const verifyScripts = ({ verify }: Step): string[] => asScripts(verify);

/** A step's `verify` as one command to show. Brackets keep one's `|| true` or `;` from covering for another. */
export function verifyText({ verify }: Step): string {
  const bracketed = (command: string): string => {
    if (verify.length === 1 || SETS_UP.test(command) || !/[;&|#\n]|^(exit|exec)\b/.test(command))
      return command;
    return /[#\n]/.test(command) ? `(${command}\n)` : `(${command})`;
  };
  return verify.map(bracketed).join(" && ");
}
