import * as z from "zod";

const rate = z.number().nonnegative();

/** What each model's tokens cost. */
export const rates = z.strictObject({
  unit: z.string().min(1).describe("What the rates are in, such as USD or credits"),
  per: z.number().positive().default(1_000_000).describe("How many tokens a rate buys"),
  models: z
    .record(z.string(), z.strictObject({ input: rate, cached: rate, output: rate }))
    .describe("Each model's rates for uncached input, cached input and output"),
});
