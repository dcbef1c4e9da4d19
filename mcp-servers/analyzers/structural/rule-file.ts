import type { NapiConfig } from "@ast-grep/napi";
import { z } from "zod";
import {
  adviceSchema,
  categories,
  certainties,
  firstFault,
  oneOf,
  oneOrMore,
  type Rule,
  type Severity,
  severities,
  textSetting as text,
} from "../../../policies/index.js";
import { InputError, lineAt, messageOf, unique } from "../../../util/index.js";
import { type Language, languageNames, languages } from "../../symbols/index.js";
import { yamlLibrary } from "../data-formats.js";
import { bundledPack } from "../packs.js";

type RuleData = z.output<typeof ruleSchema>;

export interface StructuralRule
  extends Rule,
    Pick<RuleData, "fix" | "keywords" | "files" | "ignores" | "tests" | "style" | "examples"> {
  languages: Language[];
  matcher: NapiConfig;
  /** The title of one match, with `$NAME` for what the pattern captured. */
  message: string;
  /** The team's file that holds it, and the line of its id; absent for our own. */
  file?: string;
  line?: number;
}

const maxFileLength = 1_000_000;

/** ast-grep has names of its own for them. */
const otherSeverities: Record<string, Severity> = { error: "high", warning: "medium", info: "low", hint: "low" };

const mapping = z.record(z.string(), z.unknown(), "expected a mapping");

const language = text.transform((name, { issues }) => {
  const known = languageNames.filter((each) => {
    const { extensions, checks } = languages[each];
    return [each, ...extensions, ...(checks.aliases ?? [])].includes(name.toLowerCase());
  });
  if (!known.length) issues.push({ code: "custom", input: name, message: `"${name}" is not a supported language` });
  return known;
});

const ruleSchema = z.strictObject({
  id: text.regex(/^[\w./-]+$/, "use letters, digits, dashes, dots and slashes"),
  language: oneOrMore(language)
    .transform((lists) => unique(lists.flat()))
    .optional(),
  title: text.optional(),
  message: text.optional(),
  category: oneOf(categories).default("maintainability"),
  severity: oneOf([...severities, ...Object.keys(otherSeverities)]).default("medium"),
  certainty: oneOf(certainties).default("certain"),
  cwe: z.preprocess((id) => (typeof id === "string" ? Number(id.replace(/^cwe-/i, "")) : id), z.int()).optional(),
  rationale: text.optional(),
  note: text.optional(),
  remedy: text.optional(),
  advice: adviceSchema.optional(),
  /** Compiling a rule costs more than running it, so it runs only where a hunk holds one of these. */
  keywords: oneOrMore(z.string().toLowerCase().min(1)).optional(),
  rule: mapping,
  constraints: mapping.optional(),
  utils: mapping.optional(),
  transform: mapping.optional(),
  /** A replacement for the matched code, with `$NAME` as in `message`. */
  fix: z.string().optional(),
  files: oneOrMore(text).optional(),
  ignores: oneOrMore(text).default([]),
  /** Whether it looks at tests too. */
  tests: z.boolean().default(false),
  /** A matter of taste: silent where the surrounding code already does the same. */
  style: z.boolean().default(false),
  examples: z.strictObject({ invalid: oneOrMore(text).default([]), valid: oneOrMore(text).default([]) }).prefault({}),
  url: text.optional(),
  metadata: mapping.optional(),
});

/** A pack of ours is tested, so it needs no line numbers for errors and can take the quick parser. */
export const readPack = (name: string, languages: Language[]): StructuralRule[] =>
  z
    .array(ruleSchema)
    .parse(bundledPack(name))
    .map((data) => toRule(data, data.language ?? languages));

/** Reads a team's ast-grep YAML: one rule, a list of rules, or documents parted by `---`. */
export function parseRuleFile(path: string, source: string): StructuralRule[] {
  const { isNode, isSeq, parseAllDocuments } = yamlLibrary();
  const fail = (offset: number, cause: string) => new InputError(`${path}:${lineAt(source, offset)}: ${cause}`);
  if (source.length > maxFileLength) throw fail(0, "a rule file may hold at most 1 MB; split it");

  return parseAllDocuments(source, { prettyErrors: false }).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw fail(error.pos[0], `not valid YAML (${error.message})`);
    let content: unknown;
    try {
      content = document.toJS();
    } catch (cause) {
      throw fail(document.range[0], `not valid YAML (${messageOf(cause)})`);
    }
    if (content === null) return [];

    return [content].flat().map((value, index) => {
      const offsetOf = (keys: PropertyKey[]): number => {
        const node = document.getIn(isSeq(document.contents) ? [index, ...keys] : keys, true);
        if (isNode(node) && node.range) return node.range[0];
        return keys.length ? offsetOf(keys.slice(0, -1)) : document.range[0];
      };
      const result = ruleSchema.safeParse(value, {
        error: (issue) => (issue.input === undefined ? "is missing" : undefined),
      });
      if (!result.success) {
        const { path: keys, cause } = firstFault(ruleSchema, result.error);
        throw fail(offsetOf(keys), keys.length ? cause : "expected a rule, with id and rule");
      }
      const languages = result.data.language;
      if (!languages?.length) throw fail(offsetOf([]), "language: is missing");
      return { ...toRule(result.data, languages), file: path, line: lineAt(source, offsetOf(["id"])) };
    });
  });
}

function toRule(data: RuleData, languages: Language[]): StructuralRule {
  const { language, note, url, metadata, rule, constraints, utils, transform, ...same } = data;
  const { id, message, title = message ?? id, fix } = same;
  return {
    ...same,
    title,
    severity: otherSeverities[data.severity] ?? (data.severity as Severity),
    rationale: data.rationale ?? note ?? `The team's rule ${id} forbids this.`,
    remedy: data.remedy ?? (fix ? `Write \`${fix.trim()}\`.` : "Rewrite the code so that the rule no longer matches."),
    languages,
    matcher: { rule, constraints, utils, transform } as NapiConfig,
    message: message ?? title,
  };
}
