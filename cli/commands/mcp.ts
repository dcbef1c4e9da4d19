import type { Command } from "commander";
import { type ToolGroup, toolGroups } from "../../app/mcp/groups.js";
import { closing, InputError, keyForm, keyPattern } from "../../util/index.js";
import {
  addChangeOptions,
  addModelOptions,
  among,
  type ChangeFlags,
  type ModelFlags,
  portNumber,
  type RunFlags,
  several,
} from "../options.js";

const defaultHost = "127.0.0.1";

interface McpFlags extends ChangeFlags, ModelFlags, RunFlags {
  port?: number;
  host?: string;
}

export function register(program: Command): void {
  const command = program
    .command("mcp")
    .description("serve the repository's tools and review_change to an editor or agent")
    .argument("[groups...]", `any of ${toolGroups.join(", ")} (default: all)`, several(among(toolGroups)));
  addChangeOptions(command, "serve")
    .option("--run", "let reviews and tools run the changed code in a sandbox")
    .option("--no-run", "run none of it (the default)")
    .option("--port <port>", "serve HTTP in place of stdio; the key is read from PROOFMARK_MCP_KEY", portNumber)
    .option("--host <address>", `the address to listen on (default: ${defaultHost})`);
  addModelOptions(command).action(async (groups, flags) => {
    if (groups.includes("run") && !flags.run) throw new InputError("the group run needs --run");
    await serve(groups.length ? groups : toolGroups, flags);
    // A build that a cancelled call started must not keep the process.
    setTimeout(() => process.exit(), 1000).unref();
  });
}

async function serve(groups: readonly ToolGroup[], flags: McpFlags): Promise<void> {
  const { port, host = defaultHost } = flags;
  const key = process.env.PROOFMARK_MCP_KEY?.trim() ?? "";
  if (port === undefined && flags.host) throw new InputError("--host needs --port");
  if (port !== undefined && !keyPattern.test(key)) {
    throw new InputError(`set PROOFMARK_MCP_KEY to ${keyForm}; clients must send it`);
  }
  const [{ changeSource, untilInterrupted, sessionFor }, { openService }] = await Promise.all([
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
    const stopped = untilInterrupted();
    process.stderr.write(`Serving MCP at ${server.url}\n`);
    await stopped;
    await server.close();
  }
}
