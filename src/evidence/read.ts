import type { Span } from "./span.ts";

export type Projects = readonly string[] | "all";

/** Why a span was not covered, and where a later read resumes. */
export type Cause = {
  span: Span;
  cause: string;
  cursor?: string;
  /** The source's history begins after it, or has been pruned: no later read will cover it. */
  beforeHistory?: true;
};

/** What one reader returned. Gaps are derived as asked minus covered, so a reader that forgets one fails safe. */
export type Read<T> = {
  rows: T[];
  covered: { span: Span; projects: Projects }[];
  causes: Cause[];
  /** The projects that this host is known to serve; its gaps touch no others. */
  serves: Projects;
  /** What the reply must say about how the rows were read, such as the zone assumed. */
  notes?: string[];
};

export type HostRead<T> = Read<T> & { host: string };

export function includes(projects: Projects, project: string): boolean {
  return projects === "all" || projects.includes(project);
}

/** The read of a host that gave nothing. */
export function unread<T>(span: Span, cause: string, serves: Projects = "all"): Read<T> {
  return { rows: [], covered: [], causes: [{ span, cause }], serves };
}
