import { describe, expect, it } from "vitest";
import { changesBetween } from "../../src/incident/changes.ts";
import { shortfallsOf } from "../../src/incident/closing.ts";
import { fold } from "../../src/incident/fold.ts";
import { openExceptions } from "../../src/incident/incident.ts";
import { observe } from "../../src/incident/observe.ts";
import { remindersFor } from "../../src/incident/trigger.ts";
import { HOUR } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import {
  after,
  detected,
  exception,
  gap,
  incidentWith,
  project,
  rolledOut,
  seeing,
  T,
  target,
  verification,
} from "./made.ts";

const openIds = (incident) => openExceptions(incident).map(({ id }) => id);
const away = verification({ targets: [target("laptop", "offline")], detected: [detected("runner", "laptop")] });
const back = verification({ targets: [target("laptop")] });

describe("a verdict", () => {
  const judged = seeing(incidentWith(), verification());

  it("is not stored twice when only the clock moved", () => {
    const events = observe(judged, verification({ at: T + HOUR }));
    expect(events.map(({ type }) => type)).toEqual(["confirmed"]);
    expect(fold(events, judged).verdict.checkedAt).toBe(T + HOUR);
  });

  it.each([
    rolledOut(T + HOUR),
    { type: "tracked", fingerprint: "fp-0123456789", text: null },
    { type: "opened", owner: "ada", scope: { projects: ["web"] } },
    { type: "retired", host: "laptop", reason: "sold" },
  ])("does not outlive $type, even if it is committed later", (fact) => {
    const late = observe(incidentWith(), verification());
    expect(after(judged, T, fact).verdict).toBeNull();
    expect(fold(late, incidentWith(fact)).verdict).toBeNull();
  });

  it("outlives a note and the same rollout sent twice", () => {
    expect(after(judged, T, { type: "noted", text: "hm" }, rolledOut()).verdict).toEqual(judged.verdict);
  });
});

it("an acceptance does not count for an offer that has since gone to someone else", () => {
  const offered = incidentWith({ type: "offered", to: "bo" }, { type: "offered", to: "cy" });
  expect(fold([{ type: "accepted", at: T, actor: "bo" }], offered).owner).toBe("ada");
});

describe("a detected exception", () => {
  const raised = seeing(incidentWith(), away);

  it("is raised once for the incident's owner, even by two checks at once", () => {
    const twice = fold(observe(incidentWith(), away), seeing(raised, away));
    expect(twice.exceptions).toMatchObject([{ id: "E1", owner: "ada", next: "wake it" }]);
  });

  it("stays resolved while its condition lasts, and is raised anew when it comes back", () => {
    const resolved = seeing(after(raised, T, { type: "exception_resolved", id: "E1", reason: null }), away);
    expect(openIds(resolved)).toEqual([]);
    expect(openIds(seeing(seeing(resolved, back), away))).toEqual(["E2"]);
  });

  it("keeps the action that a person gave it", () => {
    const reworded = after(raised, T, { type: "exception_amended", id: "E1", changes: { next: "ring Bo" } });
    const later = { ...away, detected: [{ ...detected("runner", "laptop"), detail: "outdated" }] };
    expect(seeing(reworded, later).exceptions[0]).toMatchObject({ next: "ring Bo", detail: "outdated" });
  });

  const cohort = (landed) => [project("api", {}, { cohort: [{ item: "api#1", landed }] })];
  it.each([
    ["runner", "laptop", "all", { targets: [target("laptop")] }, true],
    ["runner", "laptop", "all", { targets: [target("laptop", "unknown")] }, false],
    ["runner", "laptop", "all", { targets: [target("studio")] }, false],
    ["runner", "laptop", "all", { targets: [target("laptop")], source: "other" }, false],
    ["host", "laptop", "all", {}, true],
    ["host", "laptop", "all", { gaps: [gap("laptop")] }, false],
    ["host", "laptop", ["web"], {}, false],
    ["item", "api#1", ["api"], { projects: cohort(true), gaps: [gap("laptop")] }, true],
    ["item", "api#1", ["api"], { projects: cohort(false), gaps: [gap("laptop")] }, false],
    ["item", "api#1", ["api"], {}, false],
  ])("clears only when it was observed: %s, case %#", (kind, subject, projects, later, clears) => {
    const incident = seeing(incidentWith(), verification({ detected: [detected(kind, subject, projects)] }));
    expect(openIds(seeing(incident, verification(later)))).toEqual(clears ? [] : ["E1"]);
  });
});

describe("changesBetween", () => {
  function changes(first, second) {
    const before = seeing(incidentWith(), first);
    return changesBetween(before, seeing(before, second)).map(({ kind, act }) => [kind, act]);
  }
  const pending = (fields) => verification({ projects: [project("api", { healthy: "pending" }, fields)] });
  const failing = (since, hours) =>
    pending({ failures: [{ fingerprint: "fp-1", since, last_seen: iso(T + hours * HOUR) }] });

  it("ignores figures that merely moved", () => {
    expect(changes(pending({ reason: "3 of 9" }), pending({ reason: "5 of 9" }))).toEqual([]);
  });

  it("calls on the owner for bad news and for closing, but not for progress", () => {
    expect(changes(verification(), pending())).toEqual([["claim", "ada"]]);
    expect(changes(pending(), verification())).toEqual([
      ["claim", null],
      ["recovered", "ada"],
    ]);
    const through = (stages) => pending({ cohort: [{ item: "api#1", landed: true, stages }] });
    expect(changes(pending(), through({ landing: {} }))).toEqual([["landed", null]]);
    expect(changes(pending(), through({ job: {} }))).toEqual([["passed", null]]);
  });

  it("reports a recurrence, and then no more than daily", () => {
    expect(changes(failing(0, -1), failing(1, 2))).toEqual([["recurrence", "ada"]]);
    expect(changes(failing(1, 2), failing(5, 8))).toEqual([]);
    expect(changes(failing(1, 2), failing(9, 27))).toEqual([["recurrence", "ada"]]);
  });

  it("reports runners and gaps", () => {
    const gapped = verification({ gaps: [gap("laptop")] });
    expect(changes(away, back)).toEqual([
      ["returned", null],
      ["cleared", null],
    ]);
    expect(changes(verification(), gapped)).toEqual([["gap opened", "ada"]]);
    expect(changes(gapped, verification())).toEqual([["gap closed", null]]);
  });
});

describe("a trigger", () => {
  const cohort = [
    { item: "acme/web#88", landed: true },
    { item: "acme/web#8", landed: false },
  ];
  const found = verification({
    targets: [target("laptop"), target("studio", "offline")],
    projects: [project("web", {}, { cohort })],
  });

  it.each([
    ["laptop", "it is online", true],
    ["Laptop", "online", true],
    ["studio", "it reports in", false],
    ["web", "when laptop is back.", true],
    ["web", "laptop and studio are online", false],
    ["laptop", "it is still not online", false],
    ["laptop", "Dana is back", false],
    ["web#88", "it lands", true],
    ["web#8", "it lands", false],
    ["web", "acme/web#88 is merged", true],
    ["web#88", "the vendor's fix lands", false],
  ])("of %s, %s: fires is %s", (subject, trigger, fires) => {
    const [raised] = incidentWith(exception({ subject, trigger })).exceptions;
    expect(remindersFor(raised, found, T)).toEqual(fires ? ["trigger"] : []);
  });
});

describe("closing", () => {
  const found = verification({
    targets: [target("studio", "outdated"), target("laptop", "offline")],
    projects: [project("api", { installed: "pending", healthy: "unknown" }), project("web", { delivering: "refuted" })],
  });
  const all = ["api installed", "api healthy", "web delivering"];
  const item = { key: "k", kind: "item", source: "fleet" };

  it.each([
    [[], all],
    [[{ subject: "API" }], ["web delivering"]],
    [[{ subject: "quota", projects: ["web"] }], ["api installed", "api healthy"]],
    [[{ subject: "laptop" }], all],
    [
      [{ subject: "laptop", projects: ["api"] }, { subject: "studio" }],
      ["api healthy", "web delivering"],
    ],
    [[{ subject: "web#1", projects: ["web"], detected: item }], all],
  ])("with %j leaves %j unowned", (raised, unowned) => {
    const left = shortfallsOf(incidentWith(...raised.map(exception)), found).filter(({ under }) => !under.length);
    expect(left.map((each) => `${each.project} ${each.claim}`)).toEqual(unowned);
  });

  it("counts a worse rate although every claim holds", () => {
    const worse = verification({ projects: [project("api", {}, { recovered: false, verdict: "worse" })] });
    expect(shortfallsOf(incidentWith(), worse)).toMatchObject([
      { claim: "failure_rate", status: "refuted", under: [] },
    ]);
  });
});
