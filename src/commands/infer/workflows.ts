import { coverageOf } from "../../evidence/coverage.ts";
import { attemptsOf, projectsIn, sampleOf } from "../../evidence/history.ts";
import { countOf, listOf } from "../../evidence/phrases.ts";
import type { Attempt } from "../../evidence/rows.ts";
import { askers, Unanswered, unanswered } from "../../github/ask.ts";
import type { GitHub } from "../../github/client.ts";
import { type Issue, readIssue } from "../../github/fixes.ts";
import { DAY } from "../../input/duration.ts";
import { shortTime } from "../../input/time.ts";
import type { Source } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { Flags } from "../evidence/defaults.ts";
import { readAttempts } from "../evidence/reading.ts";
import { type Inference, question } from "./inference.ts";

/** How far before the rollout to look: at first, and then for a rare workflow or a long outage. */
const [NEAR, FAR] = [7 * DAY, 60 * DAY];
/** A break is clear when this many failures in a row follow this many passes in a row. */
const [BROKEN, SOUND] = [3, 5];

/** A workflow's passes and failures before the rollout, oldest first. */
type Track = { project: string; results: Attempt[] };

/** Works out which workflows were failing at the rollout and, where they broke at one clear moment, since when. */
export async function inferWorkflows(
  flags: Flags,
  at: number,
  source: Source,
  github: GitHub,
  context: Context,
): Promise<Inference> {
  const tracksOf = async (projects: string[] | undefined, from: number) => {
    const span = { from: Math.max(0, from), to: Math.min(at, context.now) };
    const { reads } = await readAttempts({ source, projects, retired: [] }, [span], false);
    const tracks = projectsIn(reads).map((project) => ({
      project,
      results: sampleOf(attemptsOf(reads, project), span).trials.filter(
        ({ outcome }) => outcome === "failed" || outcome === "succeeded",
      ),
    }));
    const unreadable = reads.some(({ causes }) => causes.some((cause) => !cause.beforeHistory));
    return { tracks, gap: unreadable ? coverageOf(reads, [span]).gaps.at(-1) : undefined };
  };
  const inferred: string[] = [];
  let project = flags.project;
  if (!project) {
    const issue = await issueOf(github, context);
    // The failure that an issue reports came shortly before it.
    const began = flags.since ?? Math.min(at, issue?.created_at ?? at - NEAR + DAY) - DAY;
    let chosen: ReturnType<typeof failingAmong> = null;
    for (const from of [Math.max(at - FAR, Math.min(began, at - NEAR)), at - FAR]) {
      const { tracks, gap } = await tracksOf(undefined, from);
      if (gap)
        return { flags, inferred: [`Every workflow is included, since the failing ones are unknown: ${gap.cause}.`] };
      chosen = failingAmong(tracks, issue, began);
      if (chosen) break;
    }
    if (!chosen) {
      if (!flags.pr && !flags.commit)
        return { flags, inferred: ["Every workflow is included, since none was failing."] };
      const text = `No workflow was failing before ${shortTime(at)}. If it failed on another branch, give --branch; or name it with --project.`;
      throw question(text, { ...flags, project: ["WORKFLOW"] }, context);
    }
    project = chosen.projects;
    inferred.push(`I checked ${listOf(project, 8)}, ${chosen.why}; --project chooses others.`);
  }
  if (flags.since !== undefined) return { flags: { ...flags, project }, inferred };
  const near = await tracksOf(project, at - NEAR);
  const { tracks, gap } =
    near.tracks.length > 0 && near.tracks.every(isDecided) ? near : await tracksOf(project, at - FAR);
  const streaks = tracks.map(brokenStreakOf);
  // Without a clear break, each failure's own first appearance serves.
  if (gap || streaks.length === 0 || streaks.includes(null)) return { flags: { ...flags, project }, inferred };
  const failures = streaks.flatMap((streak) => streak ?? []);
  const since = failures.reduce((first, { started }) => Math.min(first, started), at);
  inferred.push(
    `The incident began ${shortTime(since)}, with the first of ${countOf(failures.length, "failure")} in a row.`,
  );
  return { flags: { ...flags, project, since }, inferred };
}

async function issueOf(github: GitHub, { thread }: Context): Promise<Issue | null> {
  if (!thread) return null;
  const issue = await readIssue(askers(github, thread.repo, 1).ask, thread.number).catch(unanswered);
  return issue instanceof Unanswered ? null : issue;
}

/** What ran after the rollout plays no part: choosing the workflows that got better would always find a recovery. */
function failingAmong(tracks: Track[], issue: Issue | null, began: number): { projects: string[]; why: string } | null {
  const words = (text: string) =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `;
  const text = words(`${issue?.title ?? ""} ${issue?.body ?? ""}`);
  const red = tracks.filter(({ results }) => results.at(-1)?.outcome === "failed");
  const flaky = tracks.filter(({ results }) =>
    results.some(({ outcome, started }) => outcome === "failed" && started >= began),
  );
  const named = flaky.filter(
    (track) =>
      !red.includes(track) &&
      (text.includes(words(track.project)) || track.results.some(({ run }) => text.includes(` runs ${run} `))),
  );
  const names = (some: Track[]) => some.map(({ project }) => project);
  if (red.length + named.length === 0) {
    return flaky.length > 0 ? { projects: names(flaky), why: `which failed at times since ${shortTime(began)}` } : null;
  }
  const why = [
    red.length > 0 && "whose last run before the fix had failed",
    named.length > 0 && "which this issue names",
  ];
  return { projects: names([...red, ...named]), why: why.filter(Boolean).join(" or ") };
}

/** The failures in a row that end the track, if a sound spell came before them. */
function brokenStreakOf({ results }: Track): Attempt[] | null {
  const start = results.findLastIndex(({ outcome }) => outcome !== "failed") + 1;
  const sound = start >= SOUND && results.slice(start - SOUND, start).every(({ outcome }) => outcome === "succeeded");
  return sound && results.length - start >= BROKEN ? results.slice(start) : null;
}

/** Whether looking further back could not change `brokenStreakOf`. */
function isDecided({ results }: Track): boolean {
  return results.findLastIndex(({ outcome }) => outcome !== "failed") + 1 >= SOUND;
}
