import { serverConfig } from "../../../src/config/server.ts";

/** Opens one source directly, and gives its first reader's attempts as `read`. */
export async function opened(open, source, { now, replay = false, selection = {} }) {
  const config = serverConfig.parse({ sources: { history: source } }).sources.history;
  const found = await open("history", config, { now, replay, progress() {} }, selection);
  const [reader] = found.readers;
  return { ...found, reader, read: (span, more) => reader.read.attempts({ span, ...more }) };
}
