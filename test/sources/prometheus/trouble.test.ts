import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, test, vi } from "vitest";
import { prometheusSource } from "../../../src/config/sources/prometheus.ts";
import { DAY, MINUTE } from "../../../src/input/duration.ts";
import { openPrometheus } from "../../../src/sources/prometheus/source.ts";
import { opened } from "../columns/opened.ts";

const TOKEN = ["prom", "token", "123"].join("-");
const now = Date.parse("2026-09-14T12:00:00Z");
const span = { from: now - DAY, to: now };
const servers = [];

afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

async function listening(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  servers.push(server);
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function open(handler, more) {
  vi.stubEnv("METRICS_TOKEN", TOKEN);
  const source = {
    type: "prometheus",
    url: await listening(handler),
    total: "all",
    failed: "bad",
    token_env: "METRICS_TOKEN",
  };
  return opened(openPrometheus, { ...source, ...more }, { now });
}

test.each([
  [401, `{"error":"bad token ${TOKEN}"}`, /401; its token_env/],
  [403, "Forbidden", /403; its token_env/],
  [404, "", /404; check its url/],
  [429, "", /429, too many requests/],
  [503, `{"error":"no store for ${TOKEN}"}`, /503: no store/],
  [422, '{"error":"query processing would load too many samples into memory"}', /too many samples/],
  [200, "<html>Sign in</html>", /not that of Prometheus/],
  [200, '{"data":{"result":[{"metric":{},"values":[["soon"]]}]}}', /not that of Prometheus/],
  [200, `{"data":{"result":[]},"warnings":["a store is down for ${TOKEN}"]}`, /may be partial: a store is down/],
])("%i %s is a gap that names its cause and not the token", async (status, body, cause) => {
  const { read, reader } = await open((_, response) => response.writeHead(status).end(body), { build_info: "info" });
  const [found, readbacks] = [await read(span), await reader.readbacks()];
  expect(found).toMatchObject({ covered: [], serves: "all", causes: [{ cause: expect.stringMatching(cause) }] });
  expect(readbacks).toMatchObject([{ answer: "silent", running: null }]);
  expect(JSON.stringify([found, readbacks])).not.toContain(TOKEN);
});

test("a server that never answers is a gap", async () => {
  const { read } = await open(() => {}, { timeout: "1s" });
  expect((await read(span)).causes[0].cause).toMatch(/did not answer in time/);
});

test("a redirect to another host is not followed", async () => {
  const elsewhere = vi.fn((_, response) => response.end());
  const location = await listening(elsewhere);
  const { read } = await open((_, response) => response.writeHead(302, { location }).end());
  expect((await read(span)).causes[0].cause).toMatch(/redirects to another host/);
  expect(elsewhere).not.toHaveBeenCalled();
});

test("what was read before a failure is kept, with the cursor to resume from", async () => {
  const { read } = await open((request, response) => {
    const asked = new URL(request.url, "http://127.0.0.1").searchParams;
    const to = Number(asked.get("time"));
    if (to * 1000 > now - DAY / 2 || request.headers.authorization !== `Bearer ${TOKEN}`)
      return response.writeHead(502).end();
    const [, name, length] = /(\w+)\[(\d+)ms/.exec(asked.get("query"));
    const times = Array.from({ length: length / MINUTE }, (_, back) => to - 60 * back).reverse();
    const values = times.map((at) => [at, String(name === "all" ? at / 60 : 0)]);
    response.end(JSON.stringify({ data: { result: [{ metric: {}, values }] } }));
  });
  const { rows, covered, causes } = await read(span);
  expect(causes).toMatchObject([{ cause: "it answered 502" }]);
  expect(covered).toMatchObject([{ span: { from: span.from, to: Date.parse(causes[0].cursor) } }]);
  expect(rows).toHaveLength((covered[0].span.to - span.from) / MINUTE);
});

test("a rate or a sum is refused as a counter", () => {
  const parse = (total) =>
    prometheusSource.safeParse({ type: "prometheus", url: "http://127.0.0.1", total, failed: "bad" });
  expect(parse('sum(rate(jobs_total{a="b"}[5m]))').error.message).toMatch(/without rate/);
  expect(parse('{__name__="jobs_total"}').success).toBe(true);
});
