import { fingerprint } from "../fingerprint.ts";
import { redact } from "../redact.ts";

export type LogCause = { excerpt: string | null; cause: string | null; fingerprint: string | null };

/** Finds why a build failed, in its log. */
export async function causeOfLog(chunks: AsyncIterable<Uint8Array | string>): Promise<LogCause> {
  const decoder = new TextDecoder();
  let tail = "";
  for await (const chunk of chunks)
    tail = (tail + (typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }))).slice(-1e6);
  const lines = redact(tail)
    .split("\n")
    .filter((line) => /error|fail/i.test(line));
  const cause = lines.find((line) => !/exit code/.test(line)) ?? lines[0] ?? null;
  return { excerpt: lines.slice(0, 20).join("\n") || null, cause, fingerprint: cause && fingerprint(cause) };
}
