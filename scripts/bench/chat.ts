// What each turn of a conversation makes the real 135M evaluate. Its answers are not judged.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Discussion } from "../../agent/chat/index.js";
import { connectTools } from "../../agent/tools/index.js";
import { openChange } from "../../mcp-servers/repo/index.js";
import { loadPolicy, operatorDefaults } from "../../policies/index.js";
import { openSmallModel } from "../../testing/small-model.js";
import { createExample } from "../example.js";

const questions = ["What does this change do?", "Who calls format_price?", "Is that handled?", "Anything else?"];

export async function run() {
  const repo = mkdtempSync(join(tmpdir(), "proofmark-bench-"));
  createExample(repo);
  const change = await openChange({ repo });
  const policy = await loadPolicy(change.policyFiles);
  const tools = await connectTools(change, policy, { operator: operatorDefaults });
  const model = await openSmallModel({ contextSize: 8192 });
  try {
    const conversation = new Discussion({ change, tools, model });
    const rows = [];
    for (const [index, question] of questions.entries()) {
      const { promptTokens, cachedTokens, modelCalls } = (await conversation.ask(question)).usage;
      rows.push({
        measure: `turn ${index + 1}: tokens evaluated, tokens reused, requests`,
        value: `${promptTokens - cachedTokens}, ${cachedTokens}, ${modelCalls}`,
      });
    }
    return rows;
  } finally {
    await Promise.all([model.close(), tools.close(), change.close()]);
    rmSync(repo, { recursive: true });
  }
}
