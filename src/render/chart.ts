import { redact } from "../fingerprint/redact.ts";

/** Series are drawn in order, so later bars cover earlier ones. Labels must differ from each other. */
export type Chart = {
  title: string;
  labels: string[];
  unit: string;
  series: { kind: "bar" | "line"; color: string; values: number[] }[];
};

/** Mermaid marks a shorter axis in fractions, and these are counts. */
const LOWEST_TOP = 8;

/** Mermaid has no escapes inside a chart's strings, so a label keeps only characters that mean nothing to it. */
function label(text: string): string {
  return `"${redact(text)
    .replace(/[^\p{L}\p{N} .,:()+/_▲−-]/gu, " ")
    .slice(0, 80)}"`;
}

/** A Mermaid block. It must start a line. */
export function mermaidChart({ title, labels, unit, series }: Chart): string {
  const top = series.reduce((most, { values }) => Math.max(most, ...values), LOWEST_TOP);
  const config = {
    xyChart: { width: 520, height: 240, titleFontSize: 15, xAxis: { labelFontSize: 12 } },
    themeVariables: { xyChart: { plotColorPalette: series.map(({ color }) => color).join(",") } },
  };
  return [
    "```mermaid",
    `%%{init: ${JSON.stringify(config)}}%%`,
    "xychart-beta",
    `  title ${label(title)}`,
    `  x-axis [${labels.map(label).join(", ")}]`,
    `  y-axis ${label(unit)} 0 --> ${top}`,
    // Mermaid draws a stub for a bar of zero, which would read as a failure; one below the axis is not drawn.
    ...series.map(
      ({ kind, values }) =>
        `  ${kind} [${values.map((value) => (kind === "bar" && value === 0 ? -top : value)).join(", ")}]`,
    ),
    "```",
  ].join("\n");
}
