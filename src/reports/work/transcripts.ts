import { countOf } from "../../evidence/phrases.ts";
import { iso } from "../../input/time.ts";
import { atLeast, show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { perGroup, ratio, sorted, sum, sumKnown } from "../totals.ts";

const COUNTS = {
  model_calls: figure("Model calls"),
  total_tokens: figure("Tokens", "large"),
  input_tokens: minor(figure("Input", "large")),
  cached_input_tokens: minor(figure("Cached", "large")),
  output_tokens: minor(figure("Output", "large")),
  reasoning_output_tokens: minor(figure("Reasoning", "large")),
  inherited_tokens: minor(figure("Inherited, left out", "large")),
  prompt_bytes: minor(figure("Prompt bytes", "large")),
  tool_outputs: minor(figure("Tool outputs")),
  tool_output_bytes: figure("Tool output bytes", "large"),
};

export const transcripts = report({
  question: "Do Codex sessions grow from the prompt or from tool output?",
  caveat: "Tokens count the whole context again on every model call, so they measure processing, not unique text.",
  next: "calls times context explains most tokens: look at the threads with the most calls and tool output.",
  method:
    "Only the orchestrator's threads count, by their start, at their final cumulative totals, without the history copied from a parent.",
  datasets: ["transcripts"],
  tables: {
    totals: {
      title: "All threads",
      shape: "totals",
      columns: {
        threads: figure("Threads"),
        sub_agents: figure("Sub-agents"),
        unknown_threads: figure("With unknown usage"),
        ...COUNTS,
        tokens_per_call: figure("Tokens per call", "large"),
      },
    },
    rows: {
      title: "Each thread",
      shape: "events",
      folded: true,
      columns: {
        host: label("Host"),
        thread_id: label("Thread"),
        parent_thread_id: label("Parent"),
        started_at: label("Started", "time"),
        ...COUNTS,
      },
    },
  },
  find({ hosts }) {
    const all = hosts.flatMap(({ host, rows }) =>
      rows.transcripts
        .filter((row) => row.kind === "thread")
        .map((row) => ({
          host,
          thread_id: row.thread,
          parent_thread_id: row.parent,
          started_at: iso(row.at),
          model_calls: row.calls,
          total_tokens: row.total,
          input_tokens: row.input,
          cached_input_tokens: row.cached,
          output_tokens: row.output,
          reasoning_output_tokens: row.reasoning,
          inherited_tokens: row.inherited,
          prompt_bytes: row.prompt_bytes,
          tool_outputs: row.tool_outputs,
          tool_output_bytes: row.tool_output_bytes,
        })),
    );
    // Of two copies of a thread, the one that got further stands.
    const rows = perGroup(sorted(all, "-total_tokens", "started_at"), [(row) => row.thread_id], (_, first) => first);
    const keys = Object.keys(COUNTS) as (keyof typeof COUNTS)[];
    const sums = Object.fromEntries(keys.map((key) => [key, sumKnown(rows, (row) => row[key])])) as Record<
      (typeof keys)[number],
      number | null
    >;
    const totals = {
      threads: rows.length,
      sub_agents: sum(rows, (row) => row.parent_thread_id !== null),
      unknown_threads: sum(rows, (row) => row.total_tokens === null),
      ...sums,
      tokens_per_call: ratio(sums.total_tokens, sums.model_calls, 0),
    };
    const orphans = sum(rows, (row) => row.tool_outputs === null);
    return {
      answer: rows.length
        ? `${countOf(rows.length, "thread")} took ${atLeast(sums.total_tokens, totals.unknown_threads, "large")} tokens, with ${show(sums.prompt_bytes, "large")} bytes of prompt against ${show(sums.tool_output_bytes, "large")} of tool output.`
        : "The orchestrator started no thread.",
      notes: [
        orphans > 0 &&
          `Unknown, since copied history cannot be told without the parent's transcript: ${countOf(orphans, "sub-agent")}.`,
      ],
      tables: { totals: rows.length ? [totals] : [], rows },
    };
  },
});
