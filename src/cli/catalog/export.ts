import type { Command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";

export const EXPORT_COMMANDS: Command<TerminalContext>[] = [];
