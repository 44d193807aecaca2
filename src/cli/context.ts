import type { Context } from "../commands/context.ts";
import type { Environment } from "../config/environment.ts";

/** The process, as the terminal's commands see it. */
export type Terminal = {
  env: Environment;
  now: () => number;
  out: (text: string) => void;
  err: (text: string) => void;
  /** Whether standard error is a person's screen. */
  interactive: boolean;
};

export type TerminalContext = Context & { terminal: Terminal };
