import type * as z from "zod";
import type { HubConfig } from "../../config/sources/hub.ts";
import type { Read } from "../../evidence/read.ts";
import { type Span, subtract } from "../../evidence/span.ts";
import { MINUTE } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { missing } from "../kept/layers.ts";
import type { Keeping } from "../kept/remote.ts";
import type { Query, Surroundings } from "../source.ts";
import { type Client, hubClient, type Route } from "./client.ts";

/** Allows for a clock that differs from the Hub's, and for a write that commits late. */
export const SETTLES_AFTER = 5 * MINUTE;

export type Project = { name: string; id: string };

/** One command's dealings with a Hub. */
export type Hub = {
  config: HubConfig;
  around: Pick<Surroundings, "now" | "replay" | "keep" | "progress">;
  projects: Project[];
  keeping: Keeping;
  client: Client;
  /** Does a thing once in a command, however many datasets need it. */
  once: <T>(key: string, work: () => Promise<T>) => Promise<T>;
};

export function hubOf(config: HubConfig, around: Hub["around"]): Hub {
  const done = new Map<string, Promise<unknown>>();
  return {
    config,
    around,
    projects: Object.entries(config.projects).map(([name, id]) => ({ name, id })),
    keeping: {
      identity: [config.url, config.organization, config.projects, config.longest_attempt],
      settlesAfter: SETTLES_AFTER,
    },
    client: hubClient(config, { atOnce: 8, budget: config.budget }),
    once<T>(key: string, work: () => Promise<T>) {
      if (!done.has(key)) done.set(key, work());
      return done.get(key) as Promise<T>;
    },
  };
}

export function routeIn<T>(project: Project, path: string, what: string, schema: z.ZodType<T>): Route<T> {
  return { path: `projects/${project.id}/${path}`, schema, what, needs: `read access to ${project.name}` };
}

/** What one project's read found. `gaps` are the parts of the span that it could not vouch for. */
export type Found<T> = { rows: T[]; gaps: Read<T>["causes"] };

/** Reads each project that a query is about, up to now. A failure is a gap for that project alone. */
export async function byProject<T>(
  hub: Hub,
  query: Query,
  read: (project: Project, span: Span) => Promise<Found<T>>,
): Promise<Read<T>> {
  const span = { from: query.span.from, to: Math.min(query.span.to, hub.around.now) };
  const asked = hub.projects.filter(({ name }) => span.from < span.to && (query.projects?.includes(name) ?? true));
  hub.around.progress("Reading the Hub");
  const found = await Promise.all(
    asked.map(async (project) => ({
      name: project.name,
      ...(await read(project, span).catch((error: unknown) => ({
        rows: [],
        gaps: [{ span, cause: messageOf(error) }],
      }))),
    })),
  );
  return withWhole(span, {
    rows: found.flatMap(({ rows }) => rows),
    covered: found.flatMap(({ name, gaps }) =>
      subtract(
        span,
        gaps.map((gap) => gap.span),
      ).map((part) => ({ span: part, projects: [name] })),
    ),
    causes: found.flatMap(({ gaps }) => gaps),
    serves: hub.projects.map(({ name }) => name),
  });
}

/** Where every project is covered, so is the source as a whole. */
export function withWhole<T>(span: Span, read: Read<T>): Read<T> {
  const whole = subtract(span, missing(read, span)).map((part) => ({ span: part, projects: "all" as const }));
  return { ...read, covered: [...read.covered, ...whole] };
}

/** The rows of many items. One that fails leaves the span unknown, but the others' rows stand. */
export async function gather<T>(span: Span, reads: readonly Promise<T[]>[]): Promise<Found<T>> {
  const settled = await Promise.allSettled(reads);
  const causes = new Set(settled.flatMap((each) => (each.status === "rejected" ? [messageOf(each.reason)] : [])));
  return {
    rows: settled.flatMap((each) => (each.status === "fulfilled" ? each.value : [])),
    gaps: [...causes].map((cause) => ({ span, cause })),
  };
}
