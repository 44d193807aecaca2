import type { Store } from "./open.ts";

/** Runs a change, whole or not at all, and resolves once it is on disk. */
export type Write = <T>(change: () => T) => Promise<T>;

type Waiting = { change: () => unknown; resolve: (value: never) => void; reject: (error: unknown) => void };

/** A failure of the disk or of a lock, which is no fault of the change. */
export function isStoreTrouble(error: unknown): boolean {
  return /^SQLITE_(FULL|IOERR|BUSY)/.test(String((error as { code?: unknown } | null)?.code));
}

/** Group commit: the changes of one turn of the event loop share a transaction, and so one wait for the disk. */
export function groupWriter(store: Store): { write: Write; writable: () => Promise<boolean> } {
  store.pragma("synchronous = full");
  // A checkpoint holds up every acknowledgement that is under way, so they are few, and each page is copied once for many changes.
  store.pragma("wal_autocheckpoint = 10000");
  store.pragma(`journal_size_limit = ${2 ** 26}`);
  let waiting: Waiting[] = [];
  let failing = false;

  const alone = store.transaction((change: () => unknown) => change());
  const together = store.transaction((batch: Waiting[]) =>
    batch.map(({ change, resolve, reject }) => {
      try {
        const value = alone(change);
        return () => resolve(value as never);
      } catch (error) {
        // On a full disk SQLite may roll back the whole transaction, and with it the changes before this one.
        if (!store.inTransaction || isStoreTrouble(error)) throw error;
        return () => reject(error);
      }
    }),
  );

  function commit(): void {
    const batch = waiting;
    waiting = [];
    try {
      for (const tell of together.immediate(batch)) tell();
      failing = false;
    } catch (error) {
      failing = true;
      for (const { reject } of batch) reject(error);
    }
  }

  const write: Write = (change) =>
    new Promise((resolve, reject) => {
      if (waiting.push({ change, resolve, reject }) === 1) setImmediate(commit);
    });

  /** After a failure, tries for the room of a long comment: a small change can still fit on a full disk. */
  async function writable(): Promise<boolean> {
    const probe =
      "insert into marks values (hex(zeroblob(32768)), 0); delete from marks where name = hex(zeroblob(32768))";
    if (failing) await write(() => store.exec(probe)).catch(() => {});
    return !failing;
  }

  return { write, writable };
}
