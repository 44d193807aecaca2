import type { Command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";

export const PUSH_COMMANDS: Command<TerminalContext>[] = [];
