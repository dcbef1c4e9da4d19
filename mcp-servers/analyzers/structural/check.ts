import type { SgNode } from "@ast-grep/napi";
import { ruleSetting } from "../../../policies/index.js";
import { matchesGlob } from "../../../util/glob.js";
import { flatMapAsync, unpaired, withoutSpace } from "../../../util/index.js";
import {
  type ChangedFile,
  type Hunk,
  holdsLines,
  isMasked,
  linesOf,
  pathOn,
  readLines,
  splitLines,
} from "../../repo/index.js";
import { possibleLanguages, rangeOf, type Side, type SourceFile, spanOf } from "../../symbols/index.js";
import { changedFiles, hunkTouching, isAcknowledged, isWhole, neighboursOf } from "../changed-code.js";
import type { Check, CheckContext, Hit } from "../types.js";
import { structuralRules } from "./load.js";
import { matchesOf, mayMatch, suggestionOf, titleOf } from "./match.js";
import type { StructuralRule } from "./rule-file.js";

/** A rule that takes longer than this on one file is stopped, and the review is incomplete. */
const maxRuleSeconds = 10;
/** So many earlier matches make a habit. */
const habitCount = 2;
const habitFiles = { read: 40, parsed: 10 };

/** Commands, SQL and code that are built from values. In a project's own tooling, those are rarely a stranger's. */
const injections = [78, 89, 95];
const tooling =
  /(^|\/)(\.\w+|scripts?|extra|hack|ci|build|release|playwright|cypress|benchmarks?|migrations?|migrate)\/|^tools\/|\.config\.|\.rake$|(^|\/)(setup\.py|build\.rs|gulpfile\.\w+)$/;

/** What is kept of a node, which would keep its whole tree in memory. */
interface Match {
  file: ChangedFile;
  hunk: Hunk;
  code: string;
  hit: Hit;
}

export const structuralCheck: Check = {
  name: "structural rules",
  rules: (policy) => structuralRules(policy),
  async run(context) {
    const files = changedFiles(context, ["source", "test"]);
    const languages = files.map(({ path }) => possibleLanguages(path));
    const rules = structuralRules(context.policy, languages.flat()).filter(
      ({ id }) => ruleSetting(id, context.policy.config) !== "off",
    );
    const stopped = new Map<StructuralRule, string>();
    const matches = { head: [] as Match[], base: [] as Match[] };
    for (const side of ["head", "base"] as const) {
      // Base matters only to the rules that head has matched.
      const wanted =
        side === "head" ? rules : rules.filter((rule) => matches.head.some(({ hit }) => hit.rule === rule));
      // All files are asked for at once, as the other checks do. Each tree is then read while it is still kept.
      matches[side] = await flatMapAsync([...files.entries()], async ([index, file]) => {
        if (!wanted.length || file.status === (side === "head" ? "deleted" : "added")) return [];
        const shown = shownCode(file);
        const fitting = wanted.filter(
          (rule) =>
            rule.languages.some((name) => languages[index]?.includes(name)) &&
            mayMatch(rule, shown) &&
            applies(rule, file, context),
        );
        const source = fitting.length ? await context.symbols.file(pathOn(file, side), side) : undefined;
        context.signal?.throwIfAborted();
        return fitting.flatMap((rule) => (stopped.has(rule) ? [] : touchedMatches(rule, file, side, source, stopped)));
      });
    }
    // Less those that only moved or were edited in place.
    const introduced = unpaired(
      matches.head,
      matches.base,
      ({ hit, code }) => `${hit.rule.id} ${code}`,
      ({ hit, file, hunk }) => `${hit.rule.id} ${hunk.newStart}:${file.path}`,
    );
    const hits = await flatMapAsync(rules, async (rule) => {
      const found: Hit[] = [];
      for (const match of introduced.filter(({ hit }) => hit.rule === rule)) {
        if (await isWorthSaying(rule, match, context)) found.push(match.hit);
      }
      return found;
    });
    return { hits, failures: [...stopped.values()] };
  },
};

const shownCode = (file: ChangedFile) =>
  linesOf(file)
    .map(({ text }) => text)
    .join("\n")
    .toLowerCase();

function applies(rule: StructuralRule, file: ChangedFile, context: CheckContext): boolean {
  return (
    (rule.tests || file.role === "source") &&
    (!rule.files || matchesGlob(file.path, rule.files)) &&
    !matchesGlob(file.path, rule.ignores) &&
    (isWhole(context, file) || !(rule.style || needsAbsence(rule.matcher)))
  );
}

/** Whether a rule rests on something not being around the match, which a hunk alone cannot show. */
const needsAbsence = (part: unknown, negated = false): boolean =>
  typeof part === "object" &&
  part !== null &&
  Object.entries(part).some(
    ([key, value]) =>
      (negated && ["inside", "follows", "precedes"].includes(key)) || needsAbsence(value, negated || key === "not"),
  );

/** The matches on changed lines. */
function touchedMatches(
  rule: StructuralRule,
  file: ChangedFile,
  side: Side,
  source: SourceFile | undefined,
  stopped: Map<StructuralRule, string>,
): Match[] {
  const start = performance.now();
  const nodes = matchesIn(rule, source);
  if (performance.now() - start > maxRuleSeconds * 1000) {
    stopped.set(rule, `The rule ${rule.id} took over ${maxRuleSeconds} s on ${file.path} and was stopped.`);
  }
  const lines = nodes.length ? splitLines(source?.text ?? "") : [];
  return nodes.flatMap((node) => {
    const span = spanOf(file.path, node);
    const hunk = hunkTouching(file, span, side);
    if (!hunk) return [];
    const fixed = suggestionOf(rule, node, lines);
    const suggestion = isMasked(fixed ?? "") ? undefined : fixed;

    const hit = { ...span, rule, title: titleOf(rule, node), suggestion, oncePer: oncePer(rule) };
    const isDoubtful = !rule.file && injections.includes(rule.cwe ?? 0) && tooling.test(file.path);
    return { file, hunk, code: withoutSpace(node.text()), hit: isDoubtful ? { ...hit, certainty: "lead" } : hit };
  });
}

function oncePer({ style, certainty, file, category, fix }: StructuralRule): Hit["oncePer"] {
  if (style) return "file";
  // Each patch is for one place. And one dismissal must not hide a second hole, or a second breach of a team's rule.
  return certainty === "certain" && !file && category !== "security" && fix === undefined ? "function" : undefined;
}

function matchesIn(rule: StructuralRule, source: SourceFile | undefined): SgNode[] {
  if (!source || !rule.languages.includes(source.language)) return [];
  const nodes = matchesOf(rule, source.root);
  return rule.tests ? nodes : nodes.filter((node) => !source.inTests(rangeOf(node).start));
}

async function isWorthSaying(
  rule: StructuralRule,
  { file, hunk, hit }: Match,
  context: CheckContext,
): Promise<boolean> {
  // Lines outside the hunks of a bare diff read as empty, and would make any block look so.
  if (!isWhole(context, file) && !holdsLines(hunk, hit)) return false;
  if (rule.style && (await isHabit(rule, file, context))) return false;
  // A comment in the change can quiet neither a team's rule nor a security rule.
  if (rule.file || rule.category === "security") return true;
  return !isAcknowledged(await readLines(context.change.head, file.path), hit.fromLine);
}

async function isHabit(rule: StructuralRule, file: ChangedFile, context: CheckContext): Promise<boolean> {
  const paths = [file.oldPath, ...(await neighboursOf(context, file.path, habitFiles.read))];
  const texts = await Promise.all(paths.map((path) => context.change.base.read(path)));
  let count = 0;
  for (const path of paths
    .filter((_, index) => mayMatch(rule, texts[index]?.toLowerCase() ?? ""))
    .slice(0, habitFiles.parsed)) {
    count += matchesIn(rule, await context.symbols.file(path, "base")).length;
    if (count >= habitCount) return true;
  }
  return false;
}
