import type { Attempt } from "../rows.ts";
import type { Span } from "../span.ts";

export type Trial = Pick<Attempt, "started" | "outcome" | "count" | "item" | "run" | "host">;

/** One project's attempts that started in a fully covered span, oldest first. */
export type Sample<T extends Trial = Trial> = { span: Span; trials: readonly T[] };
