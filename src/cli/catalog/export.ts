import { type Command, command } from "../../commands/command.ts";
import { toggle } from "../../commands/flag.ts";
import type { TerminalContext } from "../context.ts";
import { JSON_FLAG } from "../flags.ts";

export const EXPORT_FLAGS = {
  html: toggle("print one self-contained page, for the review after an incident"),
  ...JSON_FLAG,
};

export const EXPORT_COMMANDS: Command<TerminalContext>[] = [
  command({
    name: "export",
    summary: "An incident's whole record, from the store at RECOVERY_DB",
    args: "OWNER/NAME#N",
    flags: EXPORT_FLAGS,
    example: "export acme/ops#12 --json",
    load: () => import("../export.ts"),
  }),
];
