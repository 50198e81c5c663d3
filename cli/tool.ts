import type { Args, Grammar, Params, Report } from "../shared/commands/command.ts";
import type { Terminal } from "./terminal.ts";

export interface CommonArgs {
  plan: string | undefined;
  json: boolean | undefined;
}

/** A command that only the CLI has. It returns no report if it has done its own printing. */
export interface Tool<P extends Params = Params> extends Grammar<P> {
  /** Import the work from inside this function, so that other commands do not pay for loading it. */
  launch(args: Args<P> & CommonArgs, terminal: Terminal): Promise<Report | undefined>;
}

export const defineTool = <const P extends Params>(tool: Omit<Tool<P>, "name">): Omit<Tool, "name"> =>
  tool as unknown as Tool;
