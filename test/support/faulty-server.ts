import { createLog } from "../../src/server/log.ts";
import { threadPool } from "../../src/server/pool.ts";
import { startServer } from "../../src/server/start.ts";

// The server on faulty.worker.mjs, with a clock that runs twenty times as fast.
const started = Date.now();
const now = () => started + (Date.now() - started) * 20;
const log = createLog({}, process.stdout);
const pool = threadPool(console.error, { file: new URL("faulty.worker.mjs", import.meta.url) });
const { port } = await startServer({ env: process.env, config: { sources: {} }, now, log, pool });
log.info({ port });
