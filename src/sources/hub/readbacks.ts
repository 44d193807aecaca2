import type * as z from "zod";
import { READBACK_DEADLINE } from "../../evidence/builds.ts";
import type { Readback } from "../../evidence/rows.ts";
import { DAY } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { shortTime } from "../../input/time.ts";
import { askActivity } from "./activity-pages.ts";
import { diagnostics, hubBuild, runners } from "./answers.ts";
import { type Client, hubClient, refusedWith } from "./client.ts";
import { type Hub, type Project, routeIn } from "./hub.ts";

const UNLISTED = "unlisted runners";

type Runner = z.infer<typeof runners>[number];

function without(target: string, projects: Readback["projects"], answer: Readback["answer"], detail: string): Readback {
  return { target, projects, answer, running: null, staged: null, observed: null, detail, custody: null };
}

/** The Hub's build and each runner's. Runners that could not be listed are a target too, so none is overlooked. */
export async function readBackHub(hub: Hub): Promise<Readback[]> {
  if (hub.around.replay) return [without("hub", "all", "unasked", "a replay reads nothing back")];
  const signal = AbortSignal.timeout(READBACK_DEADLINE);
  const client = hubClient(hub.config, { atOnce: 64, budget: Number.POSITIVE_INFINITY, signal });
  const [own, others] = await Promise.all([hubItself(hub, client), listedRunners(hub, client)]);
  return [own, ...others];
}

async function hubItself({ config, around }: Hub, client: Client): Promise<Readback> {
  const base = config.url.replace(/\/+$/, "");
  let trouble: unknown = null;
  // Cloud answers at its root, above the organization's prefix.
  for (const path of [`${base.replace(/\/organizations\/[^/]+$/, "")}/health`, `${base}/api/v2/capabilities`]) {
    try {
      const { value: running } = await client.get({ path, schema: hubBuild, what: "its build", needs: "read access" });
      const detail = path.slice(path.lastIndexOf("/"));
      if (running) return { ...without("hub", "all", "answered", detail), running, observed: around.now };
    } catch (error) {
      trouble = error;
    }
  }
  // A Hub that refuses the key is not offline.
  const answer = trouble === null || refusedWith(trouble, 401, 403, 404) ? "unasked" : "silent";
  return without("hub", "all", answer, messageOf(trouble ?? "its answer states no version"));
}

async function listedRunners(hub: Hub, client: Client): Promise<Readback[]> {
  const found = new Map<string, Runner>();
  const readbacks = () => [...found.values()].flatMap((runner) => readbackOf(hub, runner));
  const route = { path: "runners", schema: runners, what: "its runners", needs: "an instance administrator's access" };
  try {
    // Early Hubs refuse any parameter here, and later ones say where the next page starts.
    for (let offset: number | undefined; ; ) {
      const { value, headers } = await client.get({ ...route, query: { offset } });
      for (const runner of value) found.set(runner.runner_id, runner);
      if (!headers.get("x-next-offset")) return readbacks();
      const next = Number(headers.get("x-next-offset"));
      if (!(next > (offset ?? 0))) throw new Error("the Hub's pages of runners run in a loop");
      offset = next;
    }
  } catch (error) {
    if (found.size === 0 && refusedWith(error, 401, 403, 404)) return diagnosedRunners(hub, client);
    return [...readbacks(), without(UNLISTED, "all", "unasked", messageOf(error))];
  }
}

function readbackOf(hub: Hub, runner: Runner): Readback[] {
  const { runner_id: target, state, health, leases, update, last_heartbeat_at: beat, project_ids: ids } = runner;
  const serves = hub.projects.filter(({ id }) => runner.scope === "organization" || (ids?.includes(id) ?? true));
  const barred = state === "disabled" || health === "revoked" || health === "expired";
  if (serves.length === 0 || (barred && leases.length === 0)) return [];
  const offline = barred || health === "offline" || runner.connection_health === "offline";
  const receipt = update?.receipt;
  const facts = [
    offline
      ? `no heartbeat${beat ? ` since ${shortTime(beat)}` : ""}`
      : update?.running
        ? "heartbeat"
        : "no build reported",
    receipt && `update ${receipt.status.replaceAll("_", " ")}`,
  ];
  return [
    {
      target,
      projects: serves.map(({ name }) => name),
      answer: offline ? "silent" : "answered",
      running: update?.running ?? null,
      staged: receipt && ["applied", "restart_requested"].includes(receipt.status) ? receipt.applied : null,
      observed: earliest(update?.observed_at, update?.received_at),
      detail: `${runner.display_name || "the runner"}: ${facts.filter(Boolean).join(", ")}`,
      // The list does not say how far leased work has got, so all of it counts as unpublished.
      custody: { leases: leases.length, unpublished: leases.length },
    },
  ];
}

/** A runner's clock may run ahead, and a late arrival makes nothing fresher. */
function earliest(...times: (number | null | undefined)[]): number | null {
  const known = times.filter((time) => typeof time === "number");
  return known.length ? Math.min(...known) : null;
}

/** For a key that may read projects only. A runner of several projects is asked in the first. */
async function diagnosedRunners(hub: Hub, client: Client): Promise<Readback[]> {
  const asked = new Map<string, Promise<Readback>>();
  const ask = (project: Project, id: string) => {
    const reading =
      asked.get(id) ??
      diagnose(client, project, id).catch((error: unknown) => without(id, [], "unasked", messageOf(error)));
    asked.set(id, reading);
    return reading;
  };
  const ofProject = async (project: Project): Promise<Readback[]> => {
    const named = hub.config.runners?.[project.name];
    if (named) return Promise.all(named.map((id) => ask(project, id)));
    try {
      return [await diagnose(client, project)];
    } catch (error) {
      if (!refusedWith(error, 422)) return [without(UNLISTED, [], "unasked", messageOf(error))];
    }
    const recent = await askActivity(client, project, { from: hub.around.now - DAY }).catch(() => null);
    const ids = new Set(
      [...(recent?.running ?? []), ...(recent?.finished ?? [])].flatMap((row) => row.runner_id || []),
    );
    const why =
      "its key may not list runners, so an idle one would be missed; name them all under the source's runners";
    return [...(await Promise.all([...ids].map((id) => ask(project, id)))), without(UNLISTED, [], "unasked", why)];
  };
  const merged = new Map<string, Readback>();
  for (const [index, readbacks] of (await Promise.all(hub.projects.map(ofProject))).entries()) {
    for (const readback of readbacks) {
      const projects = [...(merged.get(readback.target)?.projects ?? []), hub.projects[index]?.name ?? ""];
      merged.set(readback.target, { ...readback, projects });
    }
  }
  return [...merged.values()];
}

/** Without an id, the Hub answers for the project's only runner, and with 422 if it has several. */
async function diagnose(client: Client, project: Project, id?: string): Promise<Readback> {
  const route = routeIn(project, "runner-diagnostics", "a runner's diagnostics", diagnostics);
  const { value } = await client.get({ ...route, query: { runner_id: id, limit: 100 } });
  const { status, running_build: running, records } = value;
  const whole = status === "available" && !value.truncated && !value.next_cursor;
  return {
    target: id ?? value.runner_id ?? UNLISTED,
    projects: [],
    answer: status === "available" ? "answered" : status === "stale" || status === "offline" ? "silent" : "unasked",
    running,
    staged: null,
    observed: earliest(value.observed_at, value.received_at),
    detail: status === "available" ? "its diagnostics" : `its diagnostics are ${status}`,
    custody: whole
      ? { leases: records.length, unpublished: records.filter((each) => each.operation_pending).length }
      : null,
  };
}
