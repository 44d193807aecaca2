import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** A named time that outlasts a restart; null if it was never set. */
export function markAt(store: Store, name: string): number | null {
  return statement<{ at: number }>(store, "select at from marks where name = ?").get(name)?.at ?? null;
}

export function setMark(store: Store, name: string, at: number): void {
  statement(store, "insert or replace into marks values (?, ?)").run(name, at);
}
