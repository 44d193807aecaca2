/** The rows that diagnosis reports read, beyond those of evidence/rows.ts. */
export type ReportDatasets = Record<never, never>;
