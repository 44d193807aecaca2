import { StringDecoder } from "node:string_decoder";

/** How much of a log's end is kept whole, in characters. */
const TAIL = 1_500_000;
const BLOCK = 65_536;
const PASSAGE = { before: 600, after: 2400, perBlock: 2, kept: 60 };

/** Most telling first. Each has its own room, so that a flood of logged errors cannot push out a failed test. */
const ALARMS = [
  /FAIL|[Ff]ailures?:|Failed tests|not ok |panic(?:ked at|:)|##\[error|exited with [1-9]|[✕✗●]/g,
  /rror(?::|\[| [A-Z]+\d)|ERROR|Exception|Traceback|fatal|FATAL|Segmentation|undefined reference|Killed/g,
];

function passagesIn(block: string, alarm: RegExp): string[] {
  const passages: string[] = [];
  alarm.lastIndex = 0;
  while (passages.length < PASSAGE.perBlock && alarm.test(block)) {
    const from = Math.max(0, alarm.lastIndex - PASSAGE.before);
    const start = block.indexOf("\n", from) + 1;
    const end = alarm.lastIndex + PASSAGE.after;
    passages.push(block.slice(from > 0 && start < alarm.lastIndex ? start : from, end));
    alarm.lastIndex = end;
  }
  return passages;
}

/** Reduces a log of any length to its end and, from before that, the first and last passages that sound an alarm. */
export async function sift(chunks: AsyncIterable<Uint8Array | string> | Iterable<string>): Promise<string> {
  const decoder = new StringDecoder();
  const kept = ALARMS.map((alarm) => ({ alarm, passages: [] as { order: number; text: string }[] }));
  const tail: string[] = [];
  let open = "";
  let order = 0;
  for await (const chunk of chunks) {
    open += typeof chunk === "string" ? chunk : decoder.write(chunk);
    while (open.length >= BLOCK) {
      // Blocks end with a line, and at the same places however the log arrives.
      const end = open.lastIndexOf("\n", BLOCK - 1) + 1 || BLOCK;
      tail.push(open.slice(0, end));
      open = open.slice(end);
      if (tail.length * BLOCK <= TAIL) continue;
      const block = tail.shift() ?? "";
      for (const { alarm, passages } of kept) {
        for (const text of passagesIn(block, alarm)) passages.push({ order: order++, text });
        if (passages.length > PASSAGE.kept) passages.splice(PASSAGE.kept / 2, passages.length - PASSAGE.kept);
      }
    }
  }
  const early = kept.flatMap(({ passages }) => passages).sort((a, b) => a.order - b.order);
  return [...early.map(({ text }) => `${text}\n`), ...tail, open, decoder.end()].join("");
}
