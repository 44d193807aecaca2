import type { PrometheusConfig } from "../../config/sources/prometheus.ts";
import { READBACK_DEADLINE } from "../../evidence/builds.ts";
import type { Readback } from "../../evidence/rows.ts";
import { SECOND } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { buildOf } from "../endpoint.ts";
import { evaluate, type Series } from "./api.ts";

const UNREAD = { running: null, staged: null, observed: null, custody: null };

/** The build of each instance. One that counts attempts, or is down, is a target whether or not it states a build. */
export async function readBuilds(
  name: string,
  config: PrometheusConfig,
  buildInfo: string,
  now: number,
): Promise<Readback[]> {
  const { total, project_label: label } = config;
  const signal = AbortSignal.timeout(READBACK_DEADLINE);
  const by = `count by (job, instance${label ? `, ${label}` : ""})`;
  const queries = [`timestamp(${buildInfo})`, `${by} (${total})`, `${by} (count_over_time(${total}[1d]))`, "up == 0"];
  const silent = (target: string, detail: string): Readback => ({
    target,
    projects: "all",
    answer: "silent",
    ...UNREAD,
    detail,
  });
  let answers: Series[][];
  try {
    answers = await Promise.all(queries.map((query) => evaluate(config, query, now, signal)));
  } catch (error) {
    return [silent(name, messageOf(error))];
  }
  const [builds = [], counting = [], counted = [], failing = []] = answers;
  const targetOf = ({ metric }: Series) => metric.instance ?? name;
  const down = failing.filter(({ metric }) => counted.some((each) => each.metric.job === metric.job)).map(targetOf);
  const targets = [...new Set([...builds.map(targetOf), ...counting.map(targetOf), ...down])].sort();
  if (targets.length === 0) return [silent(name, `no series matches ${buildInfo}`)];
  return targets.flatMap((target): Readback[] => {
    const served = counted
      .filter((each) => targetOf(each) === target)
      .flatMap(({ metric }) => metric[label ?? ""] ?? []);
    const projects = served.length > 0 ? served : "all";
    if (down.includes(target)) return [{ ...silent(target, "its scrapes fail"), projects }];
    const own = builds.filter((each) => targetOf(each) === target);
    const observedOf = ({ values }: Series) => Math.round(Number(values[0]?.[1]) * SECOND);
    // A replaced build's series may linger for five minutes. Builds of one moment are all running.
    const observed = Math.max(...own.map(observedOf));
    const stated = own
      .filter((each) => observedOf(each) === observed)
      .flatMap(
        ({ metric }) => buildOf(metric[config.version_label], metric[config.commit_label] ?? metric.commit) ?? [],
      );
    const running = [...new Map(stated.map((build) => [JSON.stringify(build), build])).values()];
    if (running.length === 0) {
      const detail = `it has no series of ${buildInfo} with a label ${config.version_label} or ${config.commit_label}`;
      return [{ target, projects, answer: "unasked", ...UNREAD, detail }];
    }
    return running.map((build, at) => ({
      target: at ? `${target} (${at + 1})` : target,
      projects,
      answer: "answered",
      ...UNREAD,
      running: build,
      observed,
      detail: buildInfo,
    }));
  });
}
