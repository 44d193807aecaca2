import * as z from "zod";

/** What each model's tokens cost. */
export const rates = z.strictObject({});

export type Rates = z.infer<typeof rates>;
