import fc from "fast-check";
import { expect, test } from "vitest";
import { lengthOf } from "../../src/evidence/span.ts";
import { windowsOf } from "../../src/evidence/windows.ts";
import { DAY, HOUR, MINUTE, WEEK } from "../../src/input/duration.ts";

const at = Date.parse("2024-03-10T12:00:00Z");

test("windows are equal, clear of the rollout, and on the same clock hours when aligned", () => {
  const minutes = (min, max) => fc.integer({ min, max }).map((count) => count * MINUTE);
  fc.assert(
    fc.property(
      minutes(1, 20_000),
      minutes(0, 3000),
      minutes(0, 30_000),
      fc.constantFrom(undefined, "day", "week"),
      (window, gradual, elapsed, align) => {
        const { before, after, counted, closed } = windowsOf({ at, until: at + gradual, window, align }, at + elapsed);
        expect([lengthOf(before), lengthOf(after), after.from]).toEqual([window, window, at + gradual]);
        expect(before.to).toBeLessThanOrEqual(at);
        expect(lengthOf(counted.before)).toBe(lengthOf(counted.after));
        expect(closed).toBe(elapsed >= gradual + window);
        if (align) expect((counted.after.from - counted.before.from) % (align === "day" ? DAY : WEEK)).toBe(0);
      },
    ),
  );
});

test.each([
  [{ at: at + HOUR, window: DAY }, /in the future/],
  [{ at, until: at - HOUR, window: DAY }, /cannot end/],
  [{ at, window: 1000 * DAY }, /from 1m to 400d/],
])("an impossible window is refused", (request, message) => {
  expect(() => windowsOf(request, at)).toThrow(message);
});
