import { type Command, command } from "../command.ts";
import { MATCH_FLAGS } from "../failure/flags.ts";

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
