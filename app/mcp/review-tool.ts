import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { findingSchema } from "../../agent/report/finding-schema.js";
import { formatReview, phaseTexts, readingText } from "../../agent/report/index.js";
import { type ReviewEvent, reviewStatuses, verdicts } from "../../agent/review/index.js";
import { reviewChange } from "../../agent/run.js";
import { type ChangeSource, openChange } from "../../mcp-servers/repo/index.js";
import { annotations } from "../../mcp-servers/tool.js";
import { closing, pickBy } from "../../util/index.js";
import { openMemory } from "../memory/index.js";
import type { Session } from "../session.js";

const text = z.string();
const inputSchema = z.strictObject({
  base: text.optional().describe("Review from the merge base with this revision."),
  head: text.optional().describe("Review up to this revision."),
  commit: text.optional().describe("Review this one commit."),
  staged: z.boolean().optional().describe("Review staged work."),
  uncommitted: z.boolean().optional().describe("Review the working tree alone, or with base, on top of the commits."),
  paths: z.array(text).optional().describe("Review only these files or folders."),
  diff: text.optional().describe("The text of a diff to review."),
  model: z.boolean().optional().describe("False runs only what needs no model, in about a second."),
});
const findings = z.array(findingSchema);
const outputSchema = z.looseObject({
  status: z.enum(reviewStatuses),
  verdict: z.enum(verdicts),
  summary: text,
  findings,
  unconfirmed: findings.describe("Claims that were not checked, or came from a model that failed its check."),
  failures: z.array(text),
  coverage: z.object({ files: z.array(z.looseObject({ path: text, status: text, reason: text.optional() })) }),
});

/** Clients give up on a silent call, and one model request can take minutes. */
const heartbeatMs = 5000;

function statusAfter(event: ReviewEvent): string | undefined {
  if (event.type === "phase") return phaseTexts[event.phase];
  if (event.type === "finding" && event.confirmed) return `Found: ${event.finding.title}`;
  return event.type === "progress" && event.paths.length ? readingText(event) : undefined;
}

export function addReviewTool(server: McpServer, served: ChangeSource, session: Session): void {
  const description =
    "Reviews a change and returns findings with evidence. With no revision: the branch and its uncommitted work.";
  server.registerTool(
    "review_change",
    { description, inputSchema, outputSchema, annotations },
    async ({ model = true, paths, ...asked }, { signal, sendNotification, _meta }) => {
      const progressToken = _meta?.progressToken;
      let [progress, message] = [0, "Opening the change"];
      const report = (status = message) => {
        message = status;
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++progress, message };
        // A client that has gone needs no progress.
        sendNotification({ method: "notifications/progress", params }).catch(() => {});
      };
      const onEvent = (event: ReviewEvent) => {
        const status = statusAfter(event);
        if (status) report(status);
      };

      // Agents often fill every field, with "" or false for those they do not mean.
      const named = pickBy(asked, Boolean);
      const source = Object.keys(named).length ? { repo: served.repo, ...named } : served;
      const dismissals = await (await openMemory(session.home, served.repo ?? ".")).dismissals();
      await using change = closing(await openChange({ ...source, paths }));
      const heartbeat = setInterval(report, heartbeatMs);
      try {
        const options = { ...session, model: model ? session.model : undefined, dismissals, signal, onEvent };
        const review = await reviewChange(change, options);
        return {
          content: [{ type: "text", text: formatReview(review, "text") }],
          structuredContent: { ...review },
          isError: review.status === "incomplete",
        };
      } finally {
        clearInterval(heartbeat);
      }
    },
  );
}
