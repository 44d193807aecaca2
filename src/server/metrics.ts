import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { SECOND } from "../input/duration.ts";
import { waitingJobs } from "../store/inbox.ts";
import type { Store } from "../store/open.ts";
import { waitingPosts } from "../store/outbox.ts";

export type Metrics = ReturnType<typeof createMetrics>;

/** No label names a repository, an installation, a user, a source or a host: the log has those. */
export function createMetrics(store: Store, now: () => number) {
  const registry = new Registry();
  const about = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
    name: `recovery_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const length = new Gauge(about("queue_length", "Jobs or posts that wait", "queue"));
  const age = new Gauge(about("queue_age_seconds", "How long the oldest job or post has waited", "queue"));
  const budget = new Gauge(about("github_requests_remaining", "The smallest API budget that an installation has left"));
  const memory = new Gauge(about("resident_memory_bytes", "The process's memory, all threads together"));
  return {
    webhooks: new Counter(about("webhooks_total", "Webhooks, by the status of the answer", "status")),
    jobs: new Counter(about("jobs_total", "Runs of a job, by how they ended", "kind", "result")),
    posts: new Counter(about("posts_total", "Tries to send a reply or another post", "kind", "result")),
    refusals: new Counter(about("refusals_total", "Comments whose commands were not run", "reason")),
    sourceErrors: new Counter(about("source_errors_total", "Gaps in the coverage of answers")),
    requests: new Counter(about("github_requests_total", "The server's own requests, by status", "status")),
    replySeconds: new Histogram({
      ...about("reply_wait_seconds", "How long a finished reply waited to be posted"),
      buckets: [0.5, 2, 10, 60, 600],
    }),
    contentType: registry.contentType,
    text(leastBudget: number | null): Promise<string> {
      for (const [queue, { count, oldest }] of Object.entries({
        inbox: waitingJobs(store),
        outbox: waitingPosts(store),
      })) {
        length.set({ queue }, count);
        age.set({ queue }, oldest === null ? 0 : (now() - oldest) / SECOND);
      }
      budget.set(leastBudget ?? Number.NaN);
      memory.set(process.memoryUsage.rss());
      return registry.metrics();
    },
  };
}
