import { type Command, command } from "../../commands/command.ts";
import { word } from "../../commands/flag.ts";
import type { TerminalContext } from "../context.ts";
import { JSON_FLAG } from "../flags.ts";

export const FINGERPRINT_FLAGS = {
  lines: word("FILE", "a file with one message on each line"),
  log: word("FILE", "a failed build's log"),
  ...JSON_FLAG,
};

export const FINGERPRINT_COMMANDS: Command<TerminalContext>[] = [
  command({
    name: "fingerprint",
    summary: "Fingerprint and group messages, or find the cause in a failed build's log",
    flags: FINGERPRINT_FLAGS,
    example: "fingerprint --log build.log",
    load: () => import("../fingerprint.ts"),
  }),
];
