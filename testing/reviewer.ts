import { checkAnswer } from "../agent/model/testing/check-answer.js";
import type { ModelInfo, ModelRequest, ReplySchema } from "../agent/model/types.js";
import type { Category, Severity } from "../policies/index.js";
import { scriptedModel } from "./scripted-model.js";

export interface ScriptedClaim {
  path: string;
  /** The claim is made on the added line that holds this text, or else on `fromLine` if that line was added. */
  on?: string;
  fromLine?: number;
  toLine?: number;
  title: string;
  why?: string;
  fix?: string;
  category?: Category;
  severity?: Severity;
}

/** The least that a schema allows: first choices and empty lists. */
export function emptyReply(schema: ReplySchema): any {
  if ("enum" in schema) return schema.enum[0];
  if ("anyOf" in schema) return emptyReply(schema.anyOf[0]!);
  if (schema.type === "array") return Array.from({ length: schema.minItems ?? 0 }, () => emptyReply(schema.items));
  if (schema.type !== "object") return { string: "", integer: 1, boolean: false }[schema.type];
  return Object.fromEntries(Object.entries(schema.properties).map(([key, value]) => [key, emptyReply(value)]));
}

export const stated = (at: { file: string; from: number; to?: number }, more: object = {}) => ({
  at: { to: at.from, ...at },
  title: "A fault",
  why: "It gives the wrong result.",
  fix: "Correct it.",
  category: "defect",
  severity: "high",
  sure: "yes",
  evidence: [],
  ...more,
});

/** A sound model's reply to any of the planner's questions: it passes the check, makes `claims` and stands by them. */
export function reviewerReply(
  { messages, schema }: Pick<ModelRequest, "messages" | "schema">,
  claims: ScriptedClaim[] = [],
) {
  if (!schema) return "A scripted answer.";
  const reply = emptyReply(schema);
  const passing = checkAnswer(messages);
  if (passing) return passing;
  if (!("summary" in reply)) return reply;
  reply.summary = "It changes some code.";
  if (!("findings" in reply)) return reply;

  const sections = messages.at(-1)!.content.split(/^## /m);
  reply.findings = claims.flatMap(({ path, on, fromLine, toLine, ...text }) => {
    const section = sections.find((one) => one.startsWith(`${path}\n`) || one.startsWith(`${path} (`)) ?? "";
    const added = [...section.matchAll(/^(\d+)\+(.*)$/gm)];
    const from = Number(added.find(([, line, code]) => (on ? code!.includes(on) : Number(line) === fromLine))?.[1]);
    return from ? [stated({ file: path, from, to: toLine ?? from }, text)] : [];
  });
  return reply;
}

export const scriptedReviewer = (claims: ScriptedClaim[] = [], info: Partial<ModelInfo> = {}) =>
  scriptedModel((request) => reviewerReply(request, claims), info);
