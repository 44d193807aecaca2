import * as z from "zod";
import type { Cause } from "../../evidence/read.ts";
import { intersect, type Span, subtract, within } from "../../evidence/span.ts";
import { ifRefused, PAGE, type Tagged, Unanswered, unanswered } from "../../github/ask.ts";
import { DAY, MINUTE, SECOND } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { Api } from "./api.ts";
import { type Run, runShape } from "./run.ts";

/** A run can be re-run for this long, and GitHub lists it only by its first start. */
export const RERUN_PERIOD = 30 * DAY;
/** How long a new run may take to appear in the list. */
export const LISTING_LAG = 5 * MINUTE;

const CAP = 1000;
const MOST_SCRAPS = 12;

const pageShape = z.object({ total_count: z.number(), workflow_runs: z.array(runShape) });

type Page = Tagged<z.infer<typeof pageShape>>;

/** The pages of one search. They hold every run created in `span`, which is less than `asked` if they were cut short. */
type Block = { asked: Span; span: Span; readAt: number; pages: Page[] };

/** The runs of one branch: of one workflow, or with null of all. */
export type Scope = { branch: string; workflow: string | null };

/** Each run's latest attempt. `causes` are spans of creation times; `oldest` is the oldest run that GitHub still had. */
export type Listing = { runs: Run[]; causes: Cause[]; oldest: number };

/** Lists the runs that can have an attempt in `span`. A page that was read before is only asked whether it changed. */
export async function listRuns(api: Api, scope: Scope, span: Span): Promise<Listing> {
  const range = creationRange(span);
  const kept = keptBlocks(api, scope, range);
  const stale = kept.filter((block) => isStale(block, span, api.now));
  // Every check adds a sliver at the end, and many slivers cost more than listing them as one.
  const scraps = stale.filter((block) => runsOf(block).length < PAGE / 2);
  const dropped = scraps.length > MOST_SCRAPS ? scraps : [];
  const blocks = kept.filter((block) => !stale.includes(block));
  const causes: Cause[] = [];
  const add = ({ block, failure }: Awaited<ReturnType<typeof readBlock>>, rest: Span) => {
    if (block) blocks.push(block);
    if (block) api.keep.put(keyOf(api, scope, block.span), block);
    if (failure) causes.push({ span: { from: rest.from, to: block?.span.from ?? rest.to }, cause: failure.message });
  };
  for (const block of dropped) api.keep.delete(keyOf(api, scope, block.span));
  const rereads = stale
    .filter((block) => !dropped.includes(block))
    .map(async (held) => {
      const read = await readBlock(api, scope, held.asked, held);
      if (read.block) api.keep.delete(keyOf(api, scope, held.span));
      add(read, held.span);
    });
  await Promise.all(rereads);
  for (;;) {
    const rest = subtract(range, spansOf([...blocks, ...causes])).at(-1);
    if (!rest) break;
    add(await readBlock(api, scope, rest), rest);
  }
  const latest = Math.max(...blocks.map(({ readAt }) => readAt));
  const witnesses = blocks
    .filter(({ readAt }) => readAt === latest)
    .flatMap(({ pages }) => pages.flatMap(({ value }) => value.workflow_runs));
  // A page may hold more than was asked for.
  const inScope = ({ branch, project }: Run) =>
    (branch ?? scope.branch) === scope.branch && project === (scope.workflow ?? project);
  return {
    runs: [
      ...new Map(
        blocks
          .flatMap(runsOf)
          .filter(inScope)
          .map((run) => [run.id, run]),
      ).values(),
    ],
    causes,
    oldest: witnesses.reduce((oldest, { created }) => Math.min(oldest, created), Number.POSITIVE_INFINITY),
  };
}

/** Whether `listRuns` would find nothing new to list. */
export function isListed(api: Api, scope: Scope, span: Span): boolean {
  const range = creationRange(span);
  return subtract(range, spansOf(keptKeys(api, scope))).length === 0;
}

function creationRange({ from, to }: Span): Span {
  return {
    from: Math.max(0, Math.floor((from - RERUN_PERIOD) / SECOND) * SECOND),
    to: Math.ceil(to / SECOND) * SECOND,
  };
}

function isStale(block: Block, span: Span, now: number): boolean {
  const lastStart = Math.min(span.to, block.span.to + RERUN_PERIOD);
  const running = runsOf(block).some((run) => run.ended === null && run.started < span.to);
  return block.readAt < (running ? now : Math.min(now, lastStart + LISTING_LAG));
}

/** Reads from the newest run back, as far as GitHub's cap or a failure allows. */
async function readBlock(api: Api, { branch, workflow }: Scope, asked: Span, held?: Block) {
  const search = { branch, created: `${iso(asked.from)}..${iso(asked.to - SECOND)}`, exclude_pull_requests: true };
  const readPage = (at: number) => {
    const from = (path: string) =>
      api.askAgain(path, { ...search, per_page: PAGE, page: at + 1 }, pageShape, held?.pages[at]);
    const ofAll = () => from("/actions/runs");
    return (workflow === null ? ofAll() : from(`/actions/workflows/${workflow}/runs`).catch(ifRefused(ofAll))).catch(
      unanswered,
    );
  };
  const first = await readPage(0);
  if (first instanceof Unanswered) return { failure: first };
  const total = first.value.total_count;
  const count = Math.ceil(Math.min(total, CAP) / PAGE);
  const answers = [first, ...(await Promise.all(Array.from({ length: count - 1 }, (_, at) => readPage(at + 1))))];
  const { pages, failure } = soundPages(answers, total);
  const runs = pages.flatMap(({ value }) => value.workflow_runs);
  if (pages.length === 0) return { failure };
  // The next search takes in the last few runs again, in case they were a little out of order.
  const whole = !failure && total < CAP;
  const from = whole ? asked.from : Math.max(...runs.slice(-3).map(({ created }) => created)) + SECOND;
  const span = { from: Math.max(from, held?.span.from ?? asked.from), to: asked.to };
  if (span.from >= span.to) {
    return { failure: failure ?? new Unanswered("GitHub lists only 1,000 runs, and more began in one second") };
  }
  return { block: { asked, span, readAt: api.now, pages }, failure };
}

/** The pages up to the first that failed, or that does not go on from those before it. */
function soundPages(answers: (Page | Unanswered)[], total: number): { pages: Page[]; failure?: Unanswered } {
  const pages: Page[] = [];
  const seen = new Set<number>();
  for (const answer of answers) {
    if (answer instanceof Unanswered) return { pages, failure: answer };
    for (const { id } of answer.value.workflow_runs) seen.add(id);
    if (answer.value.total_count !== total || seen.size < Math.min(total, (pages.length + 1) * PAGE)) {
      return { pages, failure: new Unanswered("GitHub's pages repeated or left out some runs; ask again") };
    }
    pages.push(answer);
  }
  return { pages };
}

function runsOf({ pages, span }: Block): Run[] {
  return pages.flatMap(({ value }) => value.workflow_runs).filter(({ created }) => within(span, created));
}

function spansOf(all: { span: Span }[]): Span[] {
  return all.map(({ span }) => span);
}

function prefixOf(api: Api, { branch, workflow }: Scope): string {
  return `${api.prefix}runs/${encodeURIComponent(branch)}/${workflow ?? "all"}/`;
}

function keyOf(api: Api, scope: Scope, span: Span): string {
  return `${prefixOf(api, scope)}${span.from}-${span.to}`;
}

function keptKeys(api: Api, scope: Scope): { key: string; span: Span }[] {
  const prefix = prefixOf(api, scope);
  return api.keep.keys(prefix).map((key) => {
    const [from = 0, to = 0] = key.slice(prefix.length).split("-").map(Number);
    return { key, span: { from, to } };
  });
}

function keptBlocks(api: Api, scope: Scope, range: Span): Block[] {
  return keptKeys(api, scope).flatMap(({ key, span }) => (intersect(span, range) && api.keep.get<Block>(key)) ?? []);
}
