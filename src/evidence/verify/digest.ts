import { groupBy } from "../group.ts";
import { listOf } from "../phrases.ts";
import type { ProjectVerification, Verification } from "../results.ts";
import type { Status } from "../status.ts";

/** `projects` names those that it holds for, and is null when it holds for all. */
type Point<T> = T & { text: string; projects: string | null };

export type Digest = { blockers: Point<{ status: Status }>[]; changes: Point<unknown>[] };

/** What blocks each project and what else changed, each said once, however many projects share it. */
export function digestOf({ projects, answer }: Verification): Digest {
  const once = <T extends { text: string }>(pointsOf: (project: ProjectVerification) => T[]): Point<T>[] => {
    const all = projects.flatMap((each) => pointsOf(each).map((point) => ({ point, project: each.project })));
    return [...groupBy(all, ({ point }) => point.text).values()].map((same) => ({
      ...(same[0]?.point as T),
      projects: same.length === projects.length ? null : listOf(same.map(({ project }) => project)),
    }));
  };
  return {
    blockers: once(({ blocker }) =>
      blocker && !answer.includes(blocker.reason) ? [{ status: blocker.status, text: blocker.reason }] : [],
    ),
    changes: once(({ changes }) => changes.map((text) => ({ text }))),
  };
}
