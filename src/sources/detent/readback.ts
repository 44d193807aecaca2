import type { DetentHost } from "../../config/sources/detent.ts";
import type { Readback } from "../../evidence/rows.ts";
import { messageOf } from "../../input/error.ts";
import { askerOf, buildOf, valueAt } from "../endpoint.ts";
import type { Surroundings } from "../source.ts";
import { IN_PROJECTS } from "./bounds.ts";
import { inJson } from "./database.ts";
import { generationAt, generationsOf } from "./generations.ts";
import type { History } from "./history.ts";

/** The dashboard's word where there is one to ask; otherwise what the host's history recorded. */
export async function readBack(
  target: string,
  config: DetentHost,
  history: History,
  { now, replay }: Pick<Surroundings, "now" | "replay">,
): Promise<Readback> {
  const past = recorded(target, config, history, now, replay);
  if (!config.dashboard || replay) return past;
  try {
    return {
      ...past,
      ...(await live(config.dashboard.replace(/\/$/, ""), config.token_env)),
      answer: "answered",
      observed: now,
    };
  } catch (error) {
    return { ...past, answer: "silent", detail: messageOf(error).replace(/^it\b/, "its dashboard") };
  }
}

async function live(
  dashboard: string,
  tokenVariable: string | undefined,
): Promise<Pick<Readback, "running" | "staged" | "detail">> {
  const ask = askerOf(tokenVariable);
  let trouble: unknown = new Error("its answer states no version");
  try {
    const health = await ask(`${dashboard}/health`);
    const running = buildOf(valueAt(health, "version"), valueAt(health, "commit"));
    if (running)
      return { running, staged: buildOf(valueAt(health, "update.last_applied_version"), null), detail: "/health" };
  } catch (error) {
    trouble = error;
  }
  const page = await ask(`${dashboard}/`, "text/html").catch(() => "");
  const running = buildOf(/data-detent-served-version="([^"]*)"/.exec(page)?.[1], null);
  if (!running) throw trouble;
  return { running, staged: null, detail: "the version that its page serves" };
}

function recorded(target: string, config: DetentHost, history: History, now: number, replay: boolean): Readback {
  const nothing = {
    target,
    projects: config.projects ?? "all",
    answer: "unasked",
    running: null,
    staged: null,
    observed: null,
    custody: null,
  } as const;
  try {
    return history.inspect((database, { projects, life }): Readback => {
      const unpushed = `${inJson(database.optional("work_attempts", "worker_metadata_json"), "work_product_pushed")} is not 1`;
      const [[leases, unpublished] = [0, 0]] = database.rows<[number, number]>(
        `select count(*), count(*) filter (where ${unpushed}) from work_attempts where ${IN_PROJECTS} and completed_at is null`,
        { projects: JSON.stringify(projects) },
      );
      const served = [...new Set([...(config.projects ?? []), ...projects])];
      const known = {
        ...nothing,
        projects: served.length ? served : ("all" as const),
        custody: replay ? null : { leases, unpublished },
      };
      const generation = generationAt(generationsOf(database), now);
      if (!generation || !life) return { ...known, detail: "it records no build; give the host a dashboard address" };
      const { build: running, exited } = generation;
      if (exited !== null && exited <= now)
        return { ...known, answer: "silent", running, observed: exited, detail: "its last worker has exited" };
      return {
        ...known,
        answer: "answered",
        running,
        observed: Math.min(life.to, now),
        detail: "its worker generations",
      };
    });
  } catch (error) {
    return { ...nothing, detail: messageOf(error) };
  }
}
