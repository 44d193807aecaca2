import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig, pickSource } from "../../src/config/server.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { scratch } from "../support/terminal.ts";

const FLEET =
  "sources:\n  fleet:\n    type: detent\n    repos: [acme/ops]\n    hosts:\n      alpha: { db: alpha.db }\n";

function load(text, folder = scratch()) {
  writeFileSync(join(folder, "recovery.yml"), text);
  return loadConfig(join(folder, "recovery.yml"));
}

test("paths are relative to the file, however it was saved", () => {
  const folder = scratch();
  expect(load(`\ufeff${FLEET.replaceAll("\n", "\r\n")}`, folder).sources.fleet.hosts.alpha.db).toBe(
    join(folder, "alpha.db"),
  );
});

test.each([
  [FLEET.replace("repos", "repo"), /line 4: sources\.fleet\.repo: there is no such setting/],
  [FLEET.replace("detent", "sqlite"), /line 3: .*needs a type/],
  [FLEET.replace("db: alpha.db", "dashboard: 'http://localhost'"), /line 6: .*needs either db/],
  [`${FLEET}    stages: [audit]\n`, /line 7: .*must keep landing/],
  [FLEET.replace("[acme/ops]", "[acme/ops"), /line \d is not valid YAML/],
  [`sources: ${"[".repeat(5000)}`, /nests deeper/],
  [`sources:\n${"- ".repeat(5000)}x`, /nests deeper/],
])("a wrong configuration names the cause and the place: %#", (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("a source that does not list the repository is answered as one that does not exist", () => {
  const config = load(FLEET);
  expect(pickSource(config, "Fleet", "ACME/ops").name).toBe("fleet");
  expect(() => pickSource(config, "flet", "acme/ops")).toThrow("Did you mean fleet?");
  expect(() => pickSource(config, "flet", "acme/other")).toThrow(/"flet"\. The choices are: actions\.$/);
});

test("a repository's settings cannot name a path, or extend another's", () => {
  expect(parseSettings("").role).toBe("write");
  expect(() => parseSettings("window: 24h\n_extends: other/repo")).toThrow(/recovery\.yml, line 2: _extends/);
});
