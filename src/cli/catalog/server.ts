import type { Command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";

export const SERVER_COMMANDS: Command<TerminalContext>[] = [];
