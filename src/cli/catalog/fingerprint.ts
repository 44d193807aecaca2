import type { Command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";

export const FINGERPRINT_COMMANDS: Command<TerminalContext>[] = [];
