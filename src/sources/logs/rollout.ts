import { hash } from "node:crypto";
import { type Fields, instantOf, nameOf, numberOf, objectOf, objectsOf, readObject } from "./fields.ts";
import { eachLine } from "./lines.ts";

/** A transcript's first record. Any later `session_meta` was copied from a parent. */
export type Head = { file: string; id: string; parent: string | null; originator: unknown; at: number };

export const TOKEN_KINDS = ["input", "cached", "output", "reasoning", "total"] as const;
export type Usage = Record<(typeof TOKEN_KINDS)[number], number | null>;

/** What a line adds, without its text. A copy has a new time but the same `mark`. */
export type Entry = { mark: string } & (
  | { kind: "usage"; total: Usage; last: Usage | null }
  | { kind: "instructions" | "message" | "output"; bytes: number }
);

/** Codex gives a session's setting, and the project's AGENTS.md, in the user's name. */
const INSTRUCTIONS = /^\s*(?:#*\s*AGENTS\.md|<user_instructions>)/;
const SETTING = /^\s*<environment_context>/;

/** Null if the first records hold none. */
export function headOf(file: string): Head | null {
  let head: Head | null = null;
  eachLine(file, (line, number) => {
    const record = readObject(line);
    const meta = record?.type === "session_meta" ? objectOf(record.payload) : null;
    const at = instantOf(meta?.timestamp) ?? instantOf(record?.timestamp);
    if (!meta || at === null) return number < 20;
    const spawn = objectOf(objectOf(objectOf(meta.source)?.subagent)?.thread_spawn);
    const parent = nameOf(meta.parent_thread_id ?? spawn?.parent_thread_id ?? meta.forked_from_id);
    head = { file, id: nameOf(meta.id) ?? hash("sha1", line).slice(0, 12), parent, originator: meta.originator, at };
    return false;
  });
  return head;
}

function usageOf(value: unknown): Usage | null {
  const fields = objectOf(value);
  if (!fields) return null;
  return {
    input: numberOf(fields.input_tokens),
    cached: numberOf(fields.cached_input_tokens),
    output: numberOf(fields.output_tokens),
    reasoning: numberOf(fields.reasoning_output_tokens),
    total: numberOf(fields.total_tokens),
  };
}

function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  return objectsOf(content).flatMap(({ text }) => (typeof text === "string" ? [text] : []));
}

export function entryOf({ type, payload: body }: Fields): Entry | null {
  const payload = objectOf(body) ?? {};
  if (type === "event_msg" && payload.type === "token_count") {
    const info = objectOf(payload.info);
    const total = usageOf(info?.total_token_usage);
    return (
      total && {
        kind: "usage",
        mark: `${total.input} ${total.output} ${total.total}`,
        total,
        last: usageOf(info?.last_token_usage),
      }
    );
  }
  const output = payload.type === "custom_tool_call_output" || payload.type === "function_call_output";
  if (type !== "response_item" || !(output || payload.role === "user")) return null;
  const texts = textsOf(output ? payload.output : payload.content);
  const bytes = texts.reduce((total, text) => total + Buffer.byteLength(text), 0);
  const mark = typeof payload.call_id === "string" ? `${payload.call_id} ${bytes}` : hash("sha1", texts.join(""));
  if (output) return { kind: "output", mark, bytes };
  if (texts.some((text) => INSTRUCTIONS.test(text))) return { kind: "instructions", mark, bytes };
  return texts.every((text) => SETTING.test(text)) ? null : { kind: "message", mark, bytes };
}
