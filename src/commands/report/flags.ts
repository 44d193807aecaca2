import { SCOPE_FLAGS, WINDOW_FLAGS } from "../catalog/flags.ts";
import { duration, type FlagsOf, many, phrase, terminalOnly, time, toggle, word } from "../flag.ts";

export const REPORT_FLAGS = {
  ...SCOPE_FLAGS,
  host: many(word("H", "a host to include; all by default")),
  from: time("the window's start"),
  to: time("the window's end; the last full hour by default"),
  ...WINDOW_FLAGS,
  at: time("a rollout, to set the windows before and after it side by side"),
  window: duration("the length of a window; 24h by default"),
  deployed: time("for github-timing, when the deployed build began to run"),
  header: phrase("for latency, a Server-Timing header to explain"),
  log: terminalOnly(word("PATH", "a log file or folder to read, in place of a host's configured one")),
  hostname: terminalOnly(word("NAME", "with --log, the host's name in the validation events")),
  "worker-host": terminalOnly(word("NAME", "with --log, the host's worker_host in Detent's attempts")),
  csv: terminalOnly(toggle("print the rows as CSV")),
  table: terminalOnly(word("NAME", "with --csv, another of the report's tables")),
};

export type Flags = FlagsOf<typeof REPORT_FLAGS>;
