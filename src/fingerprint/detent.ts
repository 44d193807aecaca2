import { hash } from "node:crypto";

const MOST_VALUES = 3;

const ORIGIN_BLOCK = /^```detent-origin[^\n]*\n([^`]*)^```/gm;
const COMMENT_MARKER =
  /<!--\s{0,4}detent(?:-audit-fp[:= ] ?|-intake:|(?::routine|-retro) fingerprint=)([^\s>]{1,200}?)\s{0,4}-->/g;

/** The fingerprints that Detent's own markers give an issue. They are opaque. */
export function detentMarkersIn(body: string): string[] {
  const blocks = [...body.matchAll(ORIGIN_BLOCK)].map(([, yaml = ""]) => /^fingerprint: *(.*)/m.exec(yaml)?.[1]);
  const comments = [...body.matchAll(COMMENT_MARKER)].map(([, value]) => value);
  return [...blocks, ...comments].flatMap((value) => value?.trim().replace(/^(["'])(.*)\1$/, "$2") || []);
}

function detentHash(text: string): string {
  return hash("sha256", text.toLowerCase().replace(/\s+/g, " ").trim());
}

/** The values that Detent would have put in its marker for this failure, the likeliest first. */
export function detentValuesOf(text: string): string[] {
  const stated = /cause_fingerprint=([\da-f]{8,64})\b|^([\da-f]{16,64})$/.exec(text);
  const test = /--- FAIL: ([^\s/]+)/.exec(text)?.[1];
  const suite = /^FAIL[ \t]+(\S+)/m.exec(text)?.[1];
  const diagnostic = /^(?:\.\/)?(\S+\.go):\d+:\d+: (.+)/m.exec(text);
  const derived = [
    test && suite && `go-test:${suite}:${test}`,
    diagnostic && `go-diagnostic:${diagnostic[1]}:${diagnostic[2]}`,
    text,
  ].flatMap((input) => (input ? detentHash(input) : []));
  return [stated?.[1] ?? stated?.[2] ?? [], derived].flat().slice(0, MOST_VALUES);
}
