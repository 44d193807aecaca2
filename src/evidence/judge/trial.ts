import type { Attempt } from "../rows.ts";
import type { Span } from "../span.ts";

export type Trial = Pick<Attempt, "started" | "ended" | "outcome" | "count" | "item" | "run" | "host">;

/** One project's attempts that started in a fully covered span, oldest first. */
export type Sample<T extends Trial = Trial> = { span: Span; trials: readonly T[] };

/** Sorts attempts for one question: true is bad, false is good, null says nothing either way. */
export type Marker<T extends Trial = Trial> = (trial: T) => boolean | null;

export const failed: Marker = ({ outcome }) => (outcome === "failed" ? true : outcome === "succeeded" ? false : null);

export const unsuccessful: Marker = ({ outcome }) => outcome !== "succeeded";
