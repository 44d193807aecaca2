import type { IncidentEvent } from "../incident/events.ts";
import type { Store } from "./open.ts";

/** An issue, by the repository's id so that a rename changes nothing. `repo` is its present `owner/name`. */
export type IssueRef = { repoId: number; repo: string; number: number };

export function appendEvents(_store: Store, _issue: IssueRef, _events: readonly IncidentEvent[]): void {}
