import type { Chart } from "./chart.ts";
import { escapeText } from "./escape.ts";

const WIDTH = 360;
const [LEFT, TOP, BOTTOM] = [36, 30, 130];

/** A chart's series as bars, in a picture that needs no script. */
export function svgChart({ title, labels, series }: Chart): string {
  const top = series.reduce((most, { values }) => Math.max(most, ...values), 1);
  const step = (WIDTH - LEFT) / labels.length;
  const text = (x: number, y: number, anchor: string, words: string) =>
    `<text x="${x.toFixed(1)}" y="${y}" text-anchor="${anchor}">${escapeText(words, "page")}</text>`;
  const bars = series.flatMap(({ color, values }) =>
    values.flatMap((value, index) => {
      const height = Math.max(1, ((BOTTOM - TOP) * value) / top);
      const place = `x="${(LEFT + index * step + 2).toFixed(1)}" y="${(BOTTOM - height).toFixed(1)}"`;
      return value > 0
        ? `<rect ${place} width="${(step - 4).toFixed(1)}" height="${height.toFixed(1)}" fill="${color}"><title>${value}</title></rect>`
        : [];
    }),
  );
  return [
    `<svg viewBox="0 0 ${WIDTH} ${BOTTOM + 20}" role="img" aria-label="${escapeText(title, "page")}">`,
    text(WIDTH / 2, 14, "middle", title),
    text(LEFT - 4, TOP + 8, "end", String(top)),
    text(LEFT - 4, BOTTOM, "end", "0"),
    ...bars,
    ...labels.map((label, index) => text(LEFT + (index + 0.5) * step, BOTTOM + 15, "middle", label)),
    "</svg>",
  ].join("");
}
