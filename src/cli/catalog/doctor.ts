import type { Command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";

export const DOCTOR_COMMANDS: Command<TerminalContext>[] = [];
