import { groupBy } from "../../evidence/group.ts";
import { countOf } from "../../evidence/phrases.ts";
import type { ReportDatasets } from "../datasets.ts";
import { atLeast } from "../format.ts";
import { figure, label, minor, type Rates, report } from "../report.ts";
import { byProject, perGroup, ratio, sorted, sum, sumKnown } from "../totals.ts";
import { MERGE_COLUMNS, MERGE_PROXY, mergeCounts, mergeWords } from "./tokens.ts";

type Usage = ReportDatasets["usage"];

const priced = (title: string) => figure(title, "number", { lacks: "unpriced_sessions" });

const COST = {
  cost: priced("Cost"),
  unit: minor(figure("Unit", "text")),
  unpriced_sessions: minor(figure("Unpriced sessions")),
};

function ratesByModel(rates: Rates | undefined) {
  return new Map(Object.entries(rates?.models ?? {}).map(([model, rate]) => [model.toLowerCase(), rate]));
}

function pricer(rates: Rates | undefined) {
  const models = ratesByModel(rates);
  // Input holds the cached tokens and output holds the reasoning, so neither is charged again.
  const price = ({ model, input, cached, output }: Usage) => {
    const rate = models.get(model?.toLowerCase() ?? "");
    if (!rate || input === null || cached === null || output === null || cached > input) return null;
    return (input - cached) * rate.input + cached * rate.cached + output * rate.output;
  };
  return (usage: readonly Usage[]) => {
    const prices = usage.map(price);
    return {
      cost: ratio(usage.length ? sumKnown(prices, (each) => each) : 0, rates?.per ?? null, 6),
      unit: rates?.unit ?? null,
      unpriced_sessions: sum(prices, (each) => each === null),
    };
  };
}

export const cost = report({
  question: "What did the tokens cost, at each model's rates?",
  caveat:
    "Costs are in the unit of the configured rates, and credits are not dollars. An unpriced model is unknown, not free.",
  next: "check the rates in the source's configuration against the provider's current prices.",
  method: `Tokens are usage events, by their session's start. ${MERGE_PROXY}`,
  datasets: ["usage", "merges"],
  tables: {
    by_project: {
      title: "By project",
      columns: { project_id: label("Project"), ...COST, ...MERGE_COLUMNS, cost_per_merged_pr: priced("Per merge") },
    },
    rows: {
      title: "By model",
      columns: {
        project_id: label("Project"),
        model: label("Model", "text", "(unrecorded)"),
        sessions: figure("Sessions"),
        input: minor(figure("Input", "large")),
        cached: minor(figure("Cached", "large")),
        output: minor(figure("Output", "large")),
        ...COST,
      },
    },
  },
  find({ rows: { usage, merges }, rates }) {
    const costOf = pricer(rates);
    const rows = perGroup(usage, [byProject, ({ model }) => model], (group, { project, model }) => ({
      project_id: project,
      model,
      sessions: group.length,
      input: sumKnown(group, (row) => row.input),
      cached: sumKnown(group, (row) => row.cached),
      output: sumKnown(group, (row) => row.output),
      ...costOf(group),
    }));
    const [used, merged] = [groupBy(usage, byProject), groupBy(merges, byProject)];
    const projects = [...new Set([...used.keys(), ...merged.keys()])].map((project_id) => {
      const [spent, counts] = [costOf(used.get(project_id) ?? []), mergeCounts(merged.get(project_id) ?? [])];
      return { project_id, ...spent, ...counts, cost_per_merged_pr: ratio(spent.cost, counts.merged_prs, 6) };
    });
    const unpriced = sum(rows, (row) => row.unpriced_sessions);
    const models = new Set(rows.filter((row) => row.unpriced_sessions).map(({ model }) => model ?? "(unrecorded)"));
    const rated = ratesByModel(rates);
    const unrated = [
      ...new Set(rows.flatMap(({ model }) => (model && !rated.has(model.toLowerCase()) ? [model] : []))),
    ];
    return {
      answer: rates
        ? `Sessions cost ${atLeast(
            sum(rows, (row) => row.cost),
            unpriced,
            "number",
          )} ${rates.unit}, for ${mergeWords(merges)}.`
        : "The cost is unknown, since the source's configuration has no rates.",
      next: unrated.length
        ? `under rates in the source's configuration, give a unit and the input, cached and output rates of ${unrated.join(", ")}.`
        : undefined,
      notes: [
        unpriced > 0 &&
          `No rate, or no usable token counts, for ${countOf(unpriced, "session")} of ${[...models].join(", ")}.`,
      ],
      tables: {
        by_project: sorted(projects, "-cost", "project_id"),
        rows: sorted(rows, "-cost", "project_id", "model"),
      },
    };
  },
});
