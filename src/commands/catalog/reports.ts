import type { Command } from "../command.ts";

export const REPORT_COMMANDS: Command[] = [];
