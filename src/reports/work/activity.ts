import { countOf } from "../../evidence/phrases.ts";
import { iso } from "../../input/time.ts";
import { show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, perGroup, sorted, sum, sumKnown } from "../totals.ts";

const LONGEST = 100;

export const activity = report({
  question: "What did the agents spend their time on, and what did they repeat?",
  caveat:
    "Parallel spans are not added up, an action has no time of its own, and an instruction candidate is inferred, not a cause.",
  next: "look first at what is both long and repeated under one head.",
  method: `A profile belongs to the window in which its session started. The ${LONGEST} longest spans are kept.`,
  datasets: ["activity"],
  tables: {
    rows: {
      title: "Longest spans",
      shape: "events",
      columns: {
        project_id: minor(label("Project")),
        identifier: label("Issue"),
        started_at: minor(label("Started", "time")),
        kind: figure("Kind", "text"),
        elapsed_seconds: figure("Took", "seconds"),
        outcome: minor(figure("Outcome", "text")),
        actions: minor(figure("Actions")),
      },
    },
    repeated: {
      title: "Repeated under one head",
      columns: {
        project_id: minor(label("Project")),
        head: label("Head", "hash"),
        fingerprint: label("Action", "hash"),
        kind: label("Kind"),
        times: figure("Times"),
      },
    },
    candidates: {
      title: "Instruction candidates (inferred)",
      folded: true,
      columns: {
        project_id: label("Project"),
        name: label("File"),
        path_ref: label("Path", "hash"),
        sha256: label("Version", "hash"),
        matched_line: label("Line"),
        matches: figure("Matches"),
        attribution: figure("Attribution", "text"),
      },
    },
    by_project: {
      title: "What was observed and dropped",
      columns: {
        project_id: label("Project"),
        profiles: minor(figure("Profiles")),
        spans: minor(figure("Spans")),
        elapsed_seconds: minor(figure("Wall time", "seconds")),
        observed_seconds: figure("In tools", "seconds"),
        dropped_events: figure("Dropped events"),
        unpaired_events: minor(figure("Unpaired")),
        actions_dropped: figure("Dropped actions"),
      },
    },
  },
  find({ rows: { activity: all } }) {
    const profiles = all.filter(({ readable }) => readable);
    const spans = profiles
      .flatMap((profile) => profile.longest.map((span) => ({ profile, span })))
      .sort((a, b) => b.span.seconds - a.span.seconds || a.span.at - b.span.at)
      .slice(0, LONGEST)
      .map(({ profile, span }) => ({
        project_id: profile.project,
        identifier: profile.item,
        started_at: iso(span.at),
        kind: span.kind,
        elapsed_seconds: span.seconds,
        outcome: span.outcome,
        actions: span.actions,
      }));
    const repeated = perGroup(profiles, [byProject], (own, { project }) =>
      perGroup(
        own.flatMap(({ actions }) => actions),
        [(row) => row.head, (row) => row.fingerprint],
        (group, { head, fingerprint, kind }) => ({
          project_id: project,
          head,
          fingerprint,
          kind,
          times: sum(group, ({ count }) => count),
        }),
      ).filter(({ times }) => times > 1),
    ).flat();
    const candidates = perGroup(profiles, [byProject], (own, { project }) =>
      perGroup(
        own.flatMap((row) => row.candidates),
        [(row) => `${row.name} ${row.path_ref} ${row.sha256} ${row.line}`],
        (group, first) => ({
          project_id: project,
          name: first.name,
          path_ref: first.path_ref,
          sha256: first.sha256,
          matched_line: first.line,
          matches: sum(group, ({ count }) => count),
          attribution: first.line === null ? "read requested" : "inferred",
        }),
      ),
    ).flat();
    const projects = perGroup(profiles, [byProject], (group, { project }) => ({
      project_id: project,
      profiles: group.length,
      spans: sum(group, (row) => row.spans),
      elapsed_seconds: sumKnown(group, (row) => row.elapsed_seconds),
      observed_seconds: sumKnown(group, (row) => row.observed_seconds),
      dropped_events: sumKnown(group, (row) => row.dropped_events),
      unpaired_events: sumKnown(group, (row) => row.unpaired_events),
      actions_dropped: sumKnown(group, (row) => row.actions_dropped),
    }));
    const [top] = spans;
    const unread = all.length - profiles.length;
    const older = sum(profiles, (row) => row.spans > 0 && row.actions_dropped === null);
    if (all.length === 0) {
      return {
        answer: "The agents' activity is unknown, since no profile was recorded.",
        next: "choose a window in which agents ran on a Detent that records activity profiles.",
        tables: { rows: [], repeated: [], candidates: [], by_project: [] },
      };
    }
    return {
      answer: top
        ? `The longest span took ${show(top.elapsed_seconds, "seconds")} (${top.kind}); ${countOf(repeated.length, "action")} repeated under one head.`
        : `No finished span was recorded, in ${countOf(profiles.length, "activity profile")}.`,
      notes: [
        unread > 0 && `Malformed, or of a later schema: ${countOf(unread, "profile")}.`,
        older > 0 && `Without structured actions, so compared by whole command: ${countOf(older, "profile")}.`,
      ],
      tables: {
        rows: spans,
        repeated: sorted(repeated, "-times", "project_id", "head", "fingerprint"),
        candidates: sorted(candidates, "-matches", "project_id", "name", "matched_line"),
        by_project: sorted(projects, "project_id"),
      },
    };
  },
});
