import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { type AnalyzerOptions, analyzerTools } from "../../mcp-servers/analyzers/index.js";
import { type Change, maskSecrets, repoTools } from "../../mcp-servers/repo/index.js";
import { createSymbols, symbolTools } from "../../mcp-servers/symbols/index.js";
import { capText, createServer } from "../../mcp-servers/tool.js";
import type { Policy } from "../../policies/index.js";
import { InputError, messageOf, type Store } from "../../util/index.js";
import { toDelay } from "../model/waiting.js";
import { version } from "../version.js";
import { connectionOver, textOf, toolsOf, transportTo } from "./client.js";
import { offerOf, operatorOfferOf } from "./offer.js";
import type { OfferedTool, Tools } from "./types.js";

/** A build can take many minutes, and has its own limit. */
const ownToolTimeout = toDelay(Infinity);
const extraToolTimeout = 60_000;

export interface ToolOptions extends AnalyzerOptions {
  /** Run the changed code in the sandbox. */
  run?: boolean;
  /** Where runs are kept. */
  store?: Store;
  /** Leaves the operator's servers unstarted, for work in which no model chooses calls. */
  ownOnly?: boolean;
}

/** The tools of our own servers for one change, by server name. */
export async function serverTools(change: Change, policy: Policy, options: ToolOptions) {
  const { build = policy.config.build.enabled } = options;
  const context = { ...options, build, change, policy, symbols: createSymbols(change) };
  return {
    repo: repoTools(change),
    symbols: symbolTools(change, context.symbols),
    analyzers: analyzerTools(context),
    ...(options.run && { run: (await import("../../mcp-servers/run/index.js")).runTools(context) }),
  };
}

export async function connectTools(change: Change, policy: Policy, options: ToolOptions): Promise<Tools> {
  const connections: ReturnType<typeof connectionOver>[] = [];
  const routes = new Map<string, { client: Client; name: string; foreign?: boolean }>();
  const offered: OfferedTool[] = [];
  const close = async () => void (await Promise.all(connections.map((each) => each.close())));
  const connect = async (transport: Transport) => {
    const connection = connectionOver(transport);
    connections.push(connection);
    await connection.client.connect(transport);
    return connection.client;
  };

  for (const [server, tools] of Object.entries(await serverTools(change, policy, options))) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await createServer(server, version, tools).connect(far);
    const client = await connect(near);
    for (const { name } of tools) routes.set(name, { client, name });
    offered.push(...tools.flatMap((tool) => offerOf(tool) ?? []));
  }

  for (const [server, address] of Object.entries(options.ownOnly ? {} : options.operator.mcpServers)) {
    try {
      const client = await connect(await transportTo(address));
      for (const tool of await toolsOf(client)) {
        const name = `${server}.${tool.name}`;
        routes.set(name, { client, name: tool.name, foreign: true });
        offered.push(operatorOfferOf({ ...tool, name }));
      }
    } catch (error) {
      await close();
      throw new InputError(`the MCP server "${server}" did not start: ${messageOf(error)}`);
    }
  }

  return {
    offered,
    canRun: options.run === true,
    async call<Data>(name: string, args: Record<string, unknown> = {}, signal?: AbortSignal) {
      const route = routes.get(name);
      if (!route) return { text: `There is no tool named ${name}.`, isError: true };
      try {
        // The client never takes its listener off a signal, so each call gets one of its own.
        const limits = {
          signal: signal && AbortSignal.any([signal]),
          timeout: route.foreign ? extraToolTimeout : ownToolTimeout,
        };
        const call = { name: route.name, arguments: args };
        const result = (await route.client.callTool(call, undefined, limits)) as CallToolResult;
        const isError = result.isError === true;
        // Our servers read masked snapshots. An operator's may return anything, and a cut secret is no longer recognised.
        if (route.foreign) return { text: capText(maskSecrets(textOf(result))), isError };
        return { text: textOf(result), data: result.structuredContent as Data, isError };
      } catch (error) {
        signal?.throwIfAborted();
        return { text: maskSecrets(messageOf(error)), isError: true };
      }
    },
    close,
  };
}
