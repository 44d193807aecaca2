import { Piscina } from "piscina";
import { formatDuration, MINUTE } from "../input/duration.ts";
import type { Finished, Task } from "./tasks.ts";

/** How many jobs run at once. Each may have a thread, so none waits behind another's blocking read. */
export const THREADS = 12;

export type Pool = { run: (task: Task) => Promise<Finished>; close: () => Promise<void> };

/** A task ran out of time. Running it again would only hold its issue up as long again. */
export class Overdue extends Error {}

export function threadPool(
  onError: (error: Error) => void,
  { file = new URL("./tasks.worker.js", import.meta.url), longest = 5 * MINUTE } = {},
): Pool {
  const threads = new Piscina<Task, Finished>({
    filename: file.href,
    minThreads: 1,
    maxThreads: THREADS,
    idleTimeout: MINUTE,
    // Acknowledgements come first when cores are few.
    niceIncrement: 10,
    // A thread that waits on an atomic cannot close its idle connections, and would reuse dead ones.
    atomics: "disabled",
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: 2048 },
  });
  threads.on("error", onError);
  return {
    async run(task) {
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), longest);
      try {
        return await threads.run(task, { signal: deadline.signal });
      } catch (error) {
        throw deadline.signal.aborted ? new Overdue(`it ran for over ${formatDuration(longest)}`) : error;
      } finally {
        clearTimeout(timer);
      }
    },
    close: () => threads.destroy(),
  };
}
