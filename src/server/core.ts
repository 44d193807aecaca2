import type { Logger } from "pino";
import type { ServerConfig } from "../config/server.ts";
import type { Store } from "../store/open.ts";
import type { Write } from "../store/writer.ts";
import type { Metrics } from "./metrics.ts";

/** What every part of a running server shares. Changes to `store` go through `write`, to share a wait for the disk. */
export type Core = {
  store: Store;
  write: Write;
  config: ServerConfig;
  now: () => number;
  startedAt: number;
  log: Logger;
  metrics: Metrics;
};
