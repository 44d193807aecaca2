import { expect, test } from "vitest";
import { KINDS, simulate, watch } from "./incidents.ts";

async function recovered(kind, count) {
  let said = 0;
  for (let seed = 0; seed < count; seed++) if ((await watch(simulate(seed, kind)))?.recovered) said++;
  return said;
}

test("an hourly watch verifies real recoveries within two windows", async () => {
  expect(await recovered("real fix", 60)).toBeGreaterThanOrEqual(52);
});

test.each(KINDS.slice(1))("an hourly watch does not say recovered after: %s", async (kind) => {
  expect(await recovered(kind, 12)).toBe(0);
});
