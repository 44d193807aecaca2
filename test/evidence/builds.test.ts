import { expect, test } from "vitest";
import { holdingOf } from "../../src/evidence/builds.ts";

test.each([
  ["v1.8.2", "1.8.2", "yes"],
  ["1.10.0", "1.9.0", "yes"],
  ["1.4.9", "1.5.0", "no"],
  ["1.8.2-rc.1", "1.8.2", "no"],
  ["v1.8.2-5-g9f3c2ab", "v1.8.2", "yes"],
  ["1.2.3.4", "1.2.3.5", "no"],
  ["2026.09.14", "2026.9", "yes"],
  ["vdev", "1.8.2", "unknown"],
  ["dev", "dev", "unknown"],
])("version %s against a fix in %s: %s", (version, fixed, holds) => {
  expect(holdingOf({ version, commit: null }, { version: fixed, commit: null }, new Map()).holds).toBe(holds);
});

test.each([
  ["descendant", "1.0.0", "yes"],
  ["cherry-pick", "1.0.0", "yes"],
  ["reverted", "3.0.0", "reverted"],
  ["absent", "3.0.0", "no"],
  ["unknown", "3.0.0", "yes"],
  ["unknown", null, "unknown"],
])("ancestry decides before the version does: %s at %s", (kin, version, holds) => {
  expect(
    holdingOf({ version, commit: "bbbbbbb" }, { version: "2.0.0", commit: "aaaaaaa" }, new Map([["bbbbbbb", kin]]))
      .holds,
  ).toBe(holds);
});
