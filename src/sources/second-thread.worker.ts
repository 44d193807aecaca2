import { parentPort } from "node:worker_threads";
import { connectTo } from "./detent/connection.ts";
import type { Job } from "./second-thread.ts";

parentPort?.on("message", ({ path, sql, parts, reached, port }: Job) => {
  let connection: ReturnType<typeof connectTo> | undefined;
  try {
    connection = connectTo(path, 0);
    const statement = connection.prepare(sql).raw();
    for (let index = parts.length - 1; index > Atomics.load(reached, 0); index--)
      port.postMessage({ index, row: statement.get(parts[index]) });
  } catch {
    // The asking thread reads the rest, and explains the failure if it meets it too.
  } finally {
    connection?.close();
    port.close();
  }
});
parentPort?.postMessage("loaded");
