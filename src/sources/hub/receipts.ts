import type { Build, Receipt } from "../../evidence/rows.ts";
import type { Query } from "../source.ts";
import { type ChangeDetail, changeDetail, type HubAttempt } from "./answers.ts";
import { attemptsOf } from "./attempts.ts";
import { byProject, gather, type Hub, routeIn } from "./hub.ts";
import { itemsTouched, keptOfItem, nameOf, pathOf, type Ref, refsIn } from "./items.ts";
import { changesOf } from "./lanes.ts";

type Version = ChangeDetail["versions"][number];
type Found = Omit<Receipt, "project" | "item">;

/** One result of one of the checks that a stage consists of. `passed` is null while it waits. */
type Result = { stage: "audit" | "validation"; check: string; passed: boolean | null; at: number; build: Build | null };

export function readReceipts(hub: Hub, query: Query) {
  return byProject(hub, query, async (project, span) => {
    const refs = query.items ? refsIn(project, query.items) : await itemsTouched(hub, project, span);
    const found = await gather(
      span,
      refs.map((ref) => receiptsOf(hub, ref, span.to)),
    );
    return query.items ? found : { ...found, rows: found.rows.filter(({ at }) => at >= span.from) };
  });
}

async function receiptsOf(hub: Hub, ref: Ref, to: number): Promise<Receipt[]> {
  const detailOf = async (id: string) => {
    const path = (await pathOf(hub, ref, `changes/${id}`)) ?? "";
    return (await hub.client.get(routeIn(ref.project, path, "a change", changeDetail))).value;
  };
  const [attempts, details] = await Promise.all([
    attemptsOf(hub, ref, to),
    keptOfItem(hub, ref, "details", to, async () =>
      Promise.all((await changesOf(hub, ref, hub.around.now)).map(({ change_id }) => detailOf(change_id))),
    ),
  ]);
  const running = attempts
    .filter(({ status, updated_at }) => status === "running" || updated_at > hub.around.now)
    .map(
      ({ attempt_id, started_at: at, runtime }): Found => ({
        stage: "publication",
        result: "running",
        at,
        ref: `hub: ${attempt_id}`,
        scope: null,
        base: null,
        head: null,
        build: runtime?.worker_launch ?? null,
      }),
    );
  const ofVersions = details.flatMap((detail) =>
    detail.versions.flatMap((version) => receiptsOfVersion(version, detail, attempts, to)),
  );
  return [...running, ...ofVersions].filter(({ at }) => at < to).map((receipt) => ({ ...nameOf(ref), ...receipt }));
}

/** A version is one base and head, and the Hub binds every review, check and landing to one. */
function receiptsOfVersion(version: Version, detail: ChangeDetail, attempts: HubAttempt[], to: number): Found[] {
  const { version_id: id, base_sha: base, head_sha: head } = version;
  const { change_id, landed } = detail.change;
  const source = { ref: `hub: ${id}`, scope: change_id, base, head };
  const buildOf = (attempt: HubAttempt | undefined) => attempt?.runtime?.worker_launch ?? null;
  const publisher = attempts.find(({ attempt_id }) => attempt_id === version.attempt_id);
  const receipts: Found[] = [
    { ...source, stage: "publication", result: "passed", at: version.created_at, build: buildOf(publisher) },
  ];

  const results = resultsOf(version, detail, attempts).filter(({ at }) => at < to);
  for (const stage of ["audit", "validation"] as const) {
    // One check's pass must not hide another's failure, so a stage has one receipt, from each check's latest result.
    const latest = new Map(results.filter((each) => each.stage === stage).map((each) => [each.check, each]));
    const last = results.findLast((each) => each.stage === stage);
    if (!last) continue;
    const awaited = stage === "validation" && version.checks?.some(({ check_run_id }) => !latest.has(check_run_id));
    const passes = [...latest.values()].map(({ passed }) => passed);
    const result = passes.includes(false) ? "failed" : awaited || passes.includes(null) ? "running" : "passed";
    receipts.push({ ...source, scope: [...latest.keys()].join(", "), stage, result, at: last.at, build: last.build });
  }

  if (landed?.version_id !== id) return receipts;
  const lander = attempts.findLast(({ runtime }) => runtime?.landing?.version_id === id);
  return [
    ...receipts,
    {
      ...source,
      stage: "landing",
      result: "passed",
      at: landed.landed_at,
      head: landed.head_sha,
      build: buildOf(lander),
    },
  ];
}

/** The oldest first. */
function resultsOf(
  { version_id: id, head_sha: head }: Version,
  detail: ChangeDetail,
  attempts: HubAttempt[],
): Result[] {
  const results: Result[] = [];
  const add = (stage: Result["stage"], check: string, passed: boolean | null, at: number, build: Build | null = null) =>
    results.push({ stage, check, passed, at, build });
  for (const { version_id, decision, created_at: at, security_audit: audit, validator } of detail.reviews) {
    if (version_id !== id) continue;
    if (audit) add("audit", "security audit", audit.verdict === "pass", at);
    if (validator)
      add("validation", "validator", validator.verdict === "wait" ? null : validator.verdict === "pass", at);
    if (!audit && !validator && decision !== "commented") add("validation", "review", decision === "approved", at);
  }
  for (const { version_id, check_run_id, conclusion, completed_at } of detail.checks) {
    if (version_id === id) add("validation", check_run_id, conclusion === "success", completed_at);
  }
  for (const { runtime, updated_at } of attempts) {
    const { validation, worker_launch: build = null } = runtime ?? {};
    if (validation && head !== null && validation.head_sha === head) {
      add("validation", validation.command ?? "gate", validation.exit_code === 0, updated_at, build);
    }
    if (runtime?.landing?.version_id !== id) continue;
    const { gate, security_audit: audit, observed_at } = runtime.landing;
    if (gate) add("validation", gate.command ?? "gate", gate.exit_code === 0, observed_at ?? updated_at, build);
    if (audit) add("audit", "security audit", audit.verdict === "pass", observed_at ?? updated_at, build);
  }
  return results.sort((a, b) => a.at - b.at);
}
