import { once } from "node:events";
import { createServer } from "node:http";
import Database from "better-sqlite3";
import { DAY, HOUR, MINUTE, readDuration } from "../../src/input/duration.ts";

export const HUB_TOKEN = ["hub", "key", "0f".repeat(12)].join("_");

const stamp = (at) => new Date(at).toISOString();
const refuse = (status, code) => ({ status, body: { code, message: `refused ${HUB_TOKEN}` } });
const PARAMETERS = {
  activity: ["project_id", "runner_id", "from", "to", "limit"],
  items: ["archived", "include", "updated_after", "created_before", "state", "q", "limit", "cursor"],
  history: ["limit", "cursor"],
  attempts: ["limit", "cursor"],
  runners: ["offset"],
  diagnostics: ["runner_id", "limit"],
  latency: ["window"],
};

/**
 * A Detent Hub on loopback. An item is `{project, number, created, attempts, moves, versions, landed, archived}`, and
 * shows only what has happened by `hub.now`. `hub.meddle(request)` may answer in the Hub's place. An attempt that is
 * `lapsed` lost its lease, and so ended without being recorded as finished.
 */
export async function startHub({ now, items = [], runners = [], projects, ...settings }) {
  const hub = {
    now,
    items,
    runners,
    admin: true,
    pageSize: 200,
    population: 10_000,
    build: { version: "v1.8.2" },
    requests: [],
    ...settings,
  };
  const idOf = (item) => `wi_${item.project}_${item.number}`;
  const movesOf = (item) => (item.moves ?? []).filter(({ at }) => at <= hub.now);
  const attemptsOf = (item) =>
    (item.attempts ?? [])
      .map((each, index) => ({ runner: "runner_a", ...each, id: `attempt_${idOf(item)}_${index}`, item }))
      .filter(({ started }) => started <= hub.now)
      .map((each) =>
        each.ended === null || each.ended > hub.now ? { ...each, ended: null, outcome: undefined } : each,
      );

  function paged(entries, query) {
    const [start, size] = [Number(query.get("cursor") ?? 0), Math.min(hub.pageSize, query.get("limit") ?? 50)];
    const more = start + size < entries.length && { next_cursor: String(start + size) };
    return { body: { items: entries.slice(start, start + size), ...more } };
  }

  function activity(query) {
    const [from, to] = [Date.parse(query.get("from")), query.has("to") ? Date.parse(query.get("to")) : hub.now];
    if (!(from < to) || to > hub.now || to - from > 90 * DAY) return refuse(422, "invalid_request");
    const all = hub.items.flatMap(attemptsOf);
    const own = ({ item, runner }) =>
      query.get("project_id") === `prj_${item.project}` &&
      (query.get("runner_id") ?? runner) === runner &&
      !item.archived;
    const row = ({ id, item, runner, started, ended, outcome }) => ({
      work_item_id: idOf(item),
      number: item.number,
      title: item.title,
      runner_id: runner,
      attempt_id: id,
      started_at: stamp(started),
      ...(ended !== null && { outcome, finished_at: stamp(ended) }),
    });
    const since = all.filter(({ ended }) => ended !== null && ended >= from).sort((a, b) => b.ended - a.ended);
    const within = since.filter(({ ended }) => ended < to);
    const recorded = within.filter(({ lapsed }) => !lapsed);
    const chosen = new Set(recorded.slice(0, hub.population));
    const finished = within.filter((each) => own(each) && (each.lapsed || chosen.has(each))).map(row);
    const running = all.filter((each) => each.ended === null && own(each)).map(row);
    const body = {
      running,
      finished: finished.slice(0, Math.min(hub.pageSize, query.get("limit"))),
      // Also when only the duration statistics are cut, or a row lacks its timings, as all but 32 do.
      partial: since.length > hub.population || running.length + finished.length > Math.min(32, hub.pageSize),
      issues_partial: recorded.length > hub.population || running.length > 32 || Boolean(hub.longHistories),
    };
    while (JSON.stringify(body).length > 256 * 1024) {
      const list = body.finished.length ? body.finished : body.running;
      list.length = Math.floor(list.length / 2);
      body.partial = true;
    }
    return { body };
  }

  function listItems(project, query) {
    const rows = hub.items
      .filter((item) => item.project === project && item.created <= hub.now)
      .filter((item) => !item.archived || query.get("archived") === "all")
      .filter((item) => !(item.created >= Date.parse(query.get("created_before"))))
      .filter((item) => `prj_${project}#${item.number}`.includes(query.get("q") ?? ""))
      .map((item) => {
        const { at = item.created, to: state = "Todo" } = movesOf(item).at(-1) ?? {};
        const { number, archived = false } = item;
        return { work_item_id: idOf(item), number, state, archived, terminal: state === "Done", updated_at: stamp(at) };
      })
      .filter(({ updated_at }) => !(Date.parse(updated_at) < Date.parse(query.get("updated_after"))))
      .filter(({ state }) => !query.has("state") || query.getAll("state").includes(state));
    return paged(rows, query);
  }

  function ofItem(item, route, query) {
    const past = (list) => (list ?? []).filter(({ at }) => at <= hub.now);
    const versions = past(item.versions).map((each, index) => ({ ...each, id: `version_${index}` }));
    const [landed] = past(item.landed && [item.landed]);
    const change = {
      change_id: "change_1",
      work_item_id: idOf(item),
      ...(landed && {
        landed: {
          version_id: versions.at(-1).id,
          head_sha: versions.at(-1).head,
          actor: { kind: landed.by ?? "runner" },
          landed_at: stamp(landed.at),
        },
      }),
    };
    if (route === "changes") return { body: versions.length ? [change] : [] };
    if (route === "history") {
      const moves = movesOf(item).map(({ at, to, by = "runner", reason }, index, all) => ({
        type: "workflow.transitioned",
        recorded_at: stamp(at),
        actor: { kind: by },
        data: {
          from_state: all[index - 1]?.to ?? "Todo",
          to_state: to,
          reason: "worker_progress",
          reason_detail: reason,
        },
      }));
      return paged([{ type: "issue.created", recorded_at: stamp(item.created), data: {} }, ...moves], query);
    }
    if (route === "attempts") {
      const rows = attemptsOf(item).map(({ id, runner, started, ended, outcome, error, class: kind, version }) => ({
        attempt_id: id,
        runner_id: runner,
        status: outcome ?? "running",
        outcome,
        started_at: stamp(started),
        updated_at: stamp(ended ?? hub.now),
        ...(outcome && error && { terminal_failure: { error, error_class: kind } }),
        runtime: { worker_launch: { execution_version: version, execution_commit: "none" } },
      }));
      return paged(rows, query);
    }
    const each = (name, row) =>
      versions.flatMap((version) => past(version[name]).map((one) => ({ version_id: version.id, ...row(one) })));
    return {
      body: {
        change,
        versions: versions.map(({ id, at, base, head, expects = [] }) => ({
          version_id: id,
          base_sha: base,
          head_sha: head,
          attempt_id: attemptsOf(item).find(({ ended }) => ended === at)?.id,
          created_at: stamp(at),
          checks: expects.map((check_run_id) => ({ check_run_id })),
        })),
        reviews: each("reviews", ({ at, ...review }) => ({ decision: "approved", created_at: stamp(at), ...review })),
        checks: each("checks", ({ at, ...check }) => ({ completed_at: stamp(at), ...check })),
      },
    };
  }

  function runnerRow({ id, version, seen = hub.now, projects: own, leases = 0, receipt, ...rest }) {
    return {
      runner_id: id,
      display_name: id.replace("runner_", ""),
      state: "active",
      health: hub.now - seen > 2 * MINUTE ? "offline" : "online",
      scope: own ? "projects" : "organization",
      project_ids: own?.map((name) => `prj_${name}`) ?? null,
      last_heartbeat_at: stamp(seen),
      leases: Array.from({ length: leases }, (_, index) => ({ lease_id: `lease_${index}` })),
      update: { running: { version, commit: "unknown" }, observed_at: stamp(seen), received_at: stamp(seen), receipt },
      ...rest,
    };
  }

  function diagnostics(project, query) {
    const own = hub.runners.filter(
      ({ id, projects: names }) => (names?.includes(project) ?? true) && (query.get("runner_id") ?? id) === id,
    );
    if (own.length !== 1) return own.length ? refuse(422, "invalid_request") : refuse(404, "not_found");
    const [{ id, version, seen = hub.now, leases = 0 }] = own;
    return {
      body: {
        runner_id: id,
        status: hub.now - seen > 2 * MINUTE ? "stale" : "available",
        running_build: { version, commit: "none" },
        observed_at: stamp(seen),
        records: Array.from({ length: leases }, (_, index) => ({ operation_pending: index === 0 })),
        truncated: false,
      },
    };
  }

  function latency(query) {
    const from = Math.floor((hub.now - readDuration(query.get("window"))) / HOUR) * HOUR;
    const buckets = Array.from({ length: Math.ceil((hub.now - from) / HOUR) }, (_, hour) => ({
      from: stamp(from + hour * HOUR),
      ...{ route: "GET /work-items", status_class: "2xx", count: 10, sum_ms: 500, p50_ms: 40, p95_ms: 90, max_ms: 120 },
    }));
    return { body: { route_latency: { from: stamp(from), to: stamp(hub.now), bucket: "1h0m0s", buckets } } };
  }

  function answer({ route, query, project, item, headers }) {
    if (headers.authorization !== `Bearer ${HUB_TOKEN}`) return refuse(401, "unauthorized");
    if ([...query.keys()].some((name) => !PARAMETERS[route]?.includes(name))) return refuse(422, "invalid_request");
    if (route === "health") return { body: { status: "ok", ...hub.build } };
    if (route === "activity") return activity(query);
    if (route === "items") return listItems(project, query);
    if (route === "diagnostics") return diagnostics(project, query);
    if (["runners", "latency"].includes(route) && !hub.admin) return refuse(403, "insufficient_scope");
    if (route === "latency") return latency(query);
    if (route === "runners") {
      const start = Number(query.get("offset") ?? 0);
      const more = start + 50 < hub.runners.length && { "x-next-offset": start + 50 };
      return { body: hub.runners.slice(start, start + 50).map(runnerRow), headers: more };
    }
    const found = hub.items.find((each) => idOf(each) === item);
    return found ? ofItem(found, route, query) : refuse(404, "not_found");
  }

  const server = createServer(async ({ url, headers }, response) => {
    const { pathname, searchParams: query } = new URL(url, "http://hub");
    const [, project, item, tail] = /(?:projects\/prj_([^/]+)\/)?(?:work-items\/([^/]+)\/)?([^/]+(?:\/[^/]+)?)$/.exec(
      pathname.replace("/api/v2/organizations/org_1/", ""),
    );
    const names = { "work-items": "items", "runner-diagnostics": "diagnostics", "diagnostics/requests": "latency" };
    const request = {
      route: tail.startsWith("changes/") ? "change" : (names[tail] ?? tail),
      query,
      project,
      item,
      headers,
    };
    hub.requests.push(request);
    const { status = 200, body, headers: extra } = (await hub.meddle?.(request)) ?? answer(request);
    response.writeHead(status, { ...extra }).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const names = projects ?? [...new Set(items.map(({ project }) => project))];
  return Object.assign(hub, {
    env: { HUB_TOKEN },
    source: {
      type: "detent-hub",
      url: `http://127.0.0.1:${server.address().port}`,
      organization: "org_1",
      token_env: "HUB_TOKEN",
      projects: Object.fromEntries(names.map((name) => [name, `prj_${name}`])),
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  });
}

/** The items that a Hub would hold for the work in simulated Detent databases, given by host. */
export function itemsOf(databases) {
  const items = new Map();
  for (const [host, path] of Object.entries(databases)) {
    const db = new Database(path, { readonly: true });
    const rows = (sql) => db.prepare(sql).all();
    for (const row of rows(
      "select a.*, version from work_attempts a join worker_generations on gen = owner_generation",
    )) {
      const {
        identifier,
        project_id: project,
        error_class,
        error_message: error,
        version,
        terminal_state: state,
      } = row;
      const [started, ended] = [Date.parse(row.started_at), row.completed_at && Date.parse(row.completed_at)];
      const number = Number(identifier.split("#")[1]);
      const item = items.get(identifier) ?? {
        project,
        number,
        created: started,
        attempts: [],
        versions: [],
        moves: [],
      };
      items.set(identifier, item);
      item.created = Math.min(item.created, started);
      const outcome = state === "success" ? "succeeded" : "failed";
      item.attempts.push({ started, ended, outcome, class: error_class, error, version, runner: `runner_${host}` });
      const { pr_base_sha: base, pr_head_sha: head } = JSON.parse(row.worker_metadata_json);
      if (head) item.versions.push({ at: ended, base, head, reviews: [] });
    }
    for (const [sql, kind] of [
      ["select identifier, completed_at as at, verdict from security_audit_runs", "security_audit"],
      ["select identifier, recorded_at as at, verdict from validator_verdicts", "validator"],
    ]) {
      for (const { identifier, at, verdict } of rows(sql)) {
        items.get(identifier).versions[0].reviews.push({ at: Date.parse(at), [kind]: { verdict } });
      }
    }
    for (const { identifier, started_at } of rows("select * from workflow_phase_events where phase_name = 'Done'")) {
      const at = Date.parse(started_at);
      Object.assign(items.get(identifier), { landed: { at }, moves: [{ at, to: "Done" }] });
    }
    db.close();
  }
  return [...items.values()];
}
