import { hash } from "node:crypto";
import { familiesOf } from "./family.ts";
import { fingerprintOfShape } from "./fingerprint.ts";
import { mask } from "./mask.ts";
import { redact } from "./redact.ts";

type Member = { fingerprint: string; count: number; first_line: number; example: string };

export type Grouping = {
  /** One for each message. A blank one has no fingerprint and no family. */
  messages: { fingerprint: string | null; family: string | null }[];
  /** The largest first, and within each its most frequent fingerprint first. */
  families: { family: string; count: number; fingerprints: Member[] }[];
};

type Kind = Member & { result: Grouping["messages"][number] };

const BLANK = { fingerprint: null, family: null };

export function groupMessages(texts: readonly string[]): Grouping {
  const byShape = new Map<string, Kind>();
  const messages = texts.map((text, index) => {
    const example = redact(text).trim();
    if (!example) return BLANK;
    const shape = mask(example);
    let kind = byShape.get(shape);
    if (!kind) {
      const fingerprint = fingerprintOfShape(shape);
      kind = { fingerprint, count: 0, first_line: index + 1, example, result: { fingerprint, family: null } };
      byShape.set(shape, kind);
    }
    kind.count++;
    return kind.result;
  });

  // Shapes that differ in punctuation share a fingerprint, so the least of them stands for it in a family.
  const members = new Map<string, Member & { shape: string }>();
  for (const [shape, { result: _result, ...member }] of byShape) {
    const known = members.get(member.fingerprint);
    if (!known) members.set(member.fingerprint, { ...member, shape });
    else Object.assign(known, { count: known.count + member.count, shape: [shape, known.shape].sort()[0] });
  }
  const templates = familiesOf([...members.values()].map(({ shape }) => shape));
  const families = new Map<string, Grouping["families"][number]>();
  const familyOf = new Map<string, string>();
  for (const { shape, ...member } of [...members.values()].sort((a, b) => b.count - a.count)) {
    const family = `fam-${hash("sha256", templates.get(shape) ?? shape).slice(-12)}`;
    const entry = families.get(family) ?? { family, count: 0, fingerprints: [] };
    entry.count += member.count;
    entry.fingerprints.push(member);
    families.set(family, entry);
    familyOf.set(member.fingerprint, family);
  }
  for (const { fingerprint, result } of byShape.values()) result.family = familyOf.get(fingerprint) ?? null;
  return { messages, families: [...families.values()].sort((a, b) => b.count - a.count) };
}
