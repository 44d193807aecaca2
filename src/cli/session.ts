import type { Command, Request } from "../commands/command.ts";
import type { FlagsOf } from "../commands/flag.ts";
import { spellFlags, spellLine } from "../commands/parse.ts";
import { apiUrl, storePath } from "../config/environment.ts";
import { loadConfig, type ServerConfig } from "../config/server.ts";
import { parseSettings } from "../config/settings.ts";
import type { Terminal, TerminalContext } from "./context.ts";
import { ISSUE, TERMINAL_FLAGS } from "./flags.ts";
import { progressOn } from "./progress.ts";
import { openTyped } from "./source.ts";

export type TerminalFlags = FlagsOf<typeof TERMINAL_FLAGS>;

/** Makes its value on first use. `made` is undefined until then. */
function lazy<T>(make: () => Promise<T>): { (): Promise<T>; made?: Promise<T> } {
  const get: ReturnType<typeof lazy<T>> = () => {
    get.made ??= make();
    return get.made;
  };
  return get;
}

/** Runs one command and saves what it kept. `post` sends the result where --post says. */
export async function runInSession(
  command: Command<TerminalContext>,
  request: Request,
  now: number,
  commands: readonly Command<never>[],
  terminal: Terminal,
) {
  const flags: TerminalFlags = request.flags;
  const { env } = terminal;
  const store = lazy(async () => (await import("../store/open.ts")).openStore(storePath(env)));
  const keep = lazy(async () => (await import("../store/kept.ts")).bufferedKeep(await store()));
  const progress = progressOn(terminal);
  let config: ServerConfig | undefined;
  const sources = new Set<string>();
  const { json: _json, post: issue, ...repeated } = flags;
  const context: TerminalContext = {
    terminal,
    now,
    replay: flags.now !== undefined,
    repo: flags.repo ?? ISSUE.exec(flags.post ?? "")?.[1] ?? null,
    place: "terminal",
    actor: null,
    thread: null,
    incident: null,
    // On use, so that a broken file stops only the commands that need it.
    get config() {
      config ??= loadConfig(flags.config ?? env.RECOVERY_CONFIG);
      return config;
    },
    settings: parseSettings(""),
    commands,
    store,
    keep,
    progress: progress.show,
    github: lazy(async () =>
      env.GITHUB_TOKEN ? (await import("../github/client.ts")).tokenClient(env.GITHUB_TOKEN, apiUrl(env)) : null,
    ),
    async source(name, selection = {}) {
      const source = await openTyped(name, selection, flags, context);
      sources.add(source.name);
      return source;
    },
    spell: (words, declared, own) =>
      spellLine("terminal", [...words, ...spellFlags(declared, own), ...spellFlags(TERMINAL_FLAGS, repeated)]),
  };
  async function end(): Promise<void> {
    progress.clear();
    const opened = await store.made?.catch(() => undefined);
    if (opened && keep.made)
      (await import("../store/kept.ts")).applyKept(opened, (await keep.made).takeWrites(), terminal.now());
    opened?.close();
  }
  const result = await (await command.load()).run(request, context).finally(end);
  const post = issue && result && (async () => (await import("./post.ts")).postResult(issue, result, sources, context));
  return { result, post };
}
