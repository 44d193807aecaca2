import { EVIDENCE_COMMANDS } from "./catalog/evidence.ts";
import { FAILURE_COMMANDS } from "./catalog/failures.ts";
import { INCIDENT_COMMANDS } from "./catalog/incident.ts";
import { REPORT_COMMANDS } from "./catalog/reports.ts";
import { type Command, command } from "./command.ts";

/** Every command that a comment can give. The terminal has those that need no issue, and its own. */
export const COMMANDS: readonly Command[] = [
  ...EVIDENCE_COMMANDS,
  ...FAILURE_COMMANDS,
  ...REPORT_COMMANDS,
  ...INCIDENT_COMMANDS,
  command({
    name: "help",
    summary: "Usage, an example, and who may run it",
    args: "[COMMAND]",
    flags: {},
    example: "help compare",
    load: () => import("./help.ts"),
  }),
];
