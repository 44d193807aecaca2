import fc from "fast-check";
import { expect, test } from "vitest";
import { concurrencyOf, timeAtLevels } from "../../src/evidence/concurrency.ts";

test("the sweep agrees with counting at every instant, idle ones included", () => {
  const interval = fc
    .tuple(fc.integer({ min: -20, max: 120 }), fc.nat(40))
    .map(([started, length]) => ({ started, ended: started + length }));
  fc.assert(
    fc.property(fc.array(interval, { maxLength: 30 }), (intervals) => {
      const spans = [0, 50].map((from) => ({ from, to: from + 50 }));
      const counted = spans.map(({ from }) => {
        const levels = Array.from(
          { length: 50 },
          (_, step) => intervals.filter(({ started, ended }) => started <= from + step && from + step < ended).length,
        ).sort((a, b) => a - b);
        return { median: levels[24], p90: levels[44], max: levels[49] };
      });
      expect(timeAtLevels(intervals, spans).map(concurrencyOf)).toEqual(counted);
    }),
  );
});
