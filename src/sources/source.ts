import type { Read } from "../evidence/read.ts";
import type { Attempt, Hold, Item, Landing, Readback, Receipt, Signal, Stage, Stay } from "../evidence/rows.ts";
import type { Span } from "../evidence/span.ts";
import type { ClaimName } from "../evidence/status.ts";
import type { GitHub } from "../github/client.ts";
import type { Need, ReportDatasets } from "../reports/datasets.ts";
import type { Keep } from "../store/kept.ts";

export type Datasets = ReportDatasets & {
  /** Those that started in the span or held a slot during it. */
  attempts: Attempt;
  landings: Landing;
  receipts: Receipt;
  stays: Stay;
  /** Those outstanding at any moment of the span. */
  holds: Hold;
  signals: Signal;
};

export type DatasetName = keyof Datasets;

export type Query = {
  span: Span;
  /** A reader may return other projects too. */
  projects?: readonly string[];
  /** For landings and receipts: only these items' rows, but from the start of history to the span's end. */
  items?: readonly Item[];
  /** Whether attempts need their `failures`, which can be costly to read. */
  texts?: boolean;
  /** A reader may add `attemptTokens` up, keeping these. */
  sums?: readonly Need[] | undefined;
};

/** One host's history. A dataset that it lacks is something this source cannot tell. */
export type Reader = {
  host: string;
  read: { [D in DatasetName]?: (query: Query) => Promise<Read<Datasets[D]>> };
  /** What runs now. Settles within five seconds, whatever the targets do. */
  readbacks?: () => Promise<Readback[]>;
};

export type Source = {
  name: string;
  /** The claims that this kind of source can ever show; the others are `not_checked`. */
  claims: readonly ClaimName[];
  /** With `["job"]`, each attempt's build is its head, and every formerly failing job must pass on the fix. */
  stages: readonly Stage[];
  readers: Reader[];
};

/** What opening a source may draw on. A source lives for one command, or one scheduled round. */
export type Surroundings = {
  now: number;
  /** A replay of the past: rows after `now` are ignored, and nothing is read back live. */
  replay: boolean;
  /** The `owner/name` that the command is about, if any. */
  repo: string | null;
  github: () => Promise<GitHub | null>;
  keep: () => Promise<Keep>;
  progress: (doing: string) => void;
};

/** The flags that choose within a source. */
export type Selection = { branch?: string; job?: string[] };
