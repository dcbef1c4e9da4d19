import { once } from "node:events";
import { type Command, Option } from "commander";
import { type ToolGroup, toolGroups } from "../../app/mcp/groups.js";

import { closing, InputError, keyForm, keyPattern } from "../../util/index.js";
import {
  addModelOptions,
  among,
  type ChangeFlags,
  type ModelFlags,
  portNumber,
  type RunFlags,
  repoOption,
  several,
  uncommittedOption,
} from "../options.js";

interface McpFlags extends ChangeFlags, ModelFlags, RunFlags {
  port?: number;
  host?: string;
}

export function register(program: Command): void {
  const command = program
    .command("mcp")
    .description("serve the repository's tools and review_change to an editor or agent")
    .argument("[groups...]", `any of ${toolGroups.join(", ")} (default: all)`, several(among(toolGroups)))
    .addOption(repoOption())
    .option("--base <rev>", "serve the commits since the merge base with this revision")
    .option("--head <rev>", "serve the commits up to this revision")
    .addOption(new Option("--staged", "serve staged work").conflicts(["base", "head"]))
    .addOption(uncommittedOption())
    .option("--run", "let reviews and tools run the changed code in a sandbox")
    .option("--no-run", "run none of it (the default)")
    .option("--port <port>", "serve HTTP in place of stdio; the key is read from PROOFMARK_MCP_KEY", portNumber)
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)");
  addModelOptions(command).action(async (groups, flags) => {
    if (groups.includes("run") && !flags.run) throw new InputError("the group run needs --run");
    await serve(groups.length ? groups : toolGroups, flags);
    // A build that a cancelled call started must not keep the process.
    setTimeout(() => process.exit(), 1000).unref();
  });
}

async function serve(groups: readonly ToolGroup[], flags: McpFlags): Promise<void> {
  const { port, host = "127.0.0.1" } = flags;
  const key = process.env.PROOFMARK_MCP_KEY?.trim() ?? "";
  if (port === undefined && flags.host) throw new InputError("--host needs --port");
  if (port !== undefined && !keyPattern.test(key)) {
    throw new InputError(`set PROOFMARK_MCP_KEY to ${keyForm}; clients must send it`);
  }
  const [{ changeSource, interruption, sessionFor }, { openService }] = await Promise.all([
    import("../environment.js"),
    import("../../app/mcp/index.js"),
  ]);
  await using session = await sessionFor(groups.includes("review") ? flags : { model: false, run: flags.run });
  await using service = closing(await openService(await changeSource(flags), session, groups));
  if (port === undefined) {
    const { serveStdio } = await import("../../app/mcp/stdio.js");
    await serveStdio(service.newServer(), process.stdin, process.stdout);
  } else {
    const { serveHttp } = await import("../../app/mcp/http.js");
    const server = await serveHttp(service.newServer, { host, port, key });
    const stopped = once(interruption(), "abort");
    process.stderr.write(`Serving MCP at ${server.url}\n`);
    await stopped;
    await server.close();
  }
}
