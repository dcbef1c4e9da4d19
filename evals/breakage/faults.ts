import type { SgNode } from "@ast-grep/napi";
import { endOf, startOf } from "../../mcp-servers/run/nodes.js";
import { itemsOf, kindOf } from "../../mcp-servers/symbols/index.js";
import type { Splice } from "../../util/index.js";
import { nodesMatching, removeLines, replace } from "./edits.js";

interface Fault {
  variant: "flipped-condition" | "off-by-one" | "dropped-check" | "dropped-await";
  /** The code that the fault replaces. */
  node: SgNode;
  edit: Splice;
  /** Where a dropped check is missed: the first use of what it guarded. */
  use?: SgNode;
  claim: string;
}

const isComparison = (node: SgNode) => /^(binary_expression|comparison_operator)$/.test(kindOf(node));
const isIf = (node?: SgNode | null) => /^if_(statement|expression)$/.test(kindOf(node));
const unwrapped = (node: SgNode): SgNode =>
  /^(parenthesized_expression|condition_clause)$/.test(kindOf(node)) ? unwrapped(itemsOf(node)[0] ?? node) : node;
const conditionOf = (node: SgNode) => {
  const condition = node.field("condition");
  return condition && unwrapped(condition);
};

const opposites: Record<string, string> = {
  ...{ "==": "!=", "!=": "==", "===": "!==", "!==": "===", is: "is not", "is not": "is" },
  ...{ "<": ">=", ">=": "<", ">": "<=", "<=": ">" },
};

/** The text between a comparison's two operands, as an edit that changes nothing yet. */
function operatorOf(node: SgNode, text: string): Splice | undefined {
  const [left, right, more] = itemsOf(node);
  if (!left || !right || more) return undefined;
  return { start: endOf(left), end: startOf(right), text: text.slice(endOf(left), startOf(right)).trim() };
}

function flipped(node: SgNode, text: string): Fault | undefined {
  const condition = isIf(node) && conditionOf(node);
  if (!condition) return undefined;
  const claim = "This condition is the wrong way round: the branch runs in just the cases where it should not.";
  const operator = isComparison(condition) ? operatorOf(condition, text) : undefined;
  const opposite = opposites[operator?.text ?? ""];
  if (operator && opposite)
    return { variant: "flipped-condition", node: condition, edit: { ...operator, text: ` ${opposite} ` }, claim };
  const isNegation = /unary|not_operator/.test(kindOf(condition)) && /^(!|not )/.test(condition.text());
  const edit = replace(condition, condition.text().replace(/^(!|not )/, ""));
  return isNegation ? { variant: "flipped-condition", node: condition, edit, claim } : undefined;
}

const size = /\b(len|length|size|count)\b|Length|Count/;

/** Only where the value is used as an index, since elsewhere one more may do no harm. */
function offByOne(node: SgNode, text: string): Fault | undefined {
  const operator = /^(binary_expression|binary_operator)$/.test(kindOf(node)) ? operatorOf(node, text) : undefined;
  const [left, right] = itemsOf(node);
  if (!operator || !left || !right) return undefined;
  const claim = "This is off by one: it reaches one element past the end.";
  const loop = node
    .ancestors()
    .slice(0, 2)
    .find((above) => kindOf(above) === "for_statement");
  if (operator.text === "<" && loop?.field("body")?.text().includes(`[${left.text()}]`)) {
    return { variant: "off-by-one", node, edit: { ...operator, text: " <= " }, claim };
  }
  const isLast = operator.text === "-" && right.text() === "1" && size.test(left.text());
  const isIndex = text[startOf(node) - 1] === "[" && text[endOf(node)] === "]";
  return isLast && isIndex ? { variant: "off-by-one", node, edit: replace(node, left.text()), claim } : undefined;
}

const nullCheck = /^(?:!(\$?\w+)|(\$?\w+) (?:===? (?:null|nil|NULL|nullptr|undefined)|is (?:None|null)))$/;

/** A guard that leaves when a value is missing, where a later statement of the same block reaches into that value. */
function droppedCheck(node: SgNode, text: string): Fault | undefined {
  const match = isIf(node) && nullCheck.exec(conditionOf(node)?.text() ?? "");
  const name = match && (match[1] ?? match[2]);
  const leaves = /\b(return|throw|raise|continue)\b/.test(node.text()) && !/\b(else|elif)\b|:=/.test(node.text());
  if (!name || !leaves || node.field("initializer")) return undefined;
  const reach = `^${name.replace("$", "\\$")}(\\.|->)\\w+$`;
  const use = node.nextAll().flatMap((next) => nodesMatching(next, reach))[0];
  const claim = `\`${name}\` can be null here and is used without a check.`;
  return use && { variant: "dropped-check", node, edit: removeLines(text, node), use, claim };
}

/** Only where the result is kept and later reached into, so that a promise cannot do in its place. */
function droppedAwait(node: SgNode): Fault | undefined {
  const holder =
    /^await(_expression)?$/.test(kindOf(node)) && node.text().startsWith("await ") ? node.parent() : undefined;
  const name = /^(variable_declarator|assignment)$/.test(kindOf(holder)) ? itemsOf(holder)[0]?.text() : undefined;
  if (!name || !/^\w+$/.test(name)) return undefined;
  const later =
    holder
      ?.ancestors()
      .find((above) => /block$/.test(kindOf(above)))
      ?.text() ?? "";
  if (!new RegExp(`\\b${name}\\.(?!then|catch)\\w`).test(later)) return undefined;
  const claim = `This call is not awaited, so \`${name}\` holds a pending result instead of the value.`;
  return { variant: "dropped-await", node, edit: replace(node, node.text().slice("await ".length)), claim };
}

export const faultsIn = (root: SgNode, text: string): Fault[] =>
  nodesMatching(root, "^(if|await)\\b|^[^\\n]*(<|- 1)[^\\n]*$").flatMap((node) =>
    [flipped, offByOne, droppedCheck, droppedAwait].flatMap((plant) => plant(node, text) ?? []),
  );
