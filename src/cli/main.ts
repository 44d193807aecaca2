import manifest from "../../package.json" with { type: "json" };
import { findCommand, readFlags, sortWords } from "../commands/parse.ts";
import { COMMANDS } from "../commands/registry.ts";
import { InputError, messageOf } from "../input/error.ts";
import { parseTime, UTC } from "../input/time.ts";
import type { Terminal } from "./context.ts";
import { TERMINAL_COMMANDS } from "./registry.ts";
import type { TerminalFlags } from "./session.ts";

/** Runs one command line, and gives the exit status: 0 answered, 2 bad input, 1 any other failure. */
export async function main(words: readonly string[], terminal: Terminal): Promise<number> {
  try {
    if (words.length !== 1 || !["--version", "-v", "-V"].includes(words[0] ?? ""))
      return await run(asksForHelp(words) ?? words, terminal);
    terminal.out(`${manifest.version}\n`);
    return 0;
  } catch (error) {
    const paste = error instanceof InputError && error.paste ? `\n  recovery ${error.paste}` : "";
    terminal.err(`recovery: ${messageOf(error).replace(/[^\P{Cc}\n]/gu, " ")}${paste}\n`);
    return error instanceof InputError ? 2 : 1;
  }
}

function asksForHelp(words: readonly string[]): string[] | null {
  if (words.length > 0 && !words.includes("--help") && !words.includes("-h")) return null;
  return ["help", ...words.slice(0, 1).filter((text) => !text.startsWith("-"))];
}

async function run(words: readonly string[], terminal: Terminal): Promise<number> {
  if (COMMANDS.some(({ name, onIssue }) => onIssue && name.split(" ")[0] === words[0])) {
    throw new InputError(
      `${words[0]} works on an incident's issue: comment /recovery ${words[0]} there. To read the record here, use recovery export.`,
    );
  }
  const [command, rest] = findCommand(TERMINAL_COMMANDS, words);
  const sorted = sortWords(command, command.flags, rest);
  const [zoneName] = sorted.texts.get("zone") ?? [];
  const zone = zoneName ? (await import("../input/zone.ts")).namedZone(zoneName) : UTC;
  const [replayed] = sorted.texts.get("now") ?? [];
  const now = replayed ? parseTime(replayed, terminal.now(), zone) : terminal.now();
  if (now > terminal.now())
    throw new InputError("--now replays the past, and that time has not come yet. Give an earlier one.");
  const flags: TerminalFlags = { ...readFlags(command.flags, sorted, { now, zone }), ...(replayed ? { now } : {}) };
  if (flags.post && replayed)
    throw new InputError("--post cannot go with --now: a replay would read as today's answer. Drop one of them.");

  const request = { args: sorted.args, flags, block: null };
  // Help needs no session, and loading one would double its time.
  const { result, post } =
    command.name === "help"
      ? {
          result: await (await import("../commands/help.ts")).run(request, {
            commands: TERMINAL_COMMANDS,
            place: "terminal",
          }),
          post: null,
        }
      : await (await import("./session.ts")).runInSession(command, request, now, TERMINAL_COMMANDS, terminal);
  if (!result) return 0;
  if (flags.json) terminal.out(`${JSON.stringify(result.value, null, 2)}\n`);
  else
    terminal.out(
      result.raw ?? `${(await import("../render/terminal.ts")).renderTerminal(result.template, result.value)}\n`,
    );
  if (post) terminal.err(`Posted ${await post()}\n`);
  return result.failed ? 1 : 0;
}
