import { evaluate } from "../../../src/commands/evaluate.ts";
import { failureOf, LANDING_STAGES, NO_FAILURES } from "../../../src/evidence/rows.ts";
import { within } from "../../../src/evidence/span.ts";
import { CLAIMS } from "../../../src/evidence/status.ts";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { seeded } from "../../support/random.ts";

const ROLLOUT = Date.UTC(2026, 5, 1);
const [FAULT, NEW_FAULT, ...EVERYDAY] = [
  "wait for thread/start response: deadline exceeded",
  "mkdir workspace: no space left on device",
  "push failed: status 502",
  "lint failed: exit status 1",
  "worker ended: signal: killed",
].map((text) => failureOf(null, text));

/** Nobody notices an incident, or a relapse, from fewer failures than this. */
const NOTICED = 5;

/** What follows the rollout. Only the first is a recovery. */
export const KINDS = ["real fix", "no fix", "partial fix", "quiet spell", "new failure", "deferrals", "relapse"];

/** A fleet follows items to their landing, an export has error texts, and the others have outcomes alone. */
const SOURCES = {
  fleet: CLAIMS,
  export: ["failure_gone", "healthy"],
  outcomes: ["healthy"],
  counters: ["healthy"],
};

/** An incident drawn at random: its source, traffic, everyday failures, severity, length and burstiness. */
export function simulate(seed, kind) {
  const random = seeded(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const between = (low, high) => low * (high / low) ** random();
  const source = pick(Object.keys(SOURCES));
  const window = pick([3 * HOUR, 6 * HOUR, 12 * HOUR, DAY]);
  const shape = {
    kind,
    source,
    window,
    steps: Math.round(between(30, 300)),
    everyday: pick([0, 0.01, 0.03, 0.06, 0.1]),
    severity: pick([0.15, 0.3, 0.5, 0.8, 1]),
    length: window * pick([0.25, 0.5, 1, 1, 1]),
    // How many times, on average, an intermittent fault comes and goes during the incident.
    cycles: kind === "quiet spell" || random() < 0.25 ? between(3, 12) : 0,
    sinceKnown: random() < 0.5,
  };
  const rows = play(shape, random);
  const noticed = rows.attempts.filter(({ faulty, started }) => faulty && started < ROLLOUT).length >= NOTICED;
  return noticed ? { ...shape, ...rows } : simulate(Math.floor(random() * 2 ** 31), kind);
}

/** When an intermittent fault is active. Half its time is quiet, and a "quiet spell" rollout falls in that half. */
function spellsOf(shape, random) {
  const { kind, cycles, length, window } = shape;
  if (cycles === 0) return () => true;
  const draw = () => (-Math.log(1 - random()) * length) / cycles / 2;
  const spells = [];
  for (let from = ROLLOUT - length; from < ROLLOUT + 3 * window; from = spells.at(-1).to + draw()) {
    spells.push({ from, to: from + draw() });
  }
  const active = (at) => spells.some((spell) => within(spell, at));
  return kind === "quiet spell" && active(ROLLOUT) ? spellsOf(shape, random) : active;
}

function play(shape, random) {
  const { kind, source, window, steps, everyday, severity, length } = shape;
  const active = spellsOf(shape, random);
  const relapse = ROLLOUT + window * (0.5 + random());
  const left = 0.3 + 0.4 * random();
  const strength = (at) => {
    if (at < ROLLOUT - length || !active(at)) return 0;
    if (at < ROLLOUT) return severity;
    return severity * ({ "real fix": 0, "partial fix": left, relapse: Number(at >= relapse) }[kind] ?? 1);
  };
  const rows = { attempts: [], landings: [], receipts: [] };
  const add = (started, outcome, more) => {
    const { item = null, count = 1, failures = NO_FAILURES, faulty = false } = more;
    const ended = started + MINUTE;
    rows.attempts.push({
      project: "api",
      item,
      host: "alpha",
      run: null,
      started,
      ended,
      outcome,
      count,
      build: null,
      class: null,
      failures,
      faulty,
    });
  };
  const harm = (at) => (kind === "deferrals" && at >= ROLLOUT ? "other" : "failed");
  const retrying = [];
  let unlucky = false;
  for (let at = ROLLOUT - 4 * window; at < ROLLOUT + 2 * window; ) {
    if (source === "counters") {
      const all = Math.round(1000 * (1.5 + Math.sin((2 * Math.PI * at) / DAY)));
      const broken = Math.round(all * strength(at) * (0.8 + 0.2 * random()));
      const usual = Math.round((all - broken) * everyday * -Math.log(1 - random()) * 0.5);
      add(at, harm(at), { count: broken, faulty: broken > 0 });
      add(at, "failed", { count: usual });
      add(at, "succeeded", { count: Math.max(0, all - broken - usual) });
      at += Math.round(window / steps);
      continue;
    }
    const due = retrying[0]?.at < at && random() < 0.5;
    const item = source !== "fleet" ? null : due ? retrying.shift().item : `api#${rows.attempts.length}`;
    const saying = (failure) => (source === "outcomes" ? NO_FAILURES : [{ ...failure, item }]);
    unlucky = random() < (unlucky && everyday > 0 ? 0.3 : everyday);
    if (random() < strength(at)) {
      const failure = kind === "new failure" && at >= ROLLOUT ? NEW_FAULT : FAULT;
      add(at, harm(at), { item, faulty: true, failures: harm(at) === "failed" ? saying(failure) : NO_FAILURES });
    } else if (unlucky) {
      add(at, "failed", { item, failures: saying(EVERYDAY[Math.floor(random() * EVERYDAY.length)]) });
    } else add(at, random() < 0.02 ? "other" : "succeeded", { item });
    if (item && rows.attempts.at(-1).outcome !== "succeeded") retrying.push({ item, at: at + window / 2 });
    else if (item) land(rows, item, at + MINUTE);
    at += 1000 + Math.round((-Math.log(1 - random()) * window) / steps);
  }
  rows.attempts = rows.attempts.filter(({ count }) => count > 0);
  const noticed = rows.attempts.filter(({ faulty, started }) => faulty && started >= ROLLOUT)[NOTICED - 1];
  return { ...rows, falseFrom: kind === "relapse" ? (noticed?.ended ?? Number.POSITIVE_INFINITY) : ROLLOUT };
}

function land({ landings, receipts }, item, at) {
  landings.push({ project: "api", item, at, by: "autonomous", observed: null });
  for (const stage of LANDING_STAGES) {
    const checked = { ref: item, scope: null, base: "b".repeat(40), head: "a".repeat(40), build: null };
    receipts.push({ project: "api", item, stage, result: "passed", at, ...checked });
  }
}

/** The whole of `verify`, as a watch runs it at `now`. */
async function verifyAt(incident, now) {
  const reader =
    (rows) =>
    async ({ span, items }) => {
      const wanted = items && new Set(items.map(({ item }) => item));
      const asked = { from: wanted ? 0 : span.from, to: Math.min(span.to, now) };
      const found = rows.filter((row) => within(asked, row.started ?? row.at) && (wanted?.has(row.item) ?? true));
      return { rows: found, covered: [{ span, projects: "all" }], causes: [], serves: "all" };
    };
  const fleet = incident.source === "fleet";
  const read = {
    attempts: reader(incident.attempts),
    ...(fleet && { landings: reader(incident.landings), receipts: reader(incident.receipts) }),
  };
  const source = {
    name: "simulated",
    claims: SOURCES[incident.source],
    stages: fleet ? LANDING_STAGES : [],
    readers: [{ host: "alpha", read }],
  };
  const flags = {
    at: ROLLOUT,
    window: incident.window,
    ...(incident.sinceKnown && { since: ROLLOUT - incident.length }),
    ...(source.claims.includes("failure_gone") && { fingerprint: [FAULT.fingerprint] }),
  };
  const context = {
    now,
    incident: null,
    repo: null,
    config: { sources: {} },
    settings: {},
    source: async () => source,
  };
  return (await evaluate(flags, context)).projects[0];
}

/** Looks every hour from the window's close, when "recovered" can first be said, to two windows after the rollout. */
export async function watch(incident) {
  let last;
  for (let now = ROLLOUT + incident.window; now <= ROLLOUT + 2 * incident.window; now += HOUR) {
    if (now < incident.falseFrom) continue;
    last = await verifyAt(incident, now);
    // A failure that has struck again stays struck, so later looks would only take time.
    if (last?.recovered || last?.claims.failure_gone.status === "refuted") break;
  }
  return last;
}
