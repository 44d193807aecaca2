import type { Command } from "../command.ts";

export const EVIDENCE_COMMANDS: Command[] = [];
