import type { Place } from "../render/escape.ts";
import type { Command, Request, Result } from "./command.ts";
import type { Context } from "./context.ts";
import { findCommand, flagsIn, PROGRAM } from "./parse.ts";

export function describeCommand({ name, summary, args, flags, example, onIssue }: Command<never>, place: Place) {
  return {
    name,
    summary,
    on_issue: onIssue === true,
    usage: [PROGRAM[place], name, args].filter(Boolean).join(" "),
    example: `${PROGRAM[place]} ${example}`,
    flags: Object.entries(flagsIn(place, flags)).map(([flag, { value, about, many, terminal }]) => ({
      usage: `--${flag}${value ? ` ${value}` : ""}${many ? "…" : ""}`,
      about,
      terminal: terminal === true,
    })),
  };
}

export async function run(
  { args }: Request,
  { commands, place, settings }: Pick<Context, "commands" | "place"> & Partial<Context>,
): Promise<Result> {
  const family = commands.filter(({ name }) => args.length === 1 && name.startsWith(`${args[0]?.toLowerCase()} `));
  const chosen = args.length === 0 ? commands : family.length ? family : [findCommand(commands, args)[0]];
  return {
    template: args.length ? "help-command" : "help",
    value: {
      program: PROGRAM[place],
      role: settings?.role ?? null,
      commands: chosen.map((each) => describeCommand(each, place)),
    },
  };
}
