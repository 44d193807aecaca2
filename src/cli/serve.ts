import type { Request } from "../commands/command.ts";
import { createLog } from "../server/log.ts";
import { startServer } from "../server/start.ts";
import type { TerminalContext } from "./context.ts";

/** Serves until a signal says to stop. */
export async function run(_request: Request, { terminal, config }: TerminalContext): Promise<null> {
  const { env, now, out } = terminal;
  const log = createLog(env, { write: out });
  const { port, core, stop } = await startServer({ env, config, now, log });
  const signalled = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  log.info({ port, store: core.store.name, sources: Object.keys(config.sources) }, "listening");
  log.info({ signal: await signalled }, "stopping");
  await stop();
  // A request that GitHub never answers must not keep the process alive.
  setTimeout(() => process.exit(), 500).unref();
  return null;
}
