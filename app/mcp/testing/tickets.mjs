// A team's own MCP server.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "tickets", version: "1" });
server.registerTool("read", { description: "The text of a ticket.", inputSchema: { id: z.string() } }, ({ id }) => ({
  content: [{ type: "text", text: `Ticket ${id}: shipping must be free above the limit.` }],
}));
await server.connect(new StdioServerTransport());
