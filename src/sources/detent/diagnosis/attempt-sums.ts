import { SECOND } from "../../../input/duration.ts";
import { NEEDS, type Need } from "../../../reports/datasets.ts";
import { attemptsNear } from "../bounds.ts";
import { joined } from "../database.ts";
import type { Reading } from "../history.ts";
import { fieldsOf, type Own, ownColumns, type Spent, spentOf } from "./attempt-tokens.ts";
import { ledgerOf } from "./ledger.ts";
import { ATTEMPTS, LISTED, type Metric, metricOf, STARTED, type Text, timedColumns, wordReader } from "./select.ts";

/** `project` is null for an attempt whose start is unreadable, or not in the span. */
type Brief = [id: number, named: Metric, project: Text, ...needed: unknown[]];
type Sum = Spent & { count: number; recorded: number };

const NO_ATTEMPTS = { item: null, launched: true, count: 0, sessions: 0, recorded: 0, metrics: null };

/** Each column costs a tenth of a scan. So attempts with recorded tokens are summed from a few, and the rest read in full. */
export function summed(reading: Reading, needs: readonly Need[]): Spent[] {
  const { database, span } = reading;
  const fields = fieldsOf(reading);
  const columns = [
    "id",
    "detent_session_id",
    "case when unixepoch(started_at) between :first and :last then project_id end",
    ...needs.map((need) => fields[need]),
  ];
  const edges = { first: Math.ceil(span.from / SECOND), last: Math.ceil(span.to / SECOND) - 1 };
  const [ids, named, projects, ...needed] = joined<Brief>(
    attemptsNear(reading, span).map(({ where, parameters }) =>
      database.columns<Brief>(columns, `${ATTEMPTS} where ${where} and ${STARTED}`, { ...parameters, ...edges }),
    ),
  );
  const [states, classes, metrics] = NEEDS.map((need) => needed[needs.indexOf(need)]);
  const ledger = ledgerOf(reading, ids, named);
  const words = wordReader();
  const sums = new Map<string, Sum[]>(reading.projects.map((project) => [project, []]));
  const rest: number[] = [];
  for (let index = 0; index < ids.length; index++) {
    const id = ids[index] as number;
    const project = projects[index] as string;
    const rows = sums.get(project);
    const recorded = ledger.tokens(id);
    if (!rows || recorded === null) {
      rest.push(id);
      continue;
    }
    const state = states ? words(states[index] as Text) : null;
    const errorClass = classes ? words(classes[index] as Text) : null;
    const own = metricOf(metrics?.[index]);
    let row = rows.find(
      (sum) => sum.state === state && sum.class === errorClass && (sum.metrics === null) === (own === null),
    );
    if (!row) {
      row = { ...NO_ATTEMPTS, project, at: span.from, state, class: errorClass };
      rows.push(row);
    }
    row.count++;
    row.sessions += ledger.sessions(id);
    row.recorded += recorded;
    if (own !== null) row.metrics = (row.metrics ?? 0) + own;
  }
  const others = timedColumns<Own>(reading, ATTEMPTS, "started_at", ownColumns(reading), `id ${LISTED}`, {
    ids: JSON.stringify(rest),
  });
  return [...[...sums.values()].flat(), ...spentOf(reading, others, ledger)];
}
