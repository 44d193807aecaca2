import { type Command, command } from "../../commands/command.ts";
import type { TerminalContext } from "../context.ts";
import { CONFIG_FLAG, JSON_FLAG } from "../flags.ts";

export const SERVER_COMMANDS: Command<TerminalContext>[] = [
  command({
    name: "serve",
    summary: "Run the GitHub App's server",
    flags: CONFIG_FLAG,
    example: "serve --config recovery.yml",
    load: () => import("../serve.ts"),
  }),
  command({
    name: "backup",
    summary: "Copy the store to a new file, also while the server runs",
    args: "FILE",
    flags: JSON_FLAG,
    example: "backup recovery-backup.db",
    load: () => import("../backup.ts"),
  }),
];
