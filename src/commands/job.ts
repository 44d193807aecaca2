import type { ServerConfig } from "../config/server.ts";
import type { Settings } from "../config/settings.ts";
import type { Coverage, Gap } from "../evidence/coverage.ts";
import type { IncidentEvent } from "../incident/events.ts";
import type { Surroundings } from "../sources/source.ts";
import type { IssueRef } from "../store/incidents.ts";
import type { Store } from "../store/open.ts";

export type Thread = IssueRef & { isPull: boolean };

/** Something to write in the repository that the job is about. `marker` is what follows `recovery:` in the body. */
export type Post = {
  marker: string;
  body: string;
  /** The sources that its evidence came from, which must still list the repository when it is sent. */
  sources: string[];
} & ({ kind: "once"; number: number } | { kind: "in place"; number: number } | { kind: "issue"; title: string });

/** A command as found in a comment: what follows `/recovery`, and the code block under it. */
export type Typed = { line: string; block: string | null };

/** Plain data, so that it can cross to a worker thread. Its author is already known to be allowed. */
export type CommentJob = {
  thread: Thread;
  comment: { id: number; author: string; at: number };
  commands: Typed[];
  settings: Settings;
  now: number;
};

/** What a job decided. The server commits all of it in one transaction. `gaps` are those of its answers, for the metrics. */
export type Outcome = { records: { issue: IssueRef; events: IncidentEvent[] }[]; posts: Post[]; gaps?: Gap[] };

export function gapsOf(answers: readonly { value: object }[]): Gap[] {
  return answers.flatMap(({ value }) => (value as { coverage?: Coverage }).coverage?.gaps ?? []);
}

/** What a job draws on, in whichever thread it runs. */
export type Services = Pick<Surroundings, "github" | "keep"> & { config: ServerConfig; store: () => Promise<Store> };
