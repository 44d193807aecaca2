import { expect, onTestFinished, test, vi } from "vitest";
import { iso } from "../../src/input/time.ts";
import { latency } from "../../src/reports/latency/latency.ts";
import { configured } from "../sources/contract.ts";
import { HUB_TOKEN, startHub } from "../support/hub.ts";
import { recovery, recoveryJson } from "../support/terminal.ts";
import { at, fleet, NOW, ofLog, serviceLog } from "./fleet.ts";

test("latency gives the range of hourly percentiles and a true mean, from whole buckets only", () => {
  const bucket = (hour, count, p95_ms) => ({
    at: at(hour),
    until: at(hour + 1),
    route: "/items",
    status_class: "2xx",
    count,
    sum_ms: count * p95_ms,
    p50_ms: 1,
    p95_ms,
    max_ms: 2 * p95_ms,
  });
  const rows = { latency: [bucket(0, 99, 10), bucket(1, 1, 1010), bucket(2, 5, 9999)] };
  const { tables, notes } = latency.find({ rows, span: { from: at(0), to: at(2.5) } });
  expect(tables.by_route).toMatchObject([
    { requests: 100, mean_ms: 20, lowest_p95_ms: 10, highest_p95_ms: 1010, max_ms: 2020 },
  ]);
  expect(notes.join()).toContain("1 bucket");
});

test("latency reads a Hub's history", async () => {
  const hub = await startHub({ now: NOW, projects: ["api"] });
  vi.stubEnv("HUB_TOKEN", HUB_TOKEN);
  onTestFinished(() => {
    hub.stop();
    vi.unstubAllEnvs();
  });
  expect(await recoveryJson(["report", "latency", "--config", configured(hub.source)], { now: NOW })).toMatchObject({
    coverage: { status: "complete" },
    by_route: [{ route: "GET /work-items", highest_p95_ms: 90 }],
    rows: { length: 24 },
  });
});

test("a Server-Timing header is explained as one sample", async () => {
  const header = 'Server-Timing: db;dur=12.5;desc="a, b", total;dur=40, reports_prior; dur="55", cache';
  expect((await recoveryJson(["report", "latency", "--header", header])).rows).toEqual([
    { name: "db", ms: 12.5, sub_read: false },
    { name: "total", ms: 40, sub_read: false },
    { name: "reports_prior", ms: 55, sub_read: true },
    { name: "cache", ms: null, sub_read: true },
  ]);
  expect((await recovery(["report", "latency", "--header", header])).out).toMatch(/^This header is one sample/);
  expect(await recovery(["report", "latency", "--header", "it was slow"])).toMatchObject({ status: 2 });
});

const timing = (Boundary, AttemptCount, TimedCount, ms) => ({
  Stage: "tracker_fetch",
  Step: "issues",
  EndpointFamily: "repository issues",
  Outcome: "200",
  Boundary,
  AttemptCount,
  TimedCount,
  ElapsedSumNS: TimedCount * ms * 1e6,
  ElapsedMaxNS: ms * 1e6,
});
const of = (time, id) => ({ time: iso(time), project_id: "api", refresh_id: id });
const usage = (time, id, timings) => ({
  ...of(time, id),
  msg: "github rest scope usage",
  scope: "refresh",
  request_count: 2,
  timings,
});
const wall = (time, id, completed = true) => ({
  ...of(time, id),
  msg: "project refresh timing",
  completed,
  total_duration: 60e9,
  tracker_fetch_duration: 2e9,
});

test("github-timing adds within a fixed key and never across boundaries", async () => {
  const log = serviceLog([
    usage(at(1), "r1", [timing("http_transport", 2, 2, 100), timing("token_resolution_inclusive", 1, 0, 0)]),
    usage(at(5), "r2", [timing("http_transport", 2, 1, 300)]),
    usage(at(6), "r3"),
  ]);
  const { rows, notes, acceptance } = await ofLog("github-timing", log);
  expect(rows).toMatchObject([
    { boundary: "http_transport", attempts: 4, timed: 3, coverage: 0.75, elapsed_sum_ms: 500, elapsed_max_ms: 300 },
    { boundary: "token_resolution_inclusive", coverage: 0, elapsed_sum_ms: null, elapsed_max_ms: null },
  ]);
  expect(notes.join()).toContain("1 scope event");
  expect(acceptance).toMatchObject([{ status: "pending", rest_requests: 6 }]);
});

test("runtime acceptance waits for a refresh that began and completed on the deployed build", async () => {
  const timings = [timing("http_transport", 1, 1, 5)];
  const straddling = at(10) + 30_000;
  const early = [
    usage(straddling, "r1", timings),
    wall(straddling, "r1"),
    usage(at(11), "r2", timings),
    wall(at(11), "r2", false),
  ];
  const acceptanceOf = async (lines) => {
    const write = ({ add }) => add("worker_generations", { version: "v2", started_at: at(10) });
    return (await fleet({ a: write }, { hosts: { a: { logs: { service: serviceLog(lines) } } } }).json("github-timing"))
      .acceptance[0];
  };
  expect(await acceptanceOf(early)).toMatchObject({ status: "pending", build: "v2" });
  const whole = [...early, wall(at(12), "r3"), usage(at(12), "r3", timings)];
  expect(await acceptanceOf(whole)).toMatchObject({
    status: "recorded",
    refresh_wall_ms: 60_000,
    unobserved: "token_resolution_inclusive",
  });
  expect((await ofLog("github-timing", serviceLog(whole))).acceptance[0].status).toBe("pending");
  expect((await ofLog("github-timing", serviceLog(whole), "--deployed", iso(at(10)))).acceptance[0].status).toBe(
    "recorded",
  );
});
