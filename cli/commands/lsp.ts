import type { Command } from "commander";
import { addModelOptions, addRunOptions, baseOption, type ModelFlags, type RunFlags } from "../options.js";

export function register(program: Command): void {
  const command = program
    .command("lsp")
    .description("show findings in an editor on each save, with fixes and dismissals as code actions")
    .option("--stdio", "speak over standard input and output, which is the only way")
    .addOption(baseOption("review"))
    .option("--clientProcessId <id>", "end when this process does");
  addRunOptions(addModelOptions(command)).action(serve);
}

async function serve(flags: ModelFlags & RunFlags & { base?: string }): Promise<void> {
  const [{ home, sessionFor }, { serveEditor }] = await Promise.all([
    import("../environment.js"),
    import("../../app/lsp/server.js"),
  ]);
  serveEditor(process.stdin, process.stdout, {
    home: home(),
    base: flags.base,
    openSession: (withModel, onDownload) => sessionFor(withModel ? flags : { model: false }, onDownload),
  });
}
