import type { Room } from "./helpers.ts";
import { renderTemplate } from "./template.ts";

export type Part = { template: string; value: object };

/** GitHub refuses more than 65,536 characters. Counting bytes is safe however it counts. */
const LONGEST_COMMENT = 65_000;

const ROWS = [1000, 400, 150, 60, 25, 10, 3, 0];
const ROOMS: Room[] = [
  ...ROWS.map((some) => ({ some, most: Number.POSITIVE_INFINITY })),
  ...ROWS.map((most) => ({ some: 0, most })),
];

export function markerOf(marker: string): string {
  return `<!-- recovery:${marker} -->`;
}

/** One comment, starting with its marker, and fitted to GitHub's limit by cutting rows. */
export function renderComment(marker: string, parts: readonly Part[], footer?: string): string {
  const ending = footer ? [{ template: "footer", value: { footer } }] : [];
  const tried = (shown: readonly Part[], room: Room) => {
    const texts = [...shown, ...ending].map(({ template, value }) => renderTemplate(template, value, "comment", room));
    return `${markerOf(marker)}\n${texts.join("\n\n---\n\n")}`;
  };
  for (const room of ROOMS) {
    const body = tried(parts, room);
    if (Buffer.byteLength(body) <= LONGEST_COMMENT) return body;
  }
  const least = { some: 0, most: 0 };
  const answers = parts.map(({ template, value }) => ({
    template: "too-long",
    value: { lines: renderTemplate(template, value, "terminal", least).replaceAll("**", "").split("\n", 2) },
  }));
  return tried(answers, least);
}
