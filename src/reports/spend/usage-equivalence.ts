import { groupBy } from "../../evidence/group.ts";
import { countOf } from "../../evidence/phrases.ts";
import type { ReportDatasets } from "../datasets.ts";
import { figure, report } from "../report.ts";
import { sum, sumKnown } from "../totals.ts";

type Session = ReportDatasets["sessions"];

/** Session ids mean nothing beyond their host, and a row without one matches nothing. */
function differences(usage: readonly Session[], phases: readonly Session[]) {
  const [used, phased] = [groupBy(usage, (row) => row.session), groupBy(phases, (row) => row.session)];
  used.delete(null);
  phased.delete(null);
  return {
    usage_without_phase: sum(usage, ({ session }) => !phased.has(session)),
    phase_without_usage: sum(phases, ({ session }) => !used.has(session)),
    token_mismatches: sum(usage, ({ session, total }) => sum(phased.get(session) ?? [], (row) => row.total !== total)),
    usage_duplicate_keys: sum([...used.values()], (group) => group.length > 1),
    phase_duplicate_keys: sum([...phased.values()], (group) => group.length > 1),
  };
}

export const usageEquivalence = report({
  question: "Do usage events and phase events record the same tokens?",
  caveat: "Equal totals can hide differences that cancel out, and the two sources must never be added.",
  next: "inspect any difference before you treat one source as the other.",
  datasets: ["usage", "sessions"],
  tables: {
    rows: {
      title: "Usage events against phase events",
      shape: "totals",
      columns: {
        usage_rows: figure("Usage rows"),
        phase_rows: figure("Phase rows"),
        usage_tokens: figure("Usage tokens"),
        phase_tokens: figure("Phase tokens"),
        usage_without_phase: figure("Usage without a phase"),
        phase_without_usage: figure("Phases without usage"),
        token_mismatches: figure("Pairs that differ"),
        usage_duplicate_keys: figure("Sessions twice in usage"),
        phase_duplicate_keys: figure("Sessions twice in phases"),
      },
    },
  },
  find({ rows: { usage, sessions }, hosts }) {
    const found = hosts.map(({ host, rows }) => ({ host, counts: differences(rows.usage, rows.sessions) }));
    const total = (key: keyof ReturnType<typeof differences>) => sum(found, ({ counts }) => counts[key]);
    const differing = found.filter(({ counts }) => Object.values(counts).some(Boolean)).map(({ host }) => host);
    const row = {
      usage_rows: usage.length,
      phase_rows: sessions.length,
      usage_tokens: sumKnown(usage, (each) => each.total),
      phase_tokens: sumKnown(sessions, (each) => each.total),
      usage_without_phase: total("usage_without_phase"),
      phase_without_usage: total("phase_without_usage"),
      token_mismatches: total("token_mismatches"),
      usage_duplicate_keys: total("usage_duplicate_keys"),
      phase_duplicate_keys: total("phase_duplicate_keys"),
    };
    const agreed = usage.length
      ? `The sources agree on ${countOf(usage.length, "session")}.`
      : "No session was recorded.";
    return {
      answer: differing.length ? `The sources differ on ${differing.join(", ")}.` : agreed,
      tables: { rows: [row] },
    };
  },
});
