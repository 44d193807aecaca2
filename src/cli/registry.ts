import type { Command } from "../commands/command.ts";
import { COMMANDS } from "../commands/registry.ts";
import { DOCTOR_COMMANDS } from "./catalog/doctor.ts";
import { EXPORT_COMMANDS } from "./catalog/export.ts";
import { FINGERPRINT_COMMANDS } from "./catalog/fingerprint.ts";
import { PUSH_COMMANDS } from "./catalog/push.ts";
import { SERVER_COMMANDS } from "./catalog/server.ts";
import type { TerminalContext } from "./context.ts";
import { JSON_FLAG, TERMINAL_FLAGS } from "./flags.ts";

export const TERMINAL_COMMANDS: readonly Command<TerminalContext>[] = [
  ...COMMANDS.filter((each) => !each.onIssue).map((each) => ({
    ...each,
    flags: { ...each.flags, ...("source" in each.flags ? TERMINAL_FLAGS : JSON_FLAG) },
  })),
  ...FINGERPRINT_COMMANDS,
  ...EXPORT_COMMANDS,
  ...SERVER_COMMANDS,
  ...PUSH_COMMANDS,
  ...DOCTOR_COMMANDS,
];
