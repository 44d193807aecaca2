import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Request, Result } from "../commands/command.ts";
import type { ServerConfig } from "../config/server.ts";
import type { DetentHost } from "../config/sources/detent.ts";
import { InputError, messageOf } from "../input/error.ts";
import { renderTerminal } from "../render/terminal.ts";
import { hostReader } from "../sources/detent/source.ts";
import { linkTo } from "../sources/push/link.ts";
import { sendHistory } from "../sources/push/send.ts";
import type { TerminalContext } from "./context.ts";

type Flags = { source?: string; to?: string; dashboard?: string; every?: number; "allow-http"?: true; json?: true };

export async function run(
  { flags }: Omit<Request, "flags"> & { flags: Flags },
  context: TerminalContext,
): Promise<Result> {
  const { terminal, config, progress } = context;
  const token = terminal.env.RECOVERY_PUSH_TOKEN?.trim();
  if (!flags.to) throw new InputError("Say where the server is: --to https://recovery.example.com.");
  if (!token)
    throw new InputError("Set RECOVERY_PUSH_TOKEN to the token that this host's push_token_env holds on the server.");
  const link = linkTo(flags.to, token, flags["allow-http"] ?? false);
  const push = async (): Promise<Result> => {
    const now = terminal.now();
    const open = (host: string) => hostReader(host, hostOf(host, flags, config), { now, replay: false, progress });
    return { template: "push", value: await sendHistory(open, link, now) };
  };
  if (flags.every === undefined) return push();

  for (let round = 0; ; round++) {
    const started = terminal.now();
    try {
      const { template, value } = await push();
      terminal.out(`${flags.json ? JSON.stringify(value) : renderTerminal(template, value)}\n`);
    } catch (error) {
      // A mistake in the setup ends the first round. Whatever goes wrong later may pass.
      if (round === 0 && error instanceof InputError) throw error;
      terminal.err(`recovery: ${messageOf(error)}\n`);
    }
    await sleep(Math.min(Math.max(0, started + flags.every - terminal.now()), 2 ** 31 - 1));
  }
}

/** This machine's own settings for the host that the token names. */
function hostOf(host: string, { source, dashboard }: Flags, { sources }: ServerConfig): DetentHost & { db: string } {
  const flagged = dashboard ? { dashboard } : {};
  const name = source ?? Object.keys(sources).find((_, __, all) => all.length === 1);
  const configured = name !== undefined && Object.hasOwn(sources, name) ? sources[name] : undefined;
  if (configured) {
    const own = configured.type === "detent" ? configured.hosts[host] : undefined;
    if (own?.db) return { ...own, db: own.db, ...flagged };
    throw new InputError(
      `The token is that of the host ${host}, but here the source ${name} has no such host with a db.`,
    );
  }
  const db = source ?? join(homedir(), ".detent", "detent.db");
  if (!existsSync(db)) throw new InputError(`There is no file ${db}. Give --source this host's Detent database.`);
  return { db, ...flagged };
}
