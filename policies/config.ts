import { z } from "zod";
import { flagDefaults } from "./defaults.js";
import { filterSettings, severities } from "./finding.js";

/** An enumerated value that people may type in any letter case. */
export const oneOf = <const T extends readonly [string, ...string[]]>(values: T) =>
  z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(values));

export const oneOrMore = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item));

export const misra = "misra-c2012";
export const standards = [misra] as const;

export const toolchains = ["gradle", "maven", "tsc", "python", "go", "cargo", "cmake", "make", "dotnet"] as const;

const globs = z.array(z.string().min(1));
export const countSetting = z.int().positive();
export const textSetting = z.string().trim().min(1);

/** `.proofmark/config.json`. Nothing here can name an endpoint or a credential. */
export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  failOn: oneOf(severities).default(flagDefaults.failOn).describe("The lowest severity that fails a review."),
  filter: oneOf(filterSettings)
    .default(flagDefaults.filter)
    .describe("How sure the model must be before a claim is shown."),
  ignore: globs
    .default([])
    .describe("Globs of files that are not reviewed. A moved file is ignored only if both of its names are."),
  rules: z
    .record(z.string(), oneOf(["off", ...severities]))
    .default({})
    .describe("A rule id or glob, mapped to `off` or to a severity."),
  guidelines: z
    .array(z.strictObject({ paths: globs, text: z.string().min(1) }))
    .default([])
    .describe("Guidance for the model that applies to some paths only."),
  standards: z.array(oneOf(standards)).default([]).describe("Coding standards to check."),
  build: z
    .strictObject({
      enabled: z.boolean().default(false).describe("Build in the CLI without `--build`. The bot always builds."),
      toolchain: oneOf(toolchains).optional().describe("Detected when absent."),
      flags: z.array(z.string()).default([]).describe("Added to the toolchain's own command."),
      commands: z.array(z.string().min(1)).default([]).describe("Shell commands that replace the toolchain's own."),
      timeoutSeconds: countSetting.default(600).describe("The longest one build may take."),
    })
    .prefault({}),
  limits: z
    .strictObject({
      steps: countSetting.default(3).describe("Rounds of tool calls for one unit."),
      unitTokens: countSetting.default(10_000).describe("The most code the model reads as one unit."),
      tokens: countSetting.default(1_000_000).describe("Tokens evaluated and written in one review."),
      seconds: countSetting.default(7200).describe("From a review's first model request to its last."),
    })
    .prefault({}),
});
export type Config = z.output<typeof configSchema>;
