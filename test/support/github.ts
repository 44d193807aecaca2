import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const BOT = "recovery[bot]";

const NOT_FOUND = [404, { message: "Not Found" }];

export function user(login) {
  return { login, type: login.endsWith("[bot]") ? "Bot" : "User" };
}

/**
 * A small GitHub on loopback. Its state is plain data, for a test to read and change.
 *
 * `route(/^GET \/path$/, ({ match, query, body }) => [status, value, headers])` adds an endpoint or overrides one.
 * `fail(/^POST .*comments$/, { status: 502, after: true })` spoils the next matching request; see `fail`.
 */
export async function startGitHub({ now = Date.now } = {}) {
  let lastId = 9000;
  const iso = () => new Date(now()).toISOString().replace(/\.\d+Z/, "Z");
  const github = {
    url: "",
    now,
    /** Every request so far, as `METHOD /path`. */
    requests: [],
    comments: [],
    issues: [],
    reactions: [],
    /** The app's log of deliveries, oldest first. */
    deliveries: [],
    repos: [],
    roles: { writer: "write", relief: "write", admin: "admin", reader: "read" },
    /** Texts by `owner/name:path`. */
    files: {},
    /** Asked about every request that `fail` leaves alone: `(line) => fault`, or nothing. */
    chaos: (_line) => null,

    /** The repository of that name, made on first use. */
    repo(name, installation = 1) {
      if (!github.repos.some((repo) => repo.full_name === name))
        github.repos.push({ id: ++lastId, full_name: name, default_branch: "main", installation, formerly: [] });
      return github.repos.find((repo) => repo.full_name === name);
    },
    rename(from, to) {
      const repo = github.repo(from);
      Object.assign(repo, { full_name: to, formerly: [...repo.formerly, from] });
    },
    /** Adds a comment. No webhook is sent: `bot.say` does both. */
    comment(body, { author = "writer", repo = "acme/ops", number = 12, association = "NONE" } = {}) {
      const [id, repoId] = [++lastId, github.repo(repo).id];
      const html_url = `https://github.example/${repo}/issues/${number}#issuecomment-${id}`;
      const written = { user: user(author), author_association: association, created_at: iso(), html_url };
      github.comments.push({ id, repoId, number, body, ...written });
      return github.comments.at(-1);
    },
    remove(comment) {
      github.comments.splice(github.comments.indexOf(comment), 1);
    },
    /** The bot's comments that start with this marker. */
    marked: (marker) =>
      github.comments.filter((each) => each.user.login === BOT && each.body.startsWith(`<!-- recovery:${marker} -->`)),
    /** The bodies of the bot's replies to a comment. */
    replies: (comment) => github.marked(`reply:${comment.id}`).map(({ body }) => body),
    /** What every webhook about a repository carries. */
    envelope(repoId) {
      const { id, full_name, installation } = github.repos.find((repo) => repo.id === repoId);
      const [login, name] = full_name.split("/");
      return { repository: { id, name, full_name, owner: { login } }, installation: { id: installation } };
    },
    /** The `issue_comment` payload for a comment. */
    webhook(comment, { action = "created", sender = comment.user.login, isPull = false } = {}) {
      const issue = { number: comment.number, state: "open", ...(isPull ? { pull_request: {} } : {}) };
      return { action, issue, comment, sender: user(sender), ...github.envelope(comment.repoId) };
    },
    /** Logs a delivery that did not reach the bot. */
    missed(event, payload) {
      const id = ++lastId;
      const logged = { id, guid: `missed-${id}`, event, action: payload.action, status_code: 502, delivered_at: iso() };
      github.deliveries.push({ ...logged, request: { payload: structuredClone(payload) } });
    },
    route(pattern, answer) {
      routes.unshift([pattern, answer]);
    },
    /**
     * Answers the next `times` requests whose `METHOD /path` matches with `status`, `message` and `headers`, or with
     * `drop`, ends the connection; with `cut`, gives half an answer.
     * With `after`, the request takes effect first. Gives a function that ends the fault.
     */
    fail(pattern, { times = 1, ...fault }) {
      const planned = { pattern, times, ...fault };
      faults.push(planned);
      return () => (planned.times = 0);
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };

  function page(rows, { path, query }) {
    const [size, number] = [Math.min(100, Number(query.get("per_page") ?? 30)), Number(query.get("page") ?? 1)];
    query.set("page", String(number + 1));
    const headers = rows.length > size * number ? { link: `<${github.url}${path}?${query}>; rel="next"` } : {};
    return [200, rows.slice(size * (number - 1), size * number), headers];
  }

  /** A route under /repos/OWNER/NAME. An old name redirects, as on GitHub. */
  function inRepo(method, rest, answer) {
    const handle = (request) => {
      const [, name, tail = "", ...match] = request.match;
      const repo = github.repos.find((each) => each.full_name === name);
      if (repo) return answer(repo, { ...request, match });
      const moved = github.repos.find((each) => each.formerly.includes(name));
      const location = `${github.url}/repos/${moved?.full_name}${tail}?${request.query}`;
      return moved ? [301, { message: "Moved Permanently" }, { location }] : NOT_FOUND;
    };
    return [new RegExp(`^${method} /repos/([^/]+/[^/]+)(${rest})$`), handle];
  }

  const found = (value) => (value ? [200, value] : NOT_FOUND);
  const faults = [];
  const routes = [
    [/^POST \/app\/installations\/(\d+)\/access_tokens$/, ({ match }) => [201, { token: `token-of-${match[1]}` }]],
    [/^GET \/app$/, () => [200, { id: 7, slug: "recovery" }]],
    [/^GET \/app\/hook\/deliveries$/, (request) => page(github.deliveries.toReversed(), request)],
    [
      /^GET \/app\/hook\/deliveries\/(\d+)$/,
      ({ match }) => found(github.deliveries.find(({ id }) => id === +match[1])),
    ],
    [/^GET \/repositories\/(\d+)$/, ({ match }) => found(github.repos.find(({ id }) => id === +match[1]))],
    [/^GET \/search\/issues$/, () => [200, { total_count: 0, incomplete_results: false, items: [] }]],
    inRepo("GET", "", (repo) => [200, repo]),
    inRepo("GET", "/collaborators/(.+)/permission", (_, { match: [login] }) => {
      const role = github.roles[login] ?? "none";
      return [200, { role_name: role, permission: { maintain: "write", triage: "read" }[role] ?? role }];
    }),
    inRepo("GET", "/contents/(.+)", (repo, { match: [path] }) => {
      const text = github.files[`${repo.full_name}:${path}`];
      if (text === undefined) return NOT_FOUND;
      return [200, { type: "file", size: Buffer.byteLength(text), content: Buffer.from(text).toString("base64") }];
    }),
    inRepo("GET", "/issues/(\\d+)/comments", (repo, request) =>
      page(
        github.comments.filter(({ repoId, number }) => repoId === repo.id && number === +request.match[0]),
        request,
      ),
    ),
    inRepo("POST", "/issues/(\\d+)/comments", (repo, { match, body: { body } }) =>
      body.length > 65_536
        ? [422, { message: "Validation Failed" }]
        : [201, github.comment(body, { author: BOT, repo: repo.full_name, number: +match[0] })],
    ),
    inRepo("PATCH", "/issues/comments/(\\d+)", (_, { match, body }) => {
      const comment = github.comments.find(({ id }) => id === +match[0]);
      return found(comment && Object.assign(comment, body));
    }),
    inRepo("POST", "/issues/comments/(\\d+)/reactions", (_, { match, body }) => [
      201,
      { id: github.reactions.push({ comment: +match[0], ...body }) },
    ]),
    inRepo("GET", "/issues", (repo, request) =>
      page(
        github.issues.filter(({ repoId }) => repoId === repo.id),
        request,
      ),
    ),
    inRepo("POST", "/issues", (repo, { body }) => {
      github.issues.push({ id: ++lastId, repoId: repo.id, number: lastId, state: "open", user: user(BOT), ...body });
      return [201, github.issues.at(-1)];
    }),
  ];

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, github.url);
    const line = `${request.method} ${decodeURIComponent(url.pathname)}`;
    const body = await json(request).catch(() => null);
    github.requests.push(line);
    // A caller that was killed in mid-request sent no whole body.
    if (!request.complete) return;
    const fault = faults.find((each) => each.pattern.test(line) && each.times-- > 0) ?? github.chaos(line);
    const [pattern, answer] = routes.find(([each]) => each.test(line)) ?? [/^/, () => NOT_FOUND];
    const asked = { match: pattern.exec(line), path: url.pathname, query: url.searchParams, body };
    const answered = !fault || fault.after ? await answer(asked) : null;
    if (fault?.drop) return response.destroy();
    if (fault?.cut) return response.writeHead(200, { "content-type": "application/json" }).end("[{");
    const [status, value, headers] = fault
      ? [fault.status, { message: fault.message ?? "Injected fault" }, fault.headers]
      : answered;
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  github.url = `http://127.0.0.1:${server.address().port}`;
  return github;
}
