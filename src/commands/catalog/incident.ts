import type { Command } from "../command.ts";

export const INCIDENT_COMMANDS: Command[] = [];
