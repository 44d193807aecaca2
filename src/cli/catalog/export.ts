import { type Command, command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";
import { JSON_FLAG } from "../flags.ts";

export const EXPORT_COMMANDS: Command<TerminalContext>[] = [
  command({
    name: "export",
    summary: "An incident's whole record, from the store at RECOVERY_DB",
    args: "OWNER/NAME#N",
    flags: JSON_FLAG,
    example: "export acme/ops#12 --json",
    load: () => import("../export.ts"),
  }),
];
