import * as z from "zod";

/** A host's log files, for the reports that read them. */
export const hostLogs = z.strictObject({});

export type HostLogs = z.infer<typeof hostLogs>;
