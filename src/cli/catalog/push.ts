import { type Command, command } from "../../commands/command.ts";
import { duration, toggle, word } from "../../commands/flag.ts";
import type { TerminalContext } from "../context.ts";
import { CONFIG_FLAG, JSON_FLAG } from "../flags.ts";

const PUSH_FLAGS = {
  source: word("S", "this host's Detent database, or a configured source that holds it"),
  to: word("URL", "the server's address; the token is RECOVERY_PUSH_TOKEN"),
  dashboard: word("URL", "where this host's running build is read back", {
    pattern: /^https?:\/\/./,
    example: "http://127.0.0.1:4000",
  }),
  every: duration("keep pushing at this interval"),
  "allow-http": toggle("send in clear to an http:// address on another machine"),
  ...CONFIG_FLAG,
  ...JSON_FLAG,
};

export const PUSH_COMMANDS: Command<TerminalContext>[] = [
  command<typeof PUSH_FLAGS, TerminalContext>({
    name: "push",
    summary: "Send this host's redacted history and readback to the server",
    flags: PUSH_FLAGS,
    example: "push --source ~/.detent/detent.db --to https://recovery.example.com --every 5m",
    load: () => import("../push.ts"),
  }),
];
