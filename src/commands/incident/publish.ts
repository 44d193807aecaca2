import { sourcesShown } from "../../incident/incident.ts";
import { viewOf } from "../../incident/view.ts";
import { renderComment } from "../../render/comment.ts";
import { incidentsLinkedTo, type Recorded } from "../../store/incidents.ts";
import type { Store } from "../../store/open.ts";
import type { Post } from "../job.ts";

/** The status comments of incidents that are not yet committed, and the summaries on their pull requests. */
export function standingPosts(changed: readonly Recorded[], store: Store): Post[] {
  return [...changed.map(statusPost), ...summaryPosts(changed, store)];
}

export function statusPost(recorded: Recorded): Post {
  return inPlace("status", recorded.issue.number, [recorded]);
}

export function summaryPosts(changed: readonly Recorded[], store: Store): Post[] {
  const pulls = new Map(changed.flatMap(({ issue, incident }) => incident.links.map((pr) => [pr, issue] as const)));
  return [...pulls].map(([number, issue]) => {
    // A pull request has one summary, however many incidents it is linked to.
    const own = changed.filter(({ incident }) => incident.links.includes(number));
    const all = new Map([...incidentsLinkedTo(store, { ...issue, number }), ...own].map((e) => [e.issue.number, e]));
    return inPlace(
      "summary",
      number,
      [...all.values()].sort((a, b) => a.issue.number - b.issue.number),
    );
  });
}

function inPlace(marker: "status" | "summary", number: number, shown: readonly Recorded[]): Post {
  const parts = shown.map(({ issue, incident }) => ({
    template: `incident/${marker}`,
    value: { ...viewOf(incident), number: issue.number, standing: true, quiet: true },
  }));
  const sources = [...new Set(shown.flatMap(({ incident }) => sourcesShown(incident)))];
  return { kind: "in place", number, marker, body: renderComment(marker, parts), sources };
}
