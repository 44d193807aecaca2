import fc from "fast-check";
import { expect, test } from "vitest";
import { packer } from "../../../src/sources/columns/packed.ts";

const name = fc.constantFrom("a", "b");
const attempt = fc
  .tuple(
    fc.record({ project: name, item: fc.option(name), host: name, run: fc.option(name), class: fc.option(name) }),
    fc.constantFrom("succeeded", "failed"),
    fc.constantFrom(null, { version: "1", commit: null }),
    fc.integer({ min: 0, max: 4e12 }),
    fc.option(fc.integer({ min: 0, max: 1e11 })),
  )
  .map(([names, outcome, build, started, length]) => {
    return {
      ...names,
      outcome,
      build,
      started,
      ended: length === null ? null : started + length,
      count: 1,
      failures: [],
    };
  });

test("a packed attempt is the same attempt, also when spread, cloned or written as JSON", () => {
  const property = fc.property(fc.array(attempt), (attempts) => {
    const packed = attempts.map(packer());
    expect(packed.map((each) => ({ ...each }))).toEqual(attempts);
    expect(structuredClone(packed)).toEqual(attempts);
    expect(JSON.parse(JSON.stringify(packed))).toEqual(attempts);
  });
  fc.assert(property);
});
