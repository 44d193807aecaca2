import type { Reader, Source } from "../../sources/source.ts";
import { chooseSource } from "../choose-source.ts";
import type { Context } from "../context.ts";

/** Rows are held in memory, so only the latest reads are. */
const MOST_HELD = 64;

/** For one round in one repository: gives contexts that open each source once, and repeat no recent read. */
export function sharedSources(): (context: Context) => Context {
  const sources = new Map<string, Promise<Source>>();
  return (context) => ({
    ...context,
    source(typed, selection = {}) {
      const key = JSON.stringify([chooseSource(typed, context).name, selection.branch, selection.job]);
      const source =
        sources.get(key) ??
        context.source(typed, selection).then((opened) => ({ ...opened, readers: opened.readers.map(sharing) }));
      sources.set(key, source);
      return source;
    },
  });
}

function sharing(reader: Reader): Reader {
  const reads = Object.entries(reader.read).map(([dataset, read]) => [dataset, remembered<unknown>(read)]);
  return {
    ...reader,
    read: Object.fromEntries(reads),
    ...(reader.readbacks && { readbacks: remembered(reader.readbacks) }),
  };
}

function remembered<T>(read: (...query: never[]) => Promise<T>): (...query: never[]) => Promise<T> {
  const held = new Map<string, Promise<T>>();
  return (...query) => {
    const key = JSON.stringify(query);
    const result = held.get(key) ?? read(...query);
    held.delete(key);
    held.set(key, result);
    const [oldest] = held.keys();
    if (held.size > MOST_HELD && oldest !== undefined) held.delete(oldest);
    return result;
  };
}
