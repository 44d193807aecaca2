import type { Statement } from "better-sqlite3";
import type { Store } from "./open.ts";

const prepared = new WeakMap<Store, Map<string, Statement>>();

/** Prepares each statement once per connection: preparing costs more than a small write does. */
export function statement<Row = unknown>(store: Store, sql: string): Statement<unknown[], Row> {
  const known = prepared.get(store) ?? new Map<string, Statement>();
  const found = known.get(sql) ?? store.prepare(sql);
  prepared.set(store, known.set(sql, found));
  return found as Statement<unknown[], Row>;
}
