import { join } from "node:path";
import { iso } from "../../src/input/time.ts";
import { REPORT_NAMES } from "../../src/reports/catalog.ts";
import { startGitHub } from "../../test/support/github.ts";
import { NEW_VERSION, stall } from "../../test/support/incident.ts";
import { deliver, serverEnvironment, spawnServer, until } from "../../test/support/server-process.ts";
import { fleetOf } from "../fleet.ts";
import { figure, recovery, scratch, seconds } from "../measure.ts";

// Every command, from the terminal and from its webhook to its posted reply, as the history grows at one pace.
const SIZES = [10_000, 100_000, 1_000_000];
const rows = new Map();
const note = (name, taken) => rows.set(name, [...(rows.get(name) ?? []), taken]);

for (const size of SIZES) {
  const { config, now, rollout } = fleetOf(size);
  const windows = `--at ${iso(rollout)} --window 24h`;
  const readOnly = {
    help: "help",
    compare: `compare ${windows}`,
    builds: `builds --version ${NEW_VERSION}`,
    stages: `stages ${windows}`,
    verify: `verify ${windows} --version ${NEW_VERSION}`,
    match: `match ${stall().error_message}`,
  };
  const terminal = (line) => seconds(() => recovery(line.split(" "), { env: { RECOVERY_CONFIG: config } }), 3);
  for (const [name, line] of Object.entries(readOnly)) note(`terminal, ${name}`, await terminal(line));
  let slowest = { taken: 0 };
  for (const name of REPORT_NAMES.filter(
    (each) => !/^(latency|github-timing|validation-lock|transcripts)$/.test(each),
  )) {
    const line = `report ${name} --to ${iso(now)}`;
    const taken = await terminal(line);
    if (taken > slowest.taken) slowest = { taken, line };
  }
  note("terminal, the slowest report", slowest.taken);

  const github = await startGitHub();
  github.route(/^GET \/search\/issues$/, () => [200, { total_count: 0, incomplete_results: false, items: [] }]);
  github.route(/^GET \/repos\/acme\/ops\/pulls\/34$/, () => [
    200,
    { title: "Fix", state: "open", merged_at: null, base: { ref: "main" } },
  ]);
  const folder = scratch();
  const server = await spawnServer({ ...serverEnvironment(github, folder), RECOVERY_CONFIG: config });
  async function ask(line, author = "writer") {
    const comment = github.comment(`/recovery ${line}`, { author });
    await deliver(server.url, "issue_comment", github.webhook(comment));
    const reply = await until(() => github.replies(comment)[0]);
    if (reply.includes("I could not do that")) throw new Error(`${line}: ${reply}`);
  }
  await ask("help");
  const onIssue = {
    ...readOnly,
    "the slowest report": slowest.line,
    open: "open --source fleet",
    track: `track ${stall().error_message}`,
    rollout: `rollout ${windows} --version ${NEW_VERSION}`,
    status: "status",
    note: "note Reproduced.",
    exception: "exception add laptop --owner @writer --next look --trigger later",
    watch: "watch 1h",
    link: "link 34",
    handoff: "handoff @relief",
    accept: "accept",
    retire: "retire laptop --reason gone",
    close: "close --reason timed",
  };
  for (const [name, line] of Object.entries(onIssue)) {
    note(`comment, ${name}`, await seconds(() => ask(line, name === "accept" ? "relief" : "writer"), 1));
  }
  note(
    "terminal, export",
    await seconds(() => recovery(["export", "acme/ops#12"], { env: { RECOVERY_DB: join(folder, "state.db") } }), 3),
  );
  await server.kill();
  await github.close();
}

console.log(`     seconds at ${SIZES.map((size) => size.toLocaleString("en-US")).join(", ")} attempts`);
for (const [name, taken] of rows)
  figure(
    name,
    `${taken.map((each) => each.toFixed(2)).join(", ")} (${(taken[2] / taken[1]).toFixed(1)}x for the last tenfold)`,
  );
