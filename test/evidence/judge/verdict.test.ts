import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { judge } from "../../../src/evidence/judge/verdict.ts";
import { WEEK } from "../../../src/input/duration.ts";
import { HISTORIES, scoreVerdicts } from "./histories.ts";
import { clean, counters, sample, scattered } from "./samples.ts";

const judged = (before, after, options) => judge(sample(-1, before, options), sample(0, after, options));
const SEEDS = Array.from({ length: 30 }, (_, seed) => seed + 1);

describe("everyday cases", () => {
  test("a steady fault that stops is an improvement, with its effect and interval", () => {
    const { verdict, reason, effect, wantsEarlier } = judged(scattered(90, 200), scattered(4, 200));
    expect(verdict).toBe("improved");
    expect(reason).toMatch(
      /^Failures fell from 45% to 2% \(90 of 200, then 4 of 200, likely down \d+ to \d+ points\)\.$/,
    );
    expect(effect.low).toBeLessThan(-0.43);
    expect(effect.high).toBeGreaterThan(-0.43);
    expect(wantsEarlier).toBe(false);
  });

  test.each([30, 100, 1000])("a hard outage in only the last fifth of %i attempts", (all) => {
    for (const seed of SEEDS) {
      const before = scattered(Math.floor(all / 40), 0.8 * all, seed) + "x".repeat(all / 5);
      expect(judged(before, scattered(Math.floor(all / 30), all, -seed))).toMatchObject({
        verdict: "improved",
        resumedAt: null,
      });
    }
  });

  test("a fault that began halfway through the before window", () => {
    const found = SEEDS.filter((seed) => {
      const before = scattered(2, 30, seed) + scattered(19, 30, seed);
      return judged(before, scattered(4, 60, -seed)).verdict === "improved";
    });
    expect(found.length).toBeGreaterThanOrEqual(27);
  });

  test("seven nightly failures, then green", () => {
    expect(judged("xxxxxxx", clean(7), { window: WEEK }).verdict).toBe("improved");
    expect(judged(`${clean(7)}xxxxxxx`, clean(14), { window: 2 * WEEK }).verdict).toBe("improved");
    expect(judged("xxxxxxx", "..", { window: WEEK }).verdict).toBe("inconclusive");
  });

  test("a 5% flake takes hundreds of runs, and the reason says how many more", () => {
    const few = judged(scattered(2, 40), clean(40));
    expect(few.verdict).toBe("inconclusive");
    expect(few.reason).toMatch(/it takes about \d+ more attempts \(a window of \d+ (h|days)\)/);
    for (const seed of SEEDS) expect(judged(scattered(25, 500, seed), clean(500)).verdict).toBe("improved");
  });

  test.each([
    ["an outage", "x".repeat(40)],
    ["a partial fault", `${scattered(20, 39)}x`],
  ])("%s that healed before the fix earns it no credit", (_, trouble) => {
    const before = sample(-1, clean(20) + trouble + clean(40));
    const { verdict, resumedAt, reason } = judge(before, sample(0, clean(100)));
    expect({ verdict, resumedAt }).toEqual({ verdict: "inconclusive", resumedAt: before.trials[60].started });
    expect(reason).toContain("not shown to be the cause");
  });

  test("one success between four stalls and the rollout is enough to withhold credit", () => {
    const before = sample(-1, `${clean(60)}xxxx.`);
    expect(judge(before, sample(0, clean(60)))).toMatchObject({
      verdict: "inconclusive",
      resumedAt: before.trials.at(-1).started,
    });
  });

  test("a rollout time that is a moment late still improves, and says so", () => {
    const { verdict, resumedAt } = judged(`${"x".repeat(497)}...`, clean(500));
    expect(verdict).toBe("improved");
    expect(resumedAt).not.toBeNull();
  });

  test("a tenfold drop in traffic is no fall in the rate", () => {
    expect(judged(scattered(200, 1000), scattered(20, 100)).verdict).toMatch(/unchanged|inconclusive/);
    expect(judged(scattered(200, 1000), scattered(2, 100)).verdict).toBe("improved");
  });

  describe("two hosts", () => {
    // Attempts alternate between the hosts in the given proportion, and each host fails at its own rate.
    const split = (place, onAlpha, alphaRate, betaRate) => {
      const hosts = scattered(onAlpha, 1000, place);
      const own = {
        x: [...scattered(onAlpha * alphaRate, onAlpha, 2)],
        ".": [...scattered((1000 - onAlpha) * betaRate, 1000 - onAlpha, 3)],
      };
      const letters = [...hosts].map((host) => own[host].pop()).join("");
      return sample(place, letters, { each: (index) => ({ host: hosts[index] === "x" ? "alpha" : "beta" }) });
    };

    test("a shift of work is neither better nor worse", () => {
      for (const [before, after] of [
        [800, 100],
        [100, 800],
        [500, 0],
      ]) {
        const { verdict, reason } = judge(split(-1, before, 0.5, 0.02), split(0, after, 0.5, 0.02));
        expect(verdict).toBe("inconclusive");
        expect(reason).toContain("work moved between hosts");
      }
    });

    test("a shift of work does not hide that each host got worse", () => {
      expect(judge(split(-1, 800, 0.3, 0.05), split(0, 200, 0.6, 0.15)).verdict).toBe("inconclusive");
    });

    test("a fix on both counts despite a shift", () => {
      expect(judge(split(-1, 800, 0.5, 0.3), split(0, 200, 0.05, 0.02)).verdict).toBe("improved");
    });
  });
});

describe("small and empty counts", () => {
  test("no traffic is inconclusive", () => {
    expect(judged(scattered(40, 100), "")).toMatchObject({ verdict: "inconclusive", effect: null });
    expect(judged(scattered(40, 100), "ooaa").reason).toContain("No attempt succeeded or failed in the after window");
  });

  test("no failures in 200 is a real zero", () => {
    expect(judged(clean(200), clean(200))).toMatchObject({ verdict: "unchanged", effect: { before: 0, after: 0 } });
  });

  test.each([30, 50])("none of 600, then %i, is worse and new", (bad) => {
    for (const seed of SEEDS) {
      const { verdict, reason } = judged(clean(600), scattered(bad, 600, seed));
      expect(verdict).toBe("worse");
      expect(reason).toMatch(/rose from 0% to \d% .*points.*new since the rollout/);
    }
  });

  test("1 of 20, then 4, is inconclusive, with the counts", () => {
    const { verdict, reason } = judged(scattered(1, 20), scattered(4, 20));
    expect(verdict).toBe("inconclusive");
    expect(reason).toContain("1 of 20, then 4 of 20");
  });

  test("the same rate over much work is unchanged", () => {
    expect(judged(scattered(300, 3000), scattered(310, 3000, 2)).verdict).toBe("unchanged");
  });
});

describe("attempts that are not independent", () => {
  test.each(["o", "a"])("failures that became %s are no improvement", (letter) => {
    const { verdict, reason } = judged(scattered(100, 200), scattered(95, 200, 2, letter));
    expect(verdict).toBe("inconclusive");
    expect(reason).toContain("succeeded share of all attempts did not clearly rise");
  });

  test("one item that failed thirty times is one piece of bad luck", () => {
    const [before, after] = [scattered(30, 130), clean(100)];
    const each = (index, letter) => ({ item: letter === "x" ? "api#1" : `api#${index + 2}` });
    expect(judged(before, after, { each }).verdict).toBe("inconclusive");
    expect(judged(before, after, { each: (index) => ({ item: `api#${index}` }) }).verdict).toBe("improved");
  });

  test("the jobs of two failed runs are two failures", () => {
    const jobs = (runs) => [...runs].map((letter) => letter.repeat(20)).join("");
    const each = (index) => ({ run: `run ${Math.floor(index / 20)}`, item: `job ${index % 20}` });
    expect(judged(jobs("...x.....x"), jobs(clean(10)), { each }).verdict).toBe("inconclusive");
  });

  test.each([true, false])("one job that failed in every run, and now passes, improved (run ids: %s)", (ids) => {
    const each = (index) => ({ run: ids ? `run ${Math.floor(index / 5)}` : null, item: `job ${index % 5}` });
    expect(judged("..x..".repeat(20), clean(100), { each }).verdict).toBe("improved");
  });

  test("a job that failed on each of seven nights, and now passes, improved", () => {
    const each = (index) => ({ run: `run ${Math.floor(index / 10)}`, item: `job ${index % 10}` });
    expect(judged("...x......".repeat(7), clean(70), { window: WEEK, each }).verdict).toBe("improved");
  });

  test("a fall that earlier history shows again and again is a quiet spell", () => {
    const [before, after] = [sample(-1, scattered(14, 60)), sample(0, clean(60))];
    expect(judge(before, after)).toMatchObject({ verdict: "improved", wantsEarlier: true });
    const flapping = sample(-5, (scattered(14, 60, 2) + clean(60)).repeat(2), { windows: 4 });
    expect(judge(before, after, flapping)).toMatchObject({ verdict: "inconclusive", wantsEarlier: false });
    for (const steady of [clean(240), scattered(56, 240)]) {
      expect(judge(before, after, sample(-5, steady, { windows: 4 })).verdict).toBe("improved");
    }
  });
});

describe("counters", () => {
  const usual = (step) => 0.001 + 0.0002 * Math.sin(step);
  const outage = (first) => (step) => (step >= first && step < first + 4 ? 1 : usual(step));

  test("a 20-minute outage is not diluted into a day", () => {
    expect(judge(counters(-1, outage(284)), counters(0, usual)).verdict).toBe("improved");
    expect(judge(counters(-1, usual), counters(0, outage(0))).verdict).toBe("worse");
    expect(judge(counters(-1, usual), counters(0, outage(100))).verdict).toMatch(/worse|inconclusive/);
    expect(judge(counters(-1, outage(100)), counters(0, usual)).resumedAt).not.toBeNull();
  });

  test("a million requests in one step are not a million trials", () => {
    const blip = (step) => (step === 200 ? 0.2 : usual(step));
    expect(judge(counters(-1, blip), counters(0, usual)).verdict).not.toBe("improved");
    const [high, low] = [counters(-1, () => 0.5, 2), counters(0, () => 0, 2)];
    expect(judge(high, low).verdict).toBe("inconclusive");
  });

  test("a small rate that falls steadily improved, and a slight drift did not", () => {
    const times = (factor) => counters(-1, (step) => factor * usual(step));
    const { verdict, reason } = judge(times(5), counters(0, usual));
    expect(verdict).toBe("improved");
    expect(reason).toContain("from 0.5% to 0.1%");
    expect(judge(times(1.05), counters(0, usual)).verdict).toBe("unchanged");
  });
});

test("any two windows get a verdict that points the way the rate moved, in words without a hole", () => {
  const letters = fc
    .array(fc.tuple(fc.constantFrom(..."..xxoa"), fc.integer({ min: 1, max: 25 })), { maxLength: 12 })
    .map((runs) => runs.map(([letter, length]) => letter.repeat(length)).join(""));
  fc.assert(
    fc.property(letters, letters, fc.constantFrom(1, 0.25, 1e6), (before, after, count) => {
      const { verdict, reason, effect } = judged(before, after, { each: () => ({ count }) });
      expect(reason).not.toMatch(/NaN|Infinity|undefined/);
      if (verdict === "improved") expect(effect.after).toBeLessThan(effect.before);
      if (verdict === "worse") expect(effect.after).toBeGreaterThan(effect.before);
      if (effect) expect(effect.high - effect.low).toBeGreaterThan(0);
    }),
    { numRuns: 500 },
  );
});

test("on bursty histories it seldom credits a placebo, and finds most fixes", () => {
  const { product, fisher } = scoreVerdicts(HISTORIES, 100, 1);
  expect(product.placebos).toBeLessThan(0.03);
  expect(product.fixes).toBeGreaterThan(0.6);
  expect(fisher.placebos).toBeGreaterThan(0.1);
});
