import type { IncidentEvent } from "../incident/events.ts";
import type { Context } from "./context.ts";
import type { FlagSet, FlagsOf } from "./flag.ts";
import type { Post } from "./job.ts";

export type Request<F extends FlagSet = FlagSet> = {
  args: string[];
  flags: FlagsOf<F>;
  /** The code block under the command, in a comment. */
  block: string | null;
};

export type Result = {
  /** A file of templates/, without its extension. */
  template: string;
  /** What the template renders, and what `--json` prints. */
  value: object;
  /** What the terminal prints in place of the template, for `--csv` and the like. */
  raw?: string;
  /** The terminal exits with 1, though it has something to print. */
  failed?: boolean;
  events?: IncidentEvent[];
  posts?: Post[];
};

export type Command<C = Context, F extends FlagSet = FlagSet> = {
  /** One or two words. */
  name: string;
  summary: string;
  /** The arguments in usage, such as `SUBJECT`; without it the command takes none. */
  args?: string;
  /** Its arguments are prose: quotes and dashes in them stay as typed. */
  prose?: true;
  flags: F;
  /** Without the program's name. A test parses each one. */
  example: string;
  /** Works only on an incident's issue, so the terminal does not have it. */
  onIssue?: true;
  /** Loaded on use, so that the terminal starts quickly. */
  load(): Promise<{ run(request: Request<F>, context: C): Promise<Result | null> }>;
};

/** Checks that a command's `run` takes the flags that it declares. */
export function command<F extends FlagSet, C = Context>(declared: Command<C, F>): Command<C> {
  return declared as Command<C>;
}
