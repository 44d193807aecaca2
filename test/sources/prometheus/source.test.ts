import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { coverageOf } from "../../../src/evidence/coverage.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { openPrometheus } from "../../../src/sources/prometheus/source.ts";
import { PROMETHEUS, startPrometheus } from "../../support/prometheus.ts";
import { opened } from "../columns/opened.ts";
import { counts, sourceContract } from "../contract.ts";
import { HISTORY } from "../contract-history.ts";

const start = HISTORY.at;
const minute = (count) => start + count * MINUTE;
const SPAN = { from: start, to: minute(120) };

/** A scrape each minute from `first` to `last`, but for those where `value` gives null. */
function scrapes(value, first = -30, last = 150) {
  const minutes = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  return minutes.map((at) => [minute(at), value(at)]).filter(([, each]) => each !== null);
}

const steady = (at) => 1000 + 10 * at;
const one = 'job="work",instance="a"';
const two = 'job="work",instance="b"';

const SERIES = {
  [`outage_total{${one}}`]: scrapes(steady),
  [`outage_failed{${one}}`]: scrapes((at) => 10 * Math.min(20, Math.max(0, at - 40))),
  [`reset_total{${one}}`]: scrapes((at) => (at <= 50 ? steady(at) : 10 * (at - 50))),
  [`reset_failed{${one}}`]: scrapes((at) => (at <= 50 ? 7 : at < 70 ? 0 : 2)),
  [`born_total{${one}}`]: scrapes(steady),
  [`born_failed{${one}}`]: scrapes((at) => (at >= 30 && at < 60 ? 3 : at >= 90 ? 3 : null)),
  [`pods_total{${one}}`]: scrapes(steady, -30, 60),
  [`pods_total{${two}}`]: scrapes((at) => 10 * (at - 60) + 4, 61),
  [`pods_failed{${two}}`]: scrapes(() => 4, 61),
  [`hole_total{${one},project="api"}`]: scrapes((at) => (at > 30 && at < 50 ? null : steady(at))),
  [`hole_total{${two},project="api"}`]: scrapes(steady),
  [`hole_total{${two},project="web"}`]: scrapes(steady),
  [`hole_failed{${two},project="web"}`]: scrapes(() => 0),
  'quick_total{job="quick"}': scrapes((at) => (at <= 50 ? 5 : 8)),
  'quick_failed{job="quick"}': scrapes(() => 1),
  'process_start_time_seconds{job="quick"}': scrapes((at) => minute(at <= 50 ? -500 : 50.5) / SECOND),
  'fleet_total{job="fleet",instance="new",project="api"}': scrapes(steady),
  'fleet_total{job="fleet",instance="mute",project="web"}': scrapes(steady),
  'fleet_total{job="fleet",instance="down",project="api"}': scrapes(steady, -30, 100),
  'fleet_failed{job="fleet",instance="new",project="api"}': scrapes(() => 0),
  'up{job="fleet",instance="down"}': scrapes((at) => Number(at <= 100)),
  'fleet_build_info{job="fleet",instance="new",version="1.0.0"}': scrapes(() => 1, -30, 148),
  'fleet_build_info{job="fleet",instance="new",version="1.1.0",revision="abc1234"}': scrapes(() => 1, 149),
};

/** The contract's history as counters, which restart once. */
function countersOf({ from, at, now, projects, attempts }) {
  const series = {};
  const restart = at + 3 * HOUR;
  for (const project of projects) {
    for (const [outcome, label] of [
      ["succeeded", ""],
      ["other", ""],
      ["failed", ',class="runner_error"'],
    ]) {
      const ends = attempts
        .filter((each) => each.project === project && each.outcome === outcome)
        .map((each) => each.ended);
      const samples = [];
      for (let time = from; time <= now; time += MINUTE) {
        samples.push([time, ends.filter((end) => end < time && (time <= restart || end >= restart)).length]);
      }
      series[`attempts_total{job="agents",project="${project}",outcome="${outcome}"${label}}`] = samples;
    }
  }
  series['process_start_time_seconds{job="agents"}'] = Object.values(series)[0].map(([time]) => [
    time,
    (time <= restart ? from : restart + SECOND) / SECOND,
  ]);
  return series;
}

describe.runIf(PROMETHEUS)("Prometheus", () => {
  let server = {};
  beforeAll(async () => {
    // So low a limit that the contract's reads must be split.
    server = await startPrometheus({ ...SERIES, ...countersOf(HISTORY) }, ["--query.max-samples=3000"]);
  }, 120_000);
  afterAll(() => server.stop?.());

  const open = (name, more, now = minute(150)) => {
    const source = { type: "prometheus", url: server.url, total: `${name}_total`, failed: `${name}_failed`, ...more };
    return opened(openPrometheus, source, { now });
  };
  async function read(name, more, span = SPAN, now = undefined) {
    const found = await (await open(name, more, now)).read(span);
    return { ...found, sums: counts(found.rows), gaps: coverageOf([{ ...found, host: "h" }], [span]).gaps };
  }

  sourceContract(
    "prometheus",
    () => {
      const source = {
        type: "prometheus",
        url: server.url,
        total: "attempts_total",
        failed: 'attempts_total{outcome="failed"}',
        other: 'attempts_total{outcome="other"}',
        project_label: "project",
        class_label: "class",
      };
      return { source, broken: { ...source, url: `${server.url}/elsewhere` } };
    },
    { clock: "finished", ends: false, texts: false },
  );

  test("a 20-minute outage stays 20 minutes of failures, counted exactly and at the finish", async () => {
    const { rows, sums, notes } = await read("outage");
    expect(sums).toEqual({ "history succeeded": 1000, "history failed": 200 });
    const failed = rows.filter((row) => row.outcome === "failed");
    expect(failed.map((row) => [row.started + 1, row.count])).toEqual(scrapes(() => 10, 41, 60));
    expect(notes.join()).toMatch(/when an attempt finished/);
  });

  test("a counter that is reset loses nothing", async () => {
    expect(await read("reset")).toMatchObject({ sums: { "history succeeded": 1198, "history failed": 2 }, gaps: [] });
  });

  test("a restart is seen even when the counter is back at its old value", async () => {
    expect((await read("quick")).sums).toEqual({ "history succeeded": 7, "history failed": 1 });
  });

  test("a series that is born, or born again, counts from zero", async () => {
    expect(await read("born")).toMatchObject({ sums: { "history succeeded": 1194, "history failed": 6 }, gaps: [] });
  });

  test("an instance that replaces another leaves no gap, and its first failures count", async () => {
    expect(await read("pods")).toMatchObject({ sums: { "history succeeded": 1200, "history failed": 4 }, gaps: [] });
  });

  test("a scrape gap is a gap, for the projects of that instance alone", async () => {
    const { gaps, sums } = await read("hole", { project_label: "project" });
    expect(gaps).toMatchObject([
      { projects: ["api"], from: iso(minute(30)), to: iso(minute(50)), cause: "work a was not scraped" },
    ]);
    expect(sums).toEqual({ "api succeeded": 2200, "web succeeded": 1200 });
  });

  test("an instance that stays down is a gap, though others answer", async () => {
    const { gaps } = await read("fleet", { project_label: "project" });
    expect(gaps).toMatchObject([{ projects: ["api"], from: iso(minute(100)), to: iso(minute(120)) }]);
  });

  test("the time since the last scrape is covered until it is long enough to be a gap", async () => {
    const until = (now) => read("outage", {}, { from: start, to: now }, now);
    expect((await until(minute(154))).gaps).toEqual([]);
    expect((await until(minute(160))).gaps).toMatchObject([
      { from: iso(minute(150)), cause: expect.stringMatching(/no samples/) },
    ]);
  });

  test.each([
    [{ failed: "outage_faild" }, /no series has ever matched outage_faild/],
    [{ total: "outage_totl" }, /outruns its total|no samples/],
    [{ total: "born_failed" }, /outruns its total/],
    [{ project_label: "team" }, /has no label team/],
    [{ total: "outage_total{job=}" }, /400.*parse error/],
  ])("a wrong setting is a gap, never a history without failures: %o", async (more, cause) => {
    const { covered, gaps } = await read("outage", more);
    expect(covered).toEqual([]);
    expect(gaps[0].cause).toMatch(cause);
  });

  test("each instance reads back its newest build, and one that is down or mute is still a target", async () => {
    const { reader, claims } = await open("fleet", { project_label: "project", build_info: "fleet_build_info" });
    expect(claims).toEqual(["installed", "healthy"]);
    expect(await reader.readbacks()).toMatchObject([
      { target: "down", answer: "silent", running: null, projects: ["api"] },
      { target: "mute", answer: "unasked", running: null, projects: ["web"] },
      { target: "new", answer: "answered", running: { version: "1.1.0", commit: "abc1234" }, observed: minute(150) },
    ]);
  });
});
