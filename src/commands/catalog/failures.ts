import { type Command, command } from "../command.ts";
import { time } from "../flag.ts";
import { SCOPE_FLAGS } from "./flags.ts";

export const MATCH_FLAGS = {
  ...SCOPE_FLAGS,
  from: time("where to start looking; 30 days back otherwise, or 7 in GitHub Actions"),
  to: time("where to stop looking; now otherwise"),
};

export const FAILURE_COMMANDS: Command[] = [
  command({
    name: "match",
    summary: "Give a failure's fingerprint, history and existing issues",
    args: "TEXT",
    prose: true,
    flags: MATCH_FLAGS,
    example: 'match "dial tcp 192.0.2.7:5432: connection refused"',
    load: () => import("../match.ts"),
  }),
  command({
    name: "file",
    summary: "File an issue for a fingerprint, if a complete search finds none",
    args: "F",
    flags: MATCH_FLAGS,
    example: "file fp-7c1e42a90b",
    onIssue: true,
    load: () => import("../file.ts"),
  }),
];
