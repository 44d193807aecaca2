import type { Command } from "../command.ts";

export const FAILURE_COMMANDS: Command[] = [];
