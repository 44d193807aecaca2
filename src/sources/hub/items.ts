import type { Item } from "../../evidence/rows.ts";
import type { Span } from "../../evidence/span.ts";
import { iso } from "../../input/time.ts";
import { prefixOf } from "../kept/shelf.ts";
import { type WorkItem, workItem } from "./answers.ts";
import type { Route } from "./client.ts";
import { type Hub, type Project, routeIn, SETTLES_AFTER } from "./hub.ts";

/** A work item by its number. `listed` is there if a list has just shown it. */
export type Ref = { project: Project; number: number; id?: string; listed?: WorkItem };

export function nameOf({ project, number }: Ref): Item {
  return { project: project.name, item: `${project.name}#${number}` };
}

/** The items among `items` that are this project's. */
export function refsIn(project: Project, items: readonly Item[]): Ref[] {
  const numbers = items.flatMap(({ project: name, item }) =>
    name === project.name && item.startsWith(`${name}#`) ? [Number(item.slice(name.length + 1))] : [],
  );
  return [...new Set(numbers)].filter(Number.isInteger).map((number) => ({ project, number }));
}

export function listItems(hub: Hub, project: Project, query: Route<unknown>["query"]): Promise<Ref[]> {
  const route = { ...routeIn(project, "work-items", "its work items", workItem), query: { archived: "all", ...query } };
  return hub.once(JSON.stringify([project.id, query]), async () =>
    (await hub.client.list(route)).map((listed) => ({
      project,
      number: listed.number,
      id: listed.work_item_id,
      listed,
    })),
  );
}

/** The items that may have changed lanes in a span. The Hub cannot bound a list by the end of a change. */
export function itemsTouched(hub: Hub, project: Project, { from, to }: Span): Promise<Ref[]> {
  return listItems(hub, project, { updated_after: iso(Math.max(0, from)), created_before: iso(to + 999) });
}

/** Those not archived that may have been worked on in a span. An attempt need not change its item, so every open one may. */
export async function itemsAtWork(hub: Hub, project: Project, { from, to }: Span): Promise<Ref[]> {
  // A list leaves out the items of workspaces unless asked, and activity does not.
  const query = { archived: undefined, include: "workspace", created_before: iso(to + 999) };
  return (await listItems(hub, project, query)).filter(({ listed }) => !listed?.terminal || listed.updated_at >= from);
}

function keyFor(hub: Hub, { project, number }: { project: Project; number?: number }, what: string): string {
  return prefixOf("read", [hub.config.url, hub.config.organization, project.id], what) + (number ?? "");
}

/**
 * The items touched in a span that are archived, or were at an earlier call. Activity leaves out their attempts, so what
 * is kept of it lacks them even after they are restored.
 */
export async function noteArchived(hub: Hub, project: Project, span: Span): Promise<Ref[]> {
  const [refs, keep] = [await itemsTouched(hub, project, span), await hub.around.keep()];
  const key = keyFor(hub, { project }, "archived");
  const noted = new Set(keep.get<number[]>(key));
  const added = refs.filter(({ listed, number }) => listed?.archived && !noted.has(number));
  if (added.length > 0) keep.put(key, [...noted, ...added.map(({ number }) => number)]);
  return refs.filter(({ listed, number }) => listed?.archived || noted.has(number));
}

/** The path of something that belongs to an item; null if the Hub has no such item. */
export async function pathOf(hub: Hub, ref: Ref, tail: string): Promise<string | null> {
  const [keep, key] = [await hub.around.keep(), keyFor(hub, ref, "id")];
  const search = async () =>
    (await listItems(hub, ref.project, { q: `${ref.project.id}#${ref.number}` })).find(
      ({ number }) => number === ref.number,
    )?.id;
  const id = ref.id ?? keep.get<string>(key) ?? (await search());
  if (!id) return null;
  keep.put(key, id);
  return `work-items/${id}/${tail}`;
}

/** Something about an item, downloaded again only if it may have changed before `to`, or is still `open`. */
export async function keptOfItem<T>(
  hub: Hub,
  ref: Ref,
  what: string,
  to: number,
  download: () => Promise<T>,
  open?: (value: T) => boolean,
): Promise<T> {
  const [keep, key] = [await hub.around.keep(), keyFor(hub, ref, what)];
  const held = keep.get<{ at: number; value: T }>(key);
  if (held && held.at - SETTLES_AFTER >= to && !open?.(held.value)) return held.value;
  return hub.once(key, async () => {
    const value = await download();
    keep.put(key, { at: hub.around.now, value });
    return value;
  });
}
