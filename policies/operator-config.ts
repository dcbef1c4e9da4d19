import { z } from "zod";
import { countSetting as count, oneOf, textSetting } from "./config.js";
import { flagDefaults, thoughtTemperature } from "./defaults.js";

const text = z.string().min(1);

/** `config.json` in `PROOFMARK_HOME`: what only the person who runs Proofmark may decide. */
export const operatorConfigSchema = z.strictObject({
  $schema: z.string().optional(),
  model: z
    .strictObject({
      name: textSetting.optional().describe("As `--model`."),
      url: z
        .url({ protocol: /^https?$/ })
        .optional()
        .describe("As `--model-url`."),
      timeoutSeconds: z
        .number()
        .positive()
        .default(flagDefaults.timeoutSeconds)
        .describe("The longest one model request may take."),
      contextSize: count
        .optional()
        .describe("Tokens of context. A smaller size that the model or server reports wins."),
      idleSeconds: count.default(flagDefaults.idleSeconds).describe("How long an unused model stays loaded."),
      thinking: oneOf(["auto", "none", "verdicts", "all"])
        .default("auto")
        .describe(
          "Which steps the model thinks before. `auto`: verdicts, if it is fast or needs that to pass its check.",
        ),
      thinkingTokens: count.default(512).describe("The most that the model may think before one reply."),
      temperature: z
        .number()
        .min(0)
        .max(2)
        .optional()
        .describe(
          `For replies other than verdicts, with a fixed seed. By default 0. Thoughts always get ${thoughtTemperature}.`,
        ),
    })
    .prefault({}),
  cache: z
    .strictObject({
      redisUrl: text.optional().describe("Shares hot responses between machines."),
      databaseUrl: text.optional().describe("A PostgreSQL URL for durable responses and finished units."),
      hotSeconds: count.default(3600).describe("The lifetime of a hot response."),
      maxMegabytes: count.default(1024).describe("The size above which the oldest entries go."),
      maxDays: count.default(30).describe("The age at which an entry goes."),
    })
    .prefault({}),
  analyzers: z
    .strictObject({
      commands: z
        .array(z.strictObject({ name: text, command: z.array(text).min(1), paths: z.array(text).default(["**"]) }))
        .default([])
        .describe("More analyzers, run in the sandbox. Each prints a report in a format that `--report` reads."),
      ruleTexts: z.array(text).default([]).describe("Files with licensed rule texts."),
    })
    .prefault({}),
  sandbox: z
    .strictObject({
      mounts: z.array(text).default([]).describe("Toolchains and packages that builds and runs may read."),
      env: z.record(z.string(), z.string()).default({}).describe("Variables set for builds and runs."),
      memoryMegabytes: count.default(4096).describe("The memory limit of a sandboxed process."),
      diskMegabytes: count.default(4096).describe("How much a sandboxed command may write."),
      processes: count.default(512).describe("How many processes a sandboxed command may have."),
    })
    .prefault({}),
  runs: z
    .strictObject({
      callSeconds: z.number().positive().default(1).describe("The longest one call of a changed function may take."),
      seconds: count.default(60).describe("The time for running code in one review, the project's tests included."),
    })
    .prefault({}),
  mcpServers: z
    .record(
      z.string().regex(/^[a-z][\w-]*$/i),
      z.union([
        z.strictObject({
          command: text,
          args: z.array(z.string()).default([]),
          env: z.record(z.string(), z.string()).default({}),
        }),
        z.strictObject({ url: z.url(), headers: z.record(z.string(), z.string()).default({}) }),
      ]),
    )
    .default({})
    .describe("More MCP servers whose tools the planner may call."),
});
export type OperatorConfig = z.output<typeof operatorConfigSchema>;

export const operatorDefaults: OperatorConfig = operatorConfigSchema.parse({});
