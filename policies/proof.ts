import { z } from "zod";

// Apart from `finding.ts`, which the command loads before it needs zod.
export const proofSchema = z.object({
  script: z.string(),
  before: z.string().optional(),
  after: z.string(),
  runs: z.array(z.string()).optional(),
});
export type Proof = z.infer<typeof proofSchema>;
