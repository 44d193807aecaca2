import { type Command, command } from "../command.ts";
import { REPORT_FLAGS } from "../report/flags.ts";

export const REPORT_COMMANDS: Command[] = [
  command({
    name: "report",
    summary: "A diagnosis from recorded history; alone, the questions that it answers",
    args: "[NAME]",
    flags: REPORT_FLAGS,
    example: "report concurrency --source fleet --from 2026-09-14T00:00:00Z --to 2026-09-15T00:00:00Z",
    load: () => import("../report.ts"),
  }),
];
