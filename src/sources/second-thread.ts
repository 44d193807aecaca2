import { availableParallelism } from "node:os";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";

/** A query of one row on a SQLite file, to be run with each of `parts` as its parameters. */
export type Scan = { path: string; sql: string; parts: readonly object[] };

/** `reached` holds the index of the part that the asking thread has come to. */
export type Job = Scan & { reached: Int32Array; port: MessagePort };

let helper: Worker | undefined;

function startHelper(): Worker {
  // This path holds from src/ and from dist/.
  const started = new Worker(new URL("../../dist/bin/second-thread.worker.js", import.meta.url), { execArgv: [] });
  // The process waits for it only while it loads.
  return started.once("message", () => started.unref()).on("error", () => {});
}

/**
 * Each part's row, as `take` makes it. This thread reads from the first part on, and a second thread from the last part
 * back. That one is never waited for: whatever it has not delivered, because it is slow or has failed, is read here.
 */
export function* readInParts<Row, T>(scan: Scan, read: (part: object) => Row, take: (row: Row) => T): Generator<T> {
  const { port1: answers, port2: port } = new MessageChannel();
  const reached = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  if (availableParallelism() > 1) {
    helper ??= startHelper();
    helper.postMessage({ ...scan, reached, port } satisfies Job, [port]);
  }
  const delivered = new Map<number, T>();
  try {
    for (const [index, part] of scan.parts.entries()) {
      Atomics.store(reached, 0, index);
      for (let got = receiveMessageOnPort(answers); got; got = receiveMessageOnPort(answers))
        delivered.set(got.message.index, take(got.message.row));
      yield delivered.get(index) ?? take(read(part));
    }
  } finally {
    Atomics.store(reached, 0, scan.parts.length);
    answers.close();
  }
}
