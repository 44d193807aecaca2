import { messageOf } from "../../input/error.ts";

/** A `problem` keeps something from working; a `warning` limits it. */
export type Check = { subject: string; status: "ok" | "warning" | "problem"; finding: string; remedy: string | null };

export function ok(subject: string, finding: string): Check {
  return { subject, status: "ok", finding, remedy: null };
}

export function warning(subject: string, finding: string, remedy: string): Check {
  return { subject, status: "warning", finding, remedy };
}

export function problem(subject: string, finding: string, remedy: string): Check {
  return { subject, status: "problem", finding, remedy };
}

/** Runs some checks. If they throw, that is the finding, and the other checks go on. */
export async function attempt(
  subject: string,
  remedy: string,
  checks: () => Promise<Check[]> | Check[],
): Promise<Check[]> {
  try {
    return await checks();
  } catch (error) {
    return [problem(subject, messageOf(error), remedy)];
  }
}
