import type { Command } from "commander";
import { addModelOptions, formatOption, type ModelFlags } from "../options.js";
import { printJson } from "../output.js";

export function register(program: Command): void {
  addModelOptions(program.command("doctor"))
    .description("check this machine and the model, and say what to change")
    .addOption(formatOption())
    .action(async (flags: ModelFlags & { format: string }) => {
      const { diagnose, diagnosisText } = await import("../../app/doctor/index.js");
      const { home, modelChoice } = await import("../environment.js");
      const checks = [];
      for await (const check of diagnose(home(), modelChoice(flags), flags.trustModel)) {
        checks.push(check);
        if (flags.format === "text") process.stdout.write(diagnosisText(check));
      }
      if (flags.format === "json") printJson({ checks });
      process.exitCode = checks.some(({ status }) => status === "failed") ? 1 : 0;
    });
}
