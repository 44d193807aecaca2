import type { DeliveryKind, Hold, Landing, Stay } from "../../evidence/rows.ts";
import { type Span, within } from "../../evidence/span.ts";
import { MINUTE } from "../../input/duration.ts";
import type { Query } from "../source.ts";
import { changes, event } from "./answers.ts";
import { byProject, gather, type Hub, routeIn } from "./hub.ts";
import { itemsTouched, keptOfItem, listItems, nameOf, pathOf, type Ref, refsIn } from "./items.ts";

const HOLDING_LANES = ["Blocked", "Human Review"];
const WORKING_LANES = ["Triage", "Backlog", "Todo", "In Progress", "In Review", "Rework", "Merging", ...HOLDING_LANES];

/** An item's creation, where `to` is null, or its move from one lane to another. */
type Move = { at: number; from: string | null; to: string | null; human: boolean; reason: string | null };

const isLane = (lane: string | null, name: string) => lane?.trim().toLowerCase() === name.toLowerCase();

/** An item that has not changed since it was last read is known up to any time. */
function knownTo({ listed }: Ref, to: number): number {
  return Math.min(to, listed?.updated_at ?? to);
}

async function movesOf(hub: Hub, ref: Ref, to: number): Promise<Move[]> {
  const moves = await keptOfItem(hub, ref, "moves", knownTo(ref, to), async () => {
    const path = await pathOf(hub, ref, "history");
    const events = path ? await hub.client.list(routeIn(ref.project, path, "an item's history", event)) : [];
    return events
      .filter(({ type }) => type === "issue.created" || type === "workflow.transitioned")
      .map(
        ({ type, recorded_at: at, actor, data }): Move => ({
          at,
          from: data?.from_state ?? null,
          to: type === "issue.created" ? null : (data?.to_state ?? ""),
          human: actor?.kind === "human",
          reason: data?.reason_detail || data?.reason || null,
        }),
      );
  });
  return moves.filter(({ at }) => at <= hub.around.now);
}

export function changesOf(hub: Hub, ref: Ref, to: number) {
  return keptOfItem(hub, ref, "changes", to, async () => {
    const path = await pathOf(hub, ref, "changes");
    const all = path ? (await hub.client.get(routeIn(ref.project, path, "an item's changes", changes))).value : [];
    // The list also holds the changes of other items that link to this one.
    return all.filter(({ work_item_id }) => path?.includes(`/${work_item_id}/`));
  });
}

export function readLandings(hub: Hub, query: Query) {
  return byProject(hub, query, async (project, span) => {
    const refs = query.items ? refsIn(project, query.items) : await itemsTouched(hub, project, span);
    const wanted = query.items ? { from: Number.NEGATIVE_INFINITY, to: span.to } : span;
    return gather(
      span,
      refs.map((ref) => landingsOf(hub, ref, wanted)),
    );
  });
}

/** A landed change is a merge. An entry into Done without one only moved the item. */
async function landingsOf(hub: Hub, ref: Ref, span: Span): Promise<Landing[]> {
  const moves = await movesOf(hub, ref, span.to);
  // The Hub finishes an item in the transaction that records its landing, in whatever lane ends its workflow.
  const mayLand = ({ at, to }: Move) =>
    to !== null && !WORKING_LANES.some((name) => isLane(to, name)) && at > span.from - MINUTE && at < span.to + MINUTE;
  if (!moves.some(mayLand)) return [];
  const merges = (await changesOf(hub, ref, knownTo(ref, span.to))).flatMap(({ landed }) => landed ?? []);
  const landing = (at: number, by: DeliveryKind): Landing => ({ ...nameOf(ref), at, by, observed: null });
  return [
    ...merges.map(({ landed_at, actor }) =>
      landing(
        landed_at,
        actor?.kind === "human" ? "operator" : actor?.kind === "runner" ? "autonomous" : "unattributed",
      ),
    ),
    ...moves
      .filter(({ at, to }) => isLane(to, "Done") && !merges.some(({ landed_at }) => Math.abs(landed_at - at) < MINUTE))
      .map(({ at, human }) => landing(at, human ? "correction" : "unattributed")),
  ].filter(({ at }) => within(span, at));
}

export function readStays(hub: Hub, query: Query) {
  const staysOf = async (ref: Ref, span: Span): Promise<Stay[]> =>
    (await movesOf(hub, ref, span.to)).flatMap(({ at, from }, index, moves) => {
      const entered = moves[index - 1];
      if (!entered || !from || isLane(from, "Done") || !within(span, at)) return [];
      return [{ project: ref.project.name, stage: from, at, length: at - entered.at }];
    });
  return byProject(hub, query, async (project, span) =>
    gather(
      span,
      (await itemsTouched(hub, project, span)).map((ref) => staysOf(ref, span)),
    ),
  );
}

export function readHolds(hub: Hub, query: Query) {
  // A hold's end may lie after the span, so the item is read up to now.
  const holdsOf = async (ref: Ref, span: Span): Promise<Hold[]> =>
    (await movesOf(hub, ref, hub.around.now)).flatMap(({ at: since, to: lane, human, reason }, index, moves) => {
      const until = moves[index + 1]?.at ?? null;
      if (!lane || !HOLDING_LANES.some((name) => isLane(lane, name))) return [];
      if (since >= span.to || (until !== null && until <= span.from)) return [];
      return [{ ...nameOf(ref), lane, reason, human: human || !isLane(lane, "Blocked"), since, until }];
    });
  return byProject(hub, query, async (project, span) => {
    const lists = await Promise.all([
      itemsTouched(hub, project, span),
      listItems(hub, project, { state: HOLDING_LANES }),
    ]);
    const refs = new Map(lists.flat().map((ref) => [ref.number, ref]));
    return gather(
      span,
      [...refs.values()].map((ref) => holdsOf(ref, span)),
    );
  });
}
