import {
  bullets,
  codeBlock,
  codeSpan,
  fixLabel,
  fixMarkdown,
  inert,
  inertMarkdown,
  kindMarkdown,
  paragraphs,
  placeOf,
  reasonsMarkdown,
  shortQuote,
} from "../../agent/report/index.js";
import { isMasked } from "../../mcp-servers/repo/index.js";
import { type Finding, fingerprintPattern, type Span } from "../../policies/index.js";
import { clip, shortCommit } from "../../util/index.js";
import type { Facts, Reviewed } from "../facts.js";
import { whyNoPush } from "../facts.js";
import type { Anchor } from "../forges/index.js";
import { coversExactly } from "./anchor.js";
import { forPublic, withoutAddresses } from "./private.js";

const limits = { quotes: 4, text: 2000, fix: 8000 };

export const shortText = (text: string, length = limits.text): string => inertMarkdown(clip(text, length));

/** A finding's title, and a person's reason, as a list shows them. */
export const shortTitle = ({ title }: { title: string }): string => shortText(title, 120);
export const shortReason = (reason: string): string => shortText(reason, 200);

/** For a message about the service's own workings. */
export const publicText = (text: string, length?: number): string => shortText(withoutAddresses(text), length);

export const commitName = (commit: string): string => codeSpan(shortCommit(commit));

export function linkedPlace(span: Span & { commit?: string }, { syntax }: Facts, { review }: Reviewed): string {
  const commit = span.commit ?? review.provenance[span.side ?? "head"];
  return `[${shortText(placeOf(span))}](${syntax.linkTo(commit, span)})`;
}

export interface Group {
  lead: Finding;
  /** Other findings of its rule, which share its comment. */
  repeats: Finding[];
  anchor: Anchor;
}

export function commentText({ lead, repeats, anchor }: Group, facts: Facts, reviewed: Reviewed): string {
  const { title, ruleId, fingerprint } = lead;
  const { head, model, modelId, version } = forPublic(reviewed.review).provenance;
  const linked = (span: Span) => linkedPlace(span, facts, reviewed);
  // The forge shows the anchored lines already.
  const quotes = lead.evidence.slice(coversExactly(anchor, lead) ? 1 : 0).slice(0, limits.quotes);
  const places = [lead, ...repeats].map((one) => `${linked(one)}: ${shortTitle(one)} (${codeSpan(one.fingerprint)})`);
  const record = [
    linked(lead),
    `commit ${commitName(head)}`,
    model ? `${codeSpan(model)}${modelId ? ` (${codeSpan(modelId.slice(0, 12))})` : ""}` : "no model",
    `Proofmark ${version}`,
    `id ${codeSpan(fingerprint)}`,
  ];
  return paragraphs(
    `**${shortText(title, 300)}**`,
    kindMarkdown(lead, ruleId && reviewed.ruleUrls[ruleId]),
    reasonsMarkdown(lead, fixText(lead, anchor, facts), shortText),
    ...quotes.map((evidence) => `**Evidence:** ${linked(evidence)}\n\n${shortQuote(evidence)}`),
    repeats.length && `**The rule applies at:**\n\n${bullets(places)}`,
    `<sub>${record.join(" · ")}</sub>`,
  );
}

/** A button appears only when a click would write exactly the checked fix, all of it, over exactly the checked lines. */
function fixText(finding: Finding, anchor: Anchor, { syntax, settings, pull }: Facts): string | undefined {
  const { suggestion, edits, fingerprint } = finding;
  const whole = fixMarkdown(finding);
  if (suggestion === undefined || !whole || whole.length > limits.fix) return undefined;
  const exact =
    !edits?.length && coversExactly(anchor, finding) && inert(suggestion) === suggestion && !isMasked(suggestion);
  const fence = exact ? syntax.suggestionFence(anchor, suggestion) : undefined;
  // An empty line in the fence would replace the lines with an empty one.
  if (fence) return `${fixLabel(finding)}:\n\n${suggestion ? codeBlock(suggestion, fence) : `\`\`\`${fence}\n\`\`\``}`;
  return paragraphs(
    whole,
    !whyNoPush({ settings, pull }) && `To push it to this branch: \`@proofmark fix ${fingerprint}\``,
  );
}

const listedPlace = new RegExp(String.raw`^- (?:\*\*\w+:\*\* )?(\[.* \(\`(${fingerprintPattern})\`\))$`, "gm");

/** A posted comment's text, with a line on top that says what became of it and a word on each settled place. */
export function withOutcome(text: string, banner: string | undefined, words: Map<string, string>): string {
  const marked = text.replace(listedPlace, (_, place, id) =>
    words.has(id) ? `- **${words.get(id)}:** ${place}` : `- ${place}`,
  );
  return withBanner(marked, banner);
}

/** A posted text with this quoted line on top, in place of an earlier one. */
export const withBanner = (text: string, banner: string | undefined): string =>
  paragraphs(banner && `> ${banner}`, text.replace(/^> \*\*.*\s*/, ""));
