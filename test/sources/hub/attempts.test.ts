import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../../src/input/duration.ts";
import { iso } from "../../../src/input/time.ts";
import { HUB_TOKEN } from "../../support/hub.ts";
import { at, busy, item, now, serve, span, tried } from "./serving.ts";

describe("attempts", () => {
  test("a full page is followed back only to the window's start, and a settled window is not asked again", async () => {
    const { read, routes } = await serve({ items: [item(1, { attempts: [...busy(300, at(-24)), ...busy(500)] })] });
    const first = await read("attempts");
    expect([first.rows.length, first.status]).toEqual([500, "complete"]);
    expect(routes().filter((route) => route === "activity")).toHaveLength(4);
    expect(await read("attempts")).toEqual(first);
    expect(routes()).toEqual([]);
  });

  test("a lone attempt that fails long after the window is found, and later history is downloaded once", async () => {
    const attempts = [tried(at(2), { ended: at(60), outcome: "failed" }), ...busy(500, at(30))];
    const { read, routes } = await serve({ items: [item(1, { attempts })] });
    expect(await read("attempts")).toMatchObject({ rows: [{ outcome: "failed" }], status: "complete" });
    expect((await read("attempts", { span: { from: at(30), to: at(54) } })).rows).toHaveLength(501);
    expect(routes().filter((route) => route === "activity")).toHaveLength(1);
  });

  test("with longest_attempt, reading stops that far past the window", async () => {
    const { read, routes } = await serve({ items: [item(1, { attempts: [tried(at(2)), ...busy(500, at(30))] })] });
    expect((await read("attempts", {}, { longest_attempt: "2h" })).rows).toHaveLength(1);
    expect(routes().filter((route) => route === "activity")).toHaveLength(1);
  });

  test("attempts that reach past the window keep their ends", async () => {
    const attempts = [tried(at(2), { ended: at(22) }), tried(at(23), { ended: at(40) })];
    const { read } = await serve({ items: [item(1, { attempts })] });
    expect((await read("attempts")).rows.map(({ ended }) => ended)).toEqual([at(22), at(40)]);
  });

  test("an archived item's attempts count, though activity leaves them out", async () => {
    const archived = item(1, { archived: true, attempts: [tried(at(2))], moves: [{ at: at(3), to: "Done" }] });
    const { read } = await serve({ items: [archived] });
    expect((await read("attempts")).rows).toMatchObject([{ item: "api#1", outcome: "succeeded" }]);
  });

  test("one that was running is read again once it has failed", async () => {
    const attempts = [
      tried(at(23), { ended: now + HOUR, outcome: "failed", error: "disk full", class: "runner_error" }),
    ];
    const { hub, read } = await serve({ items: [item(1, { attempts })] });
    const sinceThen = () => read("attempts", { span: { from: span.from, to: hub.now }, texts: true });
    expect((await sinceThen()).rows).toMatchObject([{ outcome: "active" }]);
    hub.now += 2 * HOUR;
    expect((await sinceThen()).rows).toMatchObject([{ class: "runner_error", failures: [{ text: "disk full" }] }]);
  });

  test("a replay leaves out no attempt of a later command, nor of a later replay", async () => {
    const { read } = await serve({
      items: [item(1, { attempts: [tried(at(23), { ended: at(32), outcome: "failed" })] })],
    });
    await read("attempts", {}, { replay: at(25) });
    expect((await read("attempts", {}, { replay: at(40) })).rows).toMatchObject([{ outcome: "failed" }]);
    expect((await read("attempts")).rows).toMatchObject([{ outcome: "failed" }]);
  });

  test("an item that was archived when its days were passed over counts once it is restored", async () => {
    const moves = [
      { at: at(31), to: "Done" },
      { at: now + HOUR, to: "Todo" },
    ];
    const attempts = [tried(at(30), { outcome: "failed" })];
    const { hub, read } = await serve({ items: [item(1, { created: at(29), archived: true, moves, attempts })] });
    expect((await read("attempts")).rows).toEqual([]);
    hub.items[0].archived = false;
    hub.now += 2 * HOUR;
    expect((await read("attempts", { span: { from: at(24), to: at(48) } })).rows).toMatchObject([
      { outcome: "failed" },
    ]);
  });

  test("one that ran on past its item's end has its own outcome after the item is archived", async () => {
    const attempts = [tried(now - 2 * HOUR, { outcome: "failed" }), tried(now - HOUR, { ended: now + MINUTE })];
    const { hub, read } = await serve({
      items: [item(1, { moves: [{ at: now - 20 * MINUTE, to: "Done" }], attempts })],
    });
    const outcomes = async () =>
      (await read("attempts", { span: { from: now - 3 * HOUR, to: now } })).rows.map((row) => row.outcome);
    expect(await outcomes()).toEqual(["failed", "active"]);
    hub.items[0].archived = true;
    hub.now += 100 * HOUR;
    expect(await outcomes()).toEqual(["failed", "succeeded"]);
  });

  test("the key is taken out of an error that quotes it", async () => {
    const attempts = [tried(at(1), { outcome: "failed", error: `denied for ${HUB_TOKEN}` })];
    const { read } = await serve({ items: [item(1, { attempts })] });
    expect((await read("attempts", { texts: true })).rows[0].failures[0].text).toBe("denied for [token]");
  });

  test("an unread text or an unknown outcome is a gap at that attempt", async () => {
    const attempts = [tried(at(1), { outcome: "failed", error: "disk full" }), tried(at(2), { outcome: "paused" })];
    const { hub, read } = await serve({ items: [item(1, { attempts })] });
    hub.meddle = ({ route }) => (route === "attempts" ? { status: 503, body: { code: "archive_unavailable" } } : null);
    expect((await read("attempts", { texts: true })).gaps).toMatchObject([
      { from: iso(at(1)), cause: "the Hub answered 503 archive_unavailable for an item's attempts" },
      { from: iso(at(2)), cause: expect.stringContaining('ended as "paused"') },
    ]);
  });

  test("a spent budget keeps what was read, and the next command reads on", async () => {
    const { read, routes } = await serve({ items: [item(1, { attempts: busy(900) })] });
    const config = { budget: 4 };
    const first = await read("attempts", {}, config);
    expect(first.gaps).toMatchObject([{ from: iso(span.from), cause: expect.stringContaining("budget of 4") }]);
    expect([routes().length, first.status]).toEqual([4, "partial"]);
    const cursors = [first.gaps[0].to, (await read("attempts", {}, config)).gaps[0]?.to ?? ""];
    expect(cursors[1] < cursors[0]).toBe(true);
    expect((await read("attempts")).rows).toHaveLength(900);
  });
});

describe("activity that the Hub cuts short", () => {
  const crowd = (...args) => ({ project: "web", number: 1, created: at(-1), attempts: busy(...args) });
  const failure = tried(at(1.5), { outcome: "failed", error: "disk full" });
  const found = { rows: [{ started: at(1.5), failures: [{ text: "disk full" }] }], status: "complete" };

  test("a failure behind other projects' attempts is read from its item, once", async () => {
    const shelved = item(2, { moves: [{ at: at(-0.5), to: "Done" }] });
    const items = [crowd(12_000, at(2), MINUTE), item(1, { attempts: [failure] }), shelved];
    const { hub, read, routes } = await serve({ items });
    expect(await read("attempts", { texts: true })).toMatchObject(found);
    expect(hub.requests.flatMap((request) => request.item ?? [])).toEqual(["wi_api_1"]);
    expect(await read("attempts", { texts: true })).toMatchObject(found);
    expect(routes()).toEqual([]);
  });

  test("a crowd that is spread over days is passed by narrower spans, without asking for any item", async () => {
    const { read, routes } = await serve({
      items: [crowd(120, at(2), 60 * HOUR), item(1, { attempts: [tried(at(1))] })],
      population: 100,
    });
    expect(await read("attempts")).toMatchObject({ rows: [{ started: at(1) }], status: "complete" });
    expect(routes()).not.toContain("attempts");
    expect(routes().length).toBeLessThan(15);
  });

  test("more items than the budget allows are read on by the next command", async () => {
    const idle = Array.from({ length: 60 }, (_, index) => item(index + 2));
    const items = [crowd(60, at(30), 0), ...idle, item(1, { attempts: [failure] })];
    const { hub, read } = await serve({ items, population: 50 });
    const statuses = [];
    for (let command = 0; command < 4; command++, hub.now += HOUR)
      statuses.push((await read("attempts", {}, { budget: 50 })).status);
    expect([statuses[0], statuses[3]]).toEqual(["unavailable", "complete"]);
  });

  test("an older attempt whose lease lapsed does not vouch for the time after it", async () => {
    const attempts = [tried(at(0.5), { outcome: "interrupted", lapsed: true }), failure];
    const { read } = await serve({ items: [crowd(60, at(2), 0), item(1, { attempts })], population: 50 });
    expect((await read("attempts")).rows.map(({ started }) => started)).toEqual([at(0.5), at(1.5)]);
  });

  test("if the items cannot be read either, it is a gap", async () => {
    const { hub, read } = await serve({ items: [crowd(60, at(2), 0), item(1)], population: 50 });
    hub.meddle = ({ route }) => (route === "attempts" ? { status: 503, body: {} } : null);
    expect((await read("attempts")).gaps).toMatchObject([{ cause: "the Hub answered 503 for an item's attempts" }]);
    hub.meddle = null;
    expect((await read("attempts")).status).toBe("complete");
  });

  test.each([
    ["rows lack their timings", [item(1, { attempts: busy(40, at(1), 0) })]],
    ["the statistics are cut by later attempts", [item(1, { attempts: busy(3) }), crowd(60, at(40), HOUR)]],
  ])("no item is read when the page is partial only because %s", async (_, items) => {
    const { read, routes } = await serve({ items, population: 50 });
    const { rows, status } = await read("attempts", {}, { longest_attempt: "2h" });
    expect([rows.length, status]).toEqual([items[0].attempts.length, "complete"]);
    expect([...new Set(routes())]).toEqual(["items", "activity"]);
  });

  test("running attempts that do not fit a page are read from their items", async () => {
    const working = (number) => item(number, { title: "t".repeat(4000), attempts: [tried(at(3), { ended: null })] });
    const items = [item(100, { attempts: [failure] }), ...Array.from({ length: 70 }, (_, index) => working(index))];
    const { rows, status } = await (await serve({ items })).read("attempts");
    expect([rows.length, rows.filter(({ outcome }) => outcome === "active").length]).toEqual([71, 70]);
    expect(status).toBe("complete");
  });

  test("more than a page of attempts that finish in one millisecond all count", async () => {
    const { read } = await serve({ items: [item(1, { attempts: busy(450, at(2), 0) })] });
    expect(await read("attempts")).toMatchObject({ rows: { length: 450 }, status: "complete" });
  });

  test("whatever the crowd, every attempt of the span is found", async () => {
    const minute = fc.integer({ min: -60, max: 30 * 60 });
    const ending = fc.constantFrom(
      {},
      { outcome: "failed" },
      { outcome: "interrupted", lapsed: true },
      { ended: null },
    );
    const attempt = fc.tuple(minute, ending).map(([after, rest]) => tried(span.from + after * MINUTE, rest));
    const histories = fc.record({
      own: fc.array(fc.array(attempt, { maxLength: 25, size: "max" }), { minLength: 1, maxLength: 4 }),
      crowds: fc.array(fc.tuple(fc.nat(60), minute, fc.constantFrom(0, 9 * HOUR)), { maxLength: 3 }),
      title: fc.constantFrom("", "t".repeat(9000)),
      population: fc.integer({ min: 5, max: 120 }),
      longHistories: fc.boolean(),
    });
    await fc.assert(
      fc.asyncProperty(histories, async ({ own, crowds, title, ...settings }) => {
        const items = [
          ...own.map((attempts, index) => item(index + 1, { attempts, title })),
          ...crowds.map(([count, after, length]) => crowd(count, span.from + after * MINUTE, length)),
        ];
        const { rows, status } = await (await serve({ items, ...settings })).read("attempts");
        const starts = (all) => all.map(({ started }) => started).filter((time) => time >= span.from && time < span.to);
        expect([starts(rows).sort(), status]).toEqual([starts(own.flat()).sort(), "complete"]);
      }),
      { numRuns: 60 },
    );
  });
});
