import { version } from "../../agent/version.js";
import type { ChangeSource } from "../../mcp-servers/repo/index.js";
import { createServer } from "../../mcp-servers/tool.js";
import { unique } from "../../util/index.js";
import type { Session } from "../session.js";
import type { ToolGroup } from "./groups.js";
import { liveTools } from "./live-tools.js";
import { addReviewTool } from "./review-tool.js";

/** Each client gets a server of its own. All share the tools' caches and the model. */
export async function openService(source: ChangeSource, session: Session, groups: readonly ToolGroup[]) {
  const { toolsIn, close } = await liveTools(source, session);
  const tools = unique(groups).flatMap((group) => (group === "review" ? [] : toolsIn(group)));
  return {
    newServer() {
      const server = createServer("proofmark", version, tools);
      if (groups.includes("review")) addReviewTool(server, source, session);
      return server;
    },
    close,
  };
}
