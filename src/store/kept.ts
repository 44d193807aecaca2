import type { Store } from "./open.ts";

/** Evidence that is costly or impossible to read again, as JSON under a key. What is not pinned expires when unused. */
export type Keep = {
  get: <T>(key: string) => T | undefined;
  /** The keys that start with `prefix`, in order. */
  keys: (prefix: string) => string[];
  put: (key: string, value: unknown, options?: { pinned?: boolean }) => void;
  delete: (key: string) => void;
};

export type KeptWrite = { key: string } & (
  | { do: "put"; json: string; pinned: boolean }
  | { do: "use" }
  | { do: "delete" }
);

/** Reads the store but only collects its writes, since a worker thread is not the store's writer. */
export function bufferedKeep(store: Store): Keep & { takeWrites: () => KeptWrite[] } {
  const writes = new Map<string, KeptWrite>();
  const valueAt = store.prepare<[string], string>("select value from kept where key = ?").pluck();
  const keysFrom = store.prepare<[string, string], string>("select key from kept where key >= ? and key < ?").pluck();
  return {
    get(key) {
      const write = writes.get(key);
      if (write?.do === "delete") return undefined;
      const json = write?.do === "put" ? write.json : valueAt.get(key);
      if (json !== undefined && !write) writes.set(key, { key, do: "use" });
      return json === undefined ? undefined : JSON.parse(json);
    },
    keys(prefix) {
      const all = new Set([...keysFrom.all(prefix, `${prefix}\u{10ffff}`), ...writes.keys()]);
      return [...all].filter((key) => key.startsWith(prefix) && writes.get(key)?.do !== "delete").sort();
    },
    put: (key, value, { pinned = false } = {}) =>
      void writes.set(key, { key, do: "put", json: JSON.stringify(value), pinned }),
    delete: (key) => void writes.set(key, { key, do: "delete" }),
    takeWrites() {
      const taken = [...writes.values()];
      writes.clear();
      return taken;
    },
  };
}

export function applyKept(store: Store, writes: readonly KeptWrite[], now: number): void {
  if (writes.length === 0) return;
  const put = store.prepare(
    `insert into kept values (?, ?, ?, ?) on conflict do update
     set value = excluded.value, pinned = max(pinned, excluded.pinned), used_at = excluded.used_at`,
  );
  const use = store.prepare("update kept set used_at = ? where key = ?");
  const remove = store.prepare("delete from kept where key = ?");
  store.transaction(() => {
    for (const write of writes) {
      if (write.do === "put") put.run(write.key, write.json, Number(write.pinned), now);
      else if (write.do === "use") use.run(now, write.key);
      else remove.run(write.key);
    }
  })();
}

export function expireKept(store: Store, unusedSince: number, most: number): number {
  return store
    .prepare("delete from kept where key in (select key from kept where not pinned and used_at < ? limit ?)")
    .run(unusedSince, most).changes;
}
