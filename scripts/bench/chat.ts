// What each turn of a conversation makes the real 135M evaluate. Its answers are not judged.

import { Discussion } from "../../agent/chat/index.js";
import { tokensRead } from "../../agent/model/index.js";
import { openTools } from "../../agent/run.js";
import { openChange } from "../../mcp-servers/repo/index.js";
import { operatorDefaults } from "../../policies/index.js";
import { openSmallModel } from "../../testing/small-model.js";
import { closing, inScratchFolder } from "../../util/index.js";
import { createExample } from "../example.js";

const questions = ["What does this change do?", "Who calls format_price?", "Is that handled?", "Anything else?"];

export const run = () => inScratchFolder(measure);

async function measure(repo: string) {
  createExample(repo);
  await using change = closing(await openChange({ repo }));
  await using tools = closing((await openTools(change, { operator: operatorDefaults })).tools);
  await using model = closing(await openSmallModel({ contextSize: 8192 }));
  const conversation = new Discussion({ change, tools, model });
  const rows = [];
  for (const [index, question] of questions.entries()) {
    const { usage } = await conversation.ask(question);
    rows.push({
      measure: `turn ${index + 1}: tokens evaluated, tokens reused, requests`,
      value: `${tokensRead(usage)}, ${usage.cachedTokens}, ${usage.modelCalls}`,
    });
  }
  return rows;
}
