import { CLAIMS } from "../../src/evidence/status.ts";
import { stamp } from "../../src/incident/events.ts";
import { fold } from "../../src/incident/fold.ts";
import { observe } from "../../src/incident/observe.ts";
import { DAY } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";

export const T = Date.UTC(2026, 8, 14, 21);

export const rolledOut = (at = T) => ({
  type: "rolled_out",
  rollout: { at, until: null, window: DAY, align: null, version: "1.8.2", commit: null, pr: null },
});

export const after = (incident, at, ...facts) => fold(stamp(facts, at, "ada"), incident);

export const incidentWith = (...facts) =>
  after(null, T, { type: "opened", owner: "ada", scope: { source: "fleet" } }, rolledOut(), ...facts);

export const seeing = (incident, found) => fold(observe(incident, found), incident);

export function exception(fields = {}) {
  const duty = { owner: "ada", next: "look", trigger: "later", triggerAt: null, due: null };
  const raised = { subject: "laptop", projects: [], detail: null, detected: null, ...duty, ...fields };
  return { type: "exception_raised", exception: raised };
}

export const target = (name, state = "running") => ({ name, state, projects: "all", reason: state });

export const gap = (host) => ({ host, projects: "all", cause: "unreadable" });

export function detected(kind, subject, projects = "all") {
  return { key: `${kind}:${subject}`, kind, subject, projects, detail: "away", next: "wake it", trigger: "it is back" };
}

/** Every claim is verified but those named. */
export function project(name, statuses = {}, fields = {}) {
  const claims = Object.fromEntries(CLAIMS.map((each) => [each, { status: statuses[each] ?? "verified", reason: "" }]));
  const recovered = Object.keys(statuses).length === 0;
  return { project: name, verdict: "improved", reason: "", recovered, claims, failures: [], cohort: [], ...fields };
}

export function verification({ projects = [project("api")], targets = [], gaps = [], at = T, ...fields } = {}) {
  const hosts = ["studio", "laptop"].map((host) => ({ host, cursor: iso(at) }));
  return {
    source: "fleet",
    checked_at: iso(at),
    coverage: { status: gaps.length ? "partial" : "complete", gaps, hosts },
    builds: { targets },
    projects,
    detected: [],
    recovered: projects.every(({ recovered }) => recovered),
    ...fields,
  };
}
